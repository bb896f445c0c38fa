"""Write what follows from the rows: the summaries, the page and the overlays."""

import json
from pathlib import Path

from babygen_eval.report.tables import summary_text
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.workers import map_in_processes
from babygen_eval.stats.summary import Summary, summarise
from babygen_eval.store.results import Results
from babygen_eval.tasks.io.files import write_atomically

REPORT_NAME = "report.html"
_OPENS, _CLOSES = b"<!--statistics-->", b"<!--/statistics-->"


def publish(
    results: Results,
    report: bool = True,
    overlays: Path | None = None,
    workers: int = 1,
    progress: Progress = lambda *_: None,
) -> Summary:
    summary = summarise(results)
    write_summaries(results.folder, results, summary)
    if report:
        from babygen_eval.report.page import write_page

        write_page(results.folder / REPORT_NAME, results, summary, workers, progress)
        set_statistics(results.folder / REPORT_NAME, "")  # Those of an earlier report may no longer hold.
    if overlays:
        _write_overlays(overlays, results, workers, progress)
    return summary


def write_summaries(folder: Path, results: Results, summary: Summary) -> None:
    write_atomically(folder / "summary.json", json.dumps(summary, indent=2, ensure_ascii=False) + "\n")
    write_atomically(folder / "summary.txt", summary_text(results, summary))


def set_statistics(page: Path, html: str) -> None:
    """Fill the page's place for statistics, without drawing its overlays again."""
    head, _, rest = page.read_bytes().partition(_OPENS)
    old, _, tail = rest.partition(_CLOSES)
    if (new := html.encode("utf-8", "backslashreplace")) != old:
        write_atomically(page, head + _OPENS + new + _CLOSES + tail)


def _write_overlays(folder: Path, results: Results, workers: int, progress: Progress) -> None:
    from babygen_eval.report.pictures import OverlayOrder, fill_order

    orders = [
        OverlayOrder(model, name, row, results.output_path(model, name, row), ".png")
        for model, name, row in results.rows()
        if row.evidence
    ]
    for done, (order, picture) in enumerate(map_in_processes(fill_order, orders, workers), 1):
        if isinstance(picture, bytes):
            write_atomically(folder / order.model / order.round / f"task{order.row.task_id}.png", picture)
        progress("Writing overlays", done, len(orders))
