"""Write a report: the summaries, the statistics, the page and the exports."""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.report.publish import REPORT_NAME, set_statistics, write_summaries
from babygen_eval.report.tables import TITLE, summary_text
from babygen_eval.report.templating import render
from babygen_eval.runtime.progress import Progress
from babygen_eval.stats import documents, wording
from babygen_eval.stats.analysis import Analysis, analyse
from babygen_eval.stats.runs import Run, check_folders, folders_of, holds_results, open_runs
from babygen_eval.stats.sections import sections
from babygen_eval.stats.spreadsheets import spreadsheets
from babygen_eval.store.locks import lock_folder
from babygen_eval.store.official import official_files, set_aside_official
from babygen_eval.store.rows import RESULTS_FORMAT
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.dataset import Dataset
from babygen_eval.tasks.io.files import write_atomically

EXPORT_NAME = "export"
STATISTICS_NAME = "statistics.json"
_CHARTS = {
    "accuracy": "Bar chart of each model's accuracy, with 95% intervals",
    "types": "Bar chart of accuracy by type",
    "radar": "Radar chart of accuracy by subtype",
}
_OPTIONAL_EXPORTS = (  # Removed when a later report does not make them, so that none outlives its results.
    *("pairs.csv", "pairs.tex", "failures.csv", "failures.tex", "disputes.csv", "judges.tex", "judges_by_subtype.tex"),
    *(f"{name}.{suffix}" for name in _CHARTS for suffix in ("pdf", "svg", "png")),
)


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    folder: Path
    notes: list[str]  # On what was not written.
    errors: int  # Our own rows with the verdict `error`.


def write_report(
    paths: Sequence[Path],
    dataset: Dataset | None = None,
    out: Path | None = None,
    *,
    published: bool = False,
    charts: bool = True,
    overwrite: bool = False,
    progress: Progress = lambda *_: None,
) -> Report:
    """Report on results folders, into `out` or else into the one folder. No row is changed."""
    check_folders(paths)
    if out is None and len(paths) > 1:
        raise InputError("several results folders need --out, a folder for the comparison")
    out = out or paths[0]
    if holds_results(out) and not (len(paths) == 1 and out.samefile(paths[0])):
        raise InputError(f"{out}: holds results of its own, whose summary would be replaced; choose another --out")
    with lock_folder(out):
        runs = open_runs(paths, dataset)
        analysis = analyse(runs, published)
        notes = _write_summaries(out, runs, overwrite)
        write_atomically(out / STATISTICS_NAME, _json(analysis.stored()))
        pictures, chart_notes = _draw(analysis) if charts else ({}, [])
        _write_exports(out / EXPORT_NAME, analysis, pictures)
        _write_page(out / REPORT_NAME, runs, analysis, pictures, chart_notes if pictures else [], progress)
    errors = sum(row.verdict == "error" and row.format_version is not None for run in runs for row in run.rows)
    return Report(analysis, out, notes + chart_notes, errors)


def _write_summaries(out: Path, runs: Sequence[Run], overwrite: bool) -> list[str]:
    if foreign := _foreign_summaries(out):
        if not overwrite:
            names = " and ".join(path.name for path in foreign)
            return [f"Another tool's {names} stay(s), and ours is not written; pass --overwrite or another --out."]
        for path in foreign:
            set_aside_official(path)
    folders = folders_of(runs)
    if len(folders) == 1:
        write_summaries(out, folders[0].results, folders[0].summary)
        return []
    merged = {
        **{name: folders[0].summary[name] for name in ("generated_at", "note")},
        "format_version": RESULTS_FORMAT,
        "total_tasks": len({task for folder in folders for task in folder.task_ids}),
        "folders": {
            each.name: {key: value for key, value in each.summary.items() if key != "models"} for each in folders
        },
        "models": {run.label: {"folder": run.folder.name, **run.summary} for run in runs},
    }
    write_atomically(out / "summary.json", _json(merged))
    texts = (summary_text(each.results, each.summary, f"{TITLE}: {each.name}") for each in folders)
    write_atomically(out / "summary.txt", "\n".join(texts))
    return []


def _foreign_summaries(out: Path) -> list[Path]:
    found = [path for path in official_files(out) if path.parent == out]
    text = out / "summary.txt"
    if text not in found and text.is_file() and not text.read_bytes().startswith(TITLE.encode()):
        found.append(text)
    return found


def _draw(analysis: Analysis) -> tuple[dict[str, bytes], list[str]]:
    try:
        import_extra("matplotlib", "charts")
    except InputError as error:
        return {}, [f"No charts were drawn: {error}"]
    from babygen_eval.stats.charts import draw_charts

    return draw_charts(analysis)


def _write_exports(folder: Path, analysis: Analysis, pictures: dict[str, bytes]) -> None:
    files: dict[str, bytes | str] = {
        "report.md": documents.markdown(analysis),
        **{f"{name}.tex": text for name, text in documents.latex(analysis).items()},
        **{f"{name}.csv": text for name, text in spreadsheets(analysis).items()},
        **pictures,
    }
    for name, content in files.items():
        write_atomically(folder / name, content)
    for name in _OPTIONAL_EXPORTS:
        if name not in files:
            (folder / name).unlink(missing_ok=True)


def _write_page(
    path: Path,
    runs: Sequence[Run],
    analysis: Analysis,
    pictures: dict[str, bytes],
    notes: list[str],
    progress: Progress,
) -> None:
    """One folder of ours keeps its page of overlays, with the statistics on top. Other reports have no overlays."""
    context = {
        "sections": sections(analysis),
        "footnotes": wording.footnote_lines(analysis),
        "notes": analysis.notes + notes,
        "charts": {
            description: base64.b64encode(pictures[f"{name}.svg"]).decode()
            for name, description in _CHARTS.items()
            if f"{name}.svg" in pictures
        },
    }
    first, *others = folders_of(runs)
    if others or first.results.manifest is None:
        page = render("comparison.html", **context, provenance=wording.provenance(analysis), caveats=analysis.caveats)
        write_atomically(path, page)
        return
    from babygen_eval.report.page import write_page

    write_page(path, first.results, first.summary, 1, progress)
    set_statistics(path, render("statistics.html", **context))


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"
