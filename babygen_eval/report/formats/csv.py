"""CSV, which keeps numbers as numbers."""

import csv
from io import StringIO

from babygen_eval.report.tables import Cell, Table
from babygen_eval.runtime.printable import printable

_FORMULA_STARTS = ("=", "+", "-", "@")


def table_csv(table: Table) -> str:
    csv.writer(text := StringIO()).writerows([table.header, *(map(_cell, row) for row in table.rows)])
    return text.getvalue()


def _cell(value: Cell) -> Cell:
    """A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text."""
    if value is None or isinstance(value, int | float):
        return value
    text = printable(str(value))
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
