"""Write an analysis: the statistics, the page, and the tables and charts for a paper."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.comparison import comparison_document
from babygen_eval.report.examples import Example
from babygen_eval.report.formats.csv import table_csv
from babygen_eval.report.formats.latex import table_latex
from babygen_eval.report.formats.markdown import document_markdown, table_markdown
from babygen_eval.report.page import write_page
from babygen_eval.report.paper_table import paper_table
from babygen_eval.report.publish import REPORT_NAME, write_json
from babygen_eval.report.spreadsheets import spreadsheets
from babygen_eval.report.summary import summary_document
from babygen_eval.runtime.progress import Progress
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.files import write_atomically

EXPORT_NAME = "export"
STATISTICS_NAME = "statistics.json"
_FIGURE = "paper_figure"
_CHARTS = {
    "accuracy": "Bar chart of each model's accuracy, with 95% intervals",
    "types": "Bar chart of accuracy by type",
    "radar": "Radar chart of accuracy by subtype",
    "steps": "Accuracy over training steps, with 95% intervals",
    "steps_by_type": "Accuracy over training steps, by type",
}
_OPTIONAL_EXPORTS = (  # Removed when a later report does not make them, so that none outlives its results.
    *("pairs.csv", "pairs.tex", "failures.csv", "failures.tex", "disputes.csv", "judges.tex", "judges_by_subtype.tex"),
    *("baseline.csv", "baseline.tex", "chance.csv", "chance.tex", f"{_FIGURE}.pdf", f"{_FIGURE}.png"),
    *(f"{name}.{suffix}" for name in _CHARTS for suffix in ("pdf", "svg", "png")),
)


def write_analysis(
    out: Path, analysis: Analysis, charts: bool, examples: Sequence[Example], progress: Progress
) -> list[str]:
    """Returns notes on the charts that were not drawn."""
    write_json(out / STATISTICS_NAME, analysis.stored())
    pictures, chart_notes = _draw_charts(analysis) if charts else ({}, [])
    figure, figure_notes = _draw_figure(examples) if examples else ({}, [])
    files: dict[str, bytes | str] = {**text_exports(analysis), **pictures, **figure}
    for name, content in files.items():
        write_atomically(out / EXPORT_NAME / name, content)
    for name in set(_OPTIONAL_EXPORTS) - files.keys():
        (out / EXPORT_NAME / name).unlink(missing_ok=True)
    _write_page(out / REPORT_NAME, analysis, pictures, chart_notes if pictures else [], progress)
    return list(dict.fromkeys(chart_notes + figure_notes))


def text_exports(analysis: Analysis) -> dict[str, str]:
    """By file name. The disputes' explanations are too long for a paper's table."""
    document = comparison_document(analysis)
    notes, paper = [*document.intro, *document.footnotes, *document.notes], paper_table(analysis)
    return {
        "report.md": document_markdown(document),
        f"{paper.name}.md": table_markdown(paper),
        f"{paper.name}.tex": table_latex(paper, ()),
        **{f"{table.name}.tex": table_latex(table, notes) for table in document.tables if table.name != "disputes"},
        **{f"{table.name}.csv": table_csv(table) for table in spreadsheets(analysis)},
    }


def _draw_charts(analysis: Analysis) -> tuple[dict[str, bytes], list[str]]:
    try:
        import_extra("matplotlib", "charts")
    except InputError as error:
        return {}, [f"No charts were drawn: {error}"]
    from babygen_eval.report.charts import draw_charts

    return draw_charts(analysis)


def _draw_figure(examples: Sequence[Example]) -> tuple[dict[str, bytes], list[str]]:
    from babygen_eval.report.drawing import render
    from babygen_eval.report.paper_figure import paper_figure

    return render({_FIGURE: lambda: paper_figure(examples)}, ("pdf", "png"))


def _write_page(
    path: Path, analysis: Analysis, pictures: dict[str, bytes], notes: list[str], progress: Progress
) -> None:
    """A single folder of ours keeps the details and overlays that `score` gave its page."""
    document, results = replace(comparison_document(analysis), notes=analysis.notes + notes), None
    summary, *others = analysis.folders.values()
    if summary.results.manifest and not others:
        scored, results = summary_document(summary), summary.results
        document = replace(document, intro=scored.intro, tables=[*document.tables, *scored.tables[1:]])
    charts = {text: pictures[f"{name}.svg"] for name, text in _CHARTS.items() if f"{name}.svg" in pictures}
    write_page(path, document, charts, results, 1, progress)
