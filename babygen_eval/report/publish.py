"""Write what follows from the rows: the summaries, the page and the overlays."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from babygen_eval.report.formats.text import document_text
from babygen_eval.report.summary import summary_document
from babygen_eval.report.tables import TITLE
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.stats.runs import runs_of
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import Results
from babygen_eval.tasks.io.files import write_atomically

REPORT_NAME = "report.html"


def publish(
    results: Results,
    report: bool = True,
    overlays: Path | None = None,
    workers: int = 1,
    progress: Progress = no_progress,
) -> Summary:
    summary = Summary(results)
    write_summary(results.folder, summary)
    if report:
        from babygen_eval.report.page import write_page

        document = summary_document(summary, ranked=True)
        write_page(results.folder / REPORT_NAME, document, {}, results, workers, progress)
    if overlays:
        _write_overlays(overlays, results, workers, progress)
    return summary


def write_summary(out: Path, summary: Summary) -> None:
    write_json(out / "summary.json", summary.stored())
    write_atomically(out / "summary.txt", document_text(summary_document(summary)))


def write_joint_summary(out: Path, folders: Mapping[str, Summary]) -> None:
    stored = {name: summary.stored() for name, summary in folders.items()}
    models = {name: each.pop("models") for name, each in stored.items()}
    first = next(iter(stored.values()))
    joint = {
        **{field: first[field] for field in ("generated_at", "note", "format_version")},
        "total_tasks": len({task for summary in folders.values() for task in summary.task_ids}),
        "folders": stored,
        "models": {run.label: {"folder": run.folder, **models[run.folder][run.model]} for run in runs_of(folders)},
    }
    write_json(out / "summary.json", joint)
    documents = (replace(summary_document(summary), title=f"{TITLE}: {name}") for name, summary in folders.items())
    write_atomically(out / "summary.txt", "\n".join(map(document_text, documents)))


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def _write_overlays(folder: Path, results: Results, workers: int, progress: Progress) -> None:
    from babygen_eval.report.pictures import draw_overlays

    rows = [each for each in results.rows() if each.row.evidence]
    for done, ((model, round_name, row), picture) in enumerate(draw_overlays(results, rows, ".png", workers), 1):
        if isinstance(picture, bytes):
            write_atomically(folder / model / round_name / f"task{row.task_id}.png", picture)
        progress("Writing overlays", done, len(rows))
