"""Plain text, for the terminal, a Python prompt and ``summary.txt``."""

import sys
from collections.abc import Sequence
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from babygen_eval.report.tables import Document, Table
from babygen_eval.runtime.printable import printable

_WIDE = 200  # Columns for a file or a pipe, where no name should be folded.


def print_table(table: Table) -> None:
    Console(width=None if sys.stdout.isatty() else _WIDE).print(_rich_table(table))


def table_text(table: Table, notes: Sequence[str]) -> str:
    return "\n".join(printable(line).rstrip() for line in [*_lines(table), *notes] if line.strip())


def document_text(document: Document) -> str:
    tables = (line for table in document.tables for line in _lines(table))
    lines = [document.title, *document.intro, "", *tables, *document.footnotes, *document.notes, *document.caveats]
    return "".join(printable(line).rstrip() + "\n" for line in lines)


def _lines(table: Table) -> list[str]:
    Console(file=(text := StringIO()), width=_WIDE, color_system=None, force_jupyter=False).print(_rich_table(table))
    return text.getvalue().splitlines()


def _rich_table(table: Table) -> RichTable:
    title = Text(printable(table.title))
    drawn = RichTable(title=title, title_justify="left", box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    for index, name in enumerate(table.header):
        is_label = index < table.labels
        drawn.add_column(
            Text(printable(name)), justify="left" if is_label else "right", overflow="fold", no_wrap=not is_label
        )
    for row in table.text_rows():
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    return drawn
