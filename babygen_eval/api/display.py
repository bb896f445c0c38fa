"""Tables for a notebook cell and for a prompt."""

from collections.abc import Sequence
from io import StringIO

from rich.console import Console

from babygen_eval.report.tables import Table, for_terminal
from babygen_eval.report.templating import render
from babygen_eval.runtime.printable import printable

_WIDE = 200  # Columns in which no name is folded.


def as_html(table: Table, notes: Sequence[str]) -> str:
    return render("cell.html", table=table, notes=notes)


def as_text(table: Table, notes: Sequence[str]) -> str:
    Console(file=(text := StringIO()), width=_WIDE, color_system=None, force_jupyter=False).print(for_terminal(table))
    return "\n".join(printable(line).rstrip() for line in [*text.getvalue().splitlines(), *notes] if line.strip())
