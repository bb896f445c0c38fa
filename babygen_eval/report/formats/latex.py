"""LaTeX tables."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from math import ceil

from babygen_eval.report.formats.latex_text import escape
from babygen_eval.report.tables import Cell, Marked, Styled, Table

_ROWS_ON_A_PAGE = 44
_NOTE_CHARACTERS_A_ROW = 120
_FIGURES_ACROSS_A_PAGE = 12
_WAITING_FLOATS = 8  # LaTeX stops when too many wait for a page.
_HEADING_WIDTH, _LONGEST_WORD = 12, 20  # Characters.


def table_latex(table: Table, notes: Sequence[str]) -> str:
    """The table carries `notes`, so that it can go into a paper alone. A wide one is continued in further tables."""
    text = "\n".join(escape(note) for note in (table.method, *notes) if note)
    footer = [rf"\par\smallskip{{\footnotesize\raggedright {text}\par}}"]
    long = len(table.rows) + len(text) / _NOTE_CHARACTERS_A_ROW > _ROWS_ON_A_PAGE
    lines = [
        r"% Needs \usepackage{booktabs,longtable}, and one column."
        if long
        else r"% Needs \usepackage{booktabs,graphicx}."
    ]
    panels = _panels(table)
    for index, panel in enumerate(panels):
        label = rf"\label{{tab:babygen-{table.name.replace('_', '-')}}}"
        caption = rf"\caption{{{escape(table.title)}{' (continued)' if index else ''}}}{'' if index else label}"
        lines += [r"\clearpage"] if index and not index % _WAITING_FLOATS else []
        lines += (_long_table if long else _float)(panel, caption, footer if panel is panels[-1] else [])
    return "\n".join(lines) + "\n"


def _panels(table: Table) -> list[Table]:
    """Equal parts, each with the labels and as many figures as a page has room for."""
    figures = len(table.header) - table.labels
    count = max(ceil(figures / _FIGURES_ACROSS_A_PAGE), 1)
    edges = [table.labels + ceil(figures * part / count) for part in range(count + 1)]
    return [
        replace(
            table,
            header=[table.header[column] for column in columns],
            groups=[table.groups[column] for column in columns] if table.groups else (),
            rows=[[row[column] for column in columns] for row in table.rows],
        )
        for columns in ([*range(table.labels), *range(*ends)] for ends in pairwise(edges))
    ]


def _float(table: Table, caption: str, footer: list[str]) -> list[str]:
    return [
        *(r"\begin{table*}[tp]", r"\centering", caption, r"\smallskip\small\setlength{\tabcolsep}{4pt}"),
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        *(rf"\begin{{tabular}}{{{_columns(table)}}}", *_head(table), *_body(table), r"\end{tabular}}"),
        *(*footer, r"\end{table*}"),
    ]


def _long_table(table: Table, caption: str, footer: list[str]) -> list[str]:
    return [
        rf"{{\scriptsize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{_columns(table)}}}",
        *(caption + r" \\", *_head(table), r"\endfirsthead", *_head(table), r"\endhead", *_body(table)),
        *(r"\end{longtable}}", *footer),
    ]


def _columns(table: Table) -> str:
    return "l" * table.labels + "r" * (len(table.header) - table.labels)


def _head(table: Table) -> list[str]:
    spans, rules, first = [], "", 1
    for name, columns in groupby(table.groups):
        count = len(list(columns))
        spans.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(name)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + count - 1}}}" if name else ""
        first += count
    above = [" & ".join(spans) + r" \\", rules] if rules else []
    header = [*map(escape, table.header[: table.labels]), *map(_heading, table.header[table.labels :])]
    return [r"\toprule", *above, " & ".join(header) + r" \\", r"\midrule"]


def _body(table: Table) -> list[str]:
    lines = []
    for index, row in enumerate(table.rows):
        figures = (re.sub(r"-(?=\d+\.\d)", "$-$", _cell(cell)) for cell in row[table.labels :])
        cells = [*map(_cell, row[: table.labels]), *figures]
        lines += [r"\midrule"] * (index in table.rules) + [" & ".join(cells) + r" \\"]
    return [*lines, r"\bottomrule"]


def _heading(heading: str) -> str:
    """Long headings take several lines, so that the table need not shrink."""
    lines = textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False)
    if len(lines) < 2 and len(heading) <= _LONGEST_WORD:
        return escape(heading)
    ems = max(sum(0.78 if each.isupper() or each in "mw%" else 0.54 for each in line[:_LONGEST_WORD]) for line in lines)
    # TeX breaks at spaces and hyphens, and a name stays whole in the source.
    pieces = filter(None, re.split(rf"([^ -]{{{_LONGEST_WORD}}})(?=[^ -])", heading))
    text = r"\allowbreak{}".join(map(escape, pieces))
    return rf"\parbox[b]{{{ems:.1f}em}}{{\raggedleft\strut {text}\strut}}"


def _cell(cell: Cell) -> str:
    if isinstance(cell, Marked) and cell.marks:
        return rf"{escape(cell.text)}\textsuperscript{{{','.join(cell.marks)}}}"
    if isinstance(cell, Styled):
        forms = {"plain": "%s", "bold": r"\textbf{%s}", "italic": r"\textit{%s}", "indented": r"\quad %s"}
        # A box of one width keeps the decimal points in line.
        aside = rf"{{\scriptsize\,\makebox[2.6em][l]{{{escape(cell.aside)}}}}}" if cell.aside else ""
        return forms[cell.style] % escape(cell.text) + aside
    return escape(str(cell))
