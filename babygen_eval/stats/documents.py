"""Markdown and LaTeX. Every cell and note is escaped, because any of them may hold users' text."""

import re
import textwrap

from babygen_eval.report.tables import Table
from babygen_eval.runtime.printable import printable
from babygen_eval.stats import wording
from babygen_eval.stats.analysis import Analysis
from babygen_eval.stats.sections import Section, sections

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]>|&~$#]|<(?! )|:(?=//)|(?<=www)\.|^[-+](?!\d)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
_LATEX_SPECIAL = {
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


def markdown(analysis: Analysis) -> str:
    blocks = ["# BabyVision-Gen results", markdown_text(wording.provenance(analysis))]
    for section in sections(analysis):
        blocks += [f"## {markdown_text(section.table.title)}", _bullets(section.findings)]
        blocks += [_markdown_table(section.table), markdown_text(section.method)]
        if section.name == "accuracy":
            blocks.append(_bullets([*wording.footnote_lines(analysis), *analysis.notes]))
    if analysis.caveats:
        blocks += ["## Notes on rows and files", _bullets(analysis.caveats)]
    return "\n\n".join(block for block in blocks if block) + "\n"


def latex(analysis: Analysis) -> dict[str, str]:
    """One table a file, by name. Each carries its own notes, so that it can go into a paper alone."""
    notes = [wording.provenance(analysis), *wording.footnote_lines(analysis), *analysis.notes]
    return {each.name: _latex_table(each, notes) for each in sections(analysis) if each.name != "disputes"}


def markdown_text(text: str) -> str:
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text).strip()))


def latex_text(text: str) -> str:
    escaped = "".join(_LATEX_SPECIAL.get(character, character) for character in printable(text))
    return re.sub(r"-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {markdown_text(line)}" for line in lines)


def _markdown_table(table: Table) -> str:
    header, *rows = ([markdown_text(cell) for cell in row] for row in (table.header, *table.rows))
    rule = [":--" if index < table.labels else "--:" for index in range(len(header))]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _latex_table(section: Section, notes: list[str]) -> str:
    table = section.table
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    header = " & ".join(map(_latex_heading, table.header)) + r" \\"
    rows = [" & ".join(map(_latex_cell, row)) + r" \\" for row in table.rows]
    caption = rf"\caption{{{latex_text(table.title)}}}\label{{tab:babygen-{section.name.replace('_', '-')}}}"
    footer = (
        r"\par\smallskip{\footnotesize\raggedright " + "\n".join(map(latex_text, [section.method, *notes])) + r"\par}"
    )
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


def _latex_heading(heading: str) -> str:
    """Long headings take several lines, so that the table need not shrink."""
    lines = [latex_text(line) for line in textwrap.wrap(heading, _HEADING_WIDTH, break_long_words=False)]
    return r"\shortstack[r]{" + r"\\".join(lines) + "}" if len(lines) > 1 else "".join(lines)


def _latex_cell(cell: str) -> str:
    """Footnote marks are raised."""
    marked = re.fullmatch(r"(.*) \[([\d,]+)\]", cell, re.DOTALL)
    return rf"{latex_text(marked[1])}\textsuperscript{{{marked[2]}}}" if marked else latex_text(cell)
