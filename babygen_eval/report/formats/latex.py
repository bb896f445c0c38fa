"""LaTeX."""

import re
import textwrap

from babygen_eval.report.tables import Cell, Document, Marked, Table
from babygen_eval.runtime.printable import printable

_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # A row's end would take these as its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
}
_ROWS_ON_A_PAGE = 40
_HEADING_WIDTH = 14


def table_latex(table: Table, document: Document) -> str:
    """The table carries its document's notes, so that it can go into a paper alone."""
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header = " & ".join(map(_heading, table.header)) + r" \\"
    rows = [" & ".join(map(_cell, row)) + r" \\" for row in table.rows]
    caption = rf"\caption{{{escape(table.title)}}}\label{{tab:babygen-{table.name.replace('_', '-')}}}"
    notes = "\n".join(map(escape, [table.method, *document.intro, *document.footnotes, *document.notes]))
    footer = rf"\par\smallskip{{\footnotesize\raggedright {notes}\par}}"
    if len(rows) > _ROWS_ON_A_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}, and one column.",
            rf"{{\scriptsize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{columns}}}",
            *(caption + r" \\", r"\toprule", header, r"\midrule\endfirsthead"),
            *(r"\toprule", header, r"\midrule\endhead", *rows, r"\bottomrule", r"\end{longtable}}", footer),
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}.",
            *(r"\begin{table*}", r"\centering", caption),
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            *(rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            *(r"\end{tabular}}", footer, r"\end{table*}"),
        ]
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    escaped = "".join(_SPECIAL.get(character, character) for character in printable(text))
    return re.sub(r"-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def _heading(heading: str) -> str:
    """Long headings take several lines, so that the table need not shrink."""
    lines = [escape(line) for line in textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False)]
    return r"\shortstack[r]{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _cell(cell: Cell) -> str:
    if isinstance(cell, Marked) and cell.marks:
        return rf"{escape(cell.text)}\textsuperscript{{{','.join(cell.marks)}}}"
    return escape(str(cell))
