"""Markdown."""

import re
from collections.abc import Iterable

from babygen_eval.report.tables import Cell, Document, Styled, Table
from babygen_eval.runtime.printable import printable

_SPECIAL = re.compile(r"[\\`*_\[\]>|&~$#]|<(?! )|:(?=//)|(?<=www)\.|^[-+](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def document_markdown(document: Document) -> str:
    blocks = [f"# {escape(document.title)}", *map(escape, document.intro)]
    for table in document.tables:
        blocks += [f"## {escape(table.title)}", _bullets(table.findings), _table(table), escape(table.method)]
        if table is document.tables[0]:
            blocks.append(_bullets([*document.footnotes, *document.notes]))
    if document.caveats:
        blocks += ["## Notes on rows and files", _bullets(document.caveats)]
    return "\n\n".join(block for block in blocks if block) + "\n"


def table_markdown(table: Table) -> str:
    return f"{escape(table.title)}\n\n{_table(table)}\n\n{escape(table.method)}\n"


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", printable(text).strip()))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _table(table: Table) -> str:
    groups = table.groups or [""] * len(table.header)
    header = [escape(f"{name} ({group})" if group else name) for name, group in zip(table.header, groups, strict=True)]
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    rule = [":--" if index < table.labels else "--:" for index in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _cell(cell: Cell) -> str:
    if isinstance(cell, Styled):
        forms = {"plain": "%s", "bold": "**%s**", "italic": "*%s*", "indented": "&emsp;%s"}
        return f"{forms[cell.style] % escape(cell.text)} {escape(cell.aside)}".rstrip()
    return escape(str(cell))
