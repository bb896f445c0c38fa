"""The step after judging that gives each aligned output its LPIPS distances and its SSIM."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from babygen_eval.fidelity.network import Lpips
from babygen_eval.fidelity.pairs import page_pair, piece_pairs, rebuild_observation
from babygen_eval.fidelity.settings import LpipsSettings
from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.runtime.progress import Progress
from babygen_eval.store.outputs import judged_picture
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Fidelity, LocatedRow, Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import Key

_METHOD = 1  # Raise it when the pairs of pictures change, so that stored distances are measured again.


def measure_fidelity(
    rows: Sequence[LocatedRow],
    results: Results,
    tasks: Sequence[Task],
    prepare: Callable[[Task], tuple[Sheet, Key]],
    settings: LpipsSettings,
    progress: Progress,
) -> Iterator[LocatedRow]:
    """Those of `rows` that lacked this measure, now with it. `prepare` gives the puzzle and key that judged a task."""
    waiting = sorted(
        (each for each in rows if _needs_measuring(each.row, settings)), key=lambda each: str(each.row.task_id)
    )
    if not waiting:  # Then torch is never imported.
        return
    by_id, lpips = {task.id: task for task in tasks}, Lpips(settings)
    for done, (model, round_name, row) in enumerate(waiting, 1):
        path = results.output_path(model, round_name, row)
        fidelity = _measure(row, path, *prepare(by_id[row.task_id]), lpips, settings)
        yield LocatedRow(model, round_name, row.model_copy(update={"fidelity": fidelity}))
        progress("Measuring LPIPS", done, len(waiting))


def _needs_measuring(row: Row, settings: LpipsSettings) -> bool:
    if not row.evidence or "transform" not in row.evidence:
        return False
    return row.fidelity is None or row.fidelity.metric != (settings.net, settings.weights, _METHOD)


def _measure(
    row: Row, path: Path | None, sheet: Sheet, key: Key, lpips: Lpips, settings: LpipsSettings
) -> Fidelity | None:
    evidence = Evidence.model_validate(row.evidence)
    try:
        seen = rebuild_observation(sheet, judged_picture(row, path), evidence)
    except MediaError:  # It has changed since it was judged, and the next scoring will judge it again.
        return None
    if seen is None:
        return None
    page = page_pair(key, seen, evidence)
    pieces = [lpips(*pair) for pair in piece_pairs(key, seen)]
    return Fidelity(
        net=settings.net,
        weights=settings.weights,
        method=_METHOD,
        repaint=round(lpips(*page), 4),
        piece=round(fmean(pieces), 4) if pieces else None,
        ssim=round(_ssim(*page), 4),
    )


def _ssim(first: Picture, second: Picture) -> float:
    """The mean over the channels, with the window and constants of Wang et al. (2004)."""
    from skimage.metrics import structural_similarity

    options = {"gaussian_weights": True, "sigma": 1.5, "use_sample_covariance": False}
    return float(structural_similarity(first, second, channel_axis=2, **options))
