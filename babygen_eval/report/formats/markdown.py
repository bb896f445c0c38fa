"""Markdown."""

import re
from collections.abc import Iterable

from babygen_eval.report.tables import Document, Table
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


def escape(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", printable(text).strip()))


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {escape(line)}" for line in lines)


def _table(table: Table) -> str:
    header, *rows = ([escape(cell) for cell in row] for row in (table.header, *table.text_rows()))
    rule = [":--" if index < table.labels else "--:" for index in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
