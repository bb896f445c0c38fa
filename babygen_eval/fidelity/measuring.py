"""The step after judging that gives each aligned output its LPIPS distances."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean

from babygen_eval.fidelity.network import Lpips
from babygen_eval.fidelity.pairs import page_pair, piece_pairs, recall_observation
from babygen_eval.fidelity.settings import LpipsSettings
from babygen_eval.judges.evidence import Evidence
from babygen_eval.report.pictures import judged_picture
from babygen_eval.runtime.workers import Progress
from babygen_eval.scoring.answers import PreparedTask, prepare_task
from babygen_eval.scoring.plan import Placed
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Fidelity, Row
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.dataset import Task

_METHOD = 1  # Raise it when the pairs of pictures change, so that stored distances are measured again.


def add_fidelity(
    rows: list[Placed], results: Results, tasks: Sequence[Task], settings: LpipsSettings, progress: Progress
) -> InputError | KeyboardInterrupt | None:
    """Replace, in `rows`, those that lack this measure. Returns what stopped it early, to be raised once saved."""
    by_id = {task.id: task for task in tasks}
    waiting = [index for index, (_, _, row) in enumerate(rows) if _lacks(row, settings)]
    waiting.sort(key=lambda index: str(rows[index][2].task_id))
    derive = results.manifest is not None and results.manifest.keys == "derived"
    prepared = lru_cache(1)(partial(prepare_task, derive=derive))
    try:
        network = None
        for done, index in enumerate(waiting, 1):
            network = network or Lpips(settings)  # With nothing to measure, torch is never imported.
            model, round_name, row = rows[index]
            path = results.output_path(model, round_name, row)
            fidelity = _measure(row, path, prepared(by_id[row.task_id]), network, settings)
            rows[index] = model, round_name, row.model_copy(update={"fidelity": fidelity})
            progress("Measuring LPIPS", done, len(waiting))
    except (InputError, KeyboardInterrupt) as stopped:
        return stopped
    return None


def _lacks(row: Row, settings: LpipsSettings) -> bool:
    if not row.evidence or "transform" not in row.evidence:
        return False
    return row.fidelity is None or row.fidelity.metric != (settings.net, settings.weights, _METHOD)


def _measure(row: Row, path: Path | None, task: PreparedTask, lpips: Lpips, settings: LpipsSettings) -> Fidelity | None:
    evidence = Evidence.model_validate(row.evidence)
    try:
        seen = recall_observation(task.sheet, judged_picture(row, path), evidence)
    except MediaError:  # It has changed since it was judged, and the next scoring will judge it again.
        return None
    if seen is None:
        return None
    pieces = [lpips(*pair) for pair in piece_pairs(task.key, seen)]
    return Fidelity(
        net=settings.net,
        weights=settings.weights,
        method=_METHOD,
        repaint=round(lpips(*page_pair(task.key, seen, evidence)), 4),
        piece=round(fmean(pieces), 4) if pieces else None,
    )
