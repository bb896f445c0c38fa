"""Score a folder of outputs."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from babygen_eval.api.arguments import Keys, StrPath, as_list, check_choice, check_count, choose_tasks
from babygen_eval.api.data import as_dataset
from babygen_eval.api.results import Results
from babygen_eval.fidelity.settings import Net, choose_lpips
from babygen_eval.pipeline import score as pipeline
from babygen_eval.runtime.progress import progress_if_watched
from babygen_eval.store.key_files import with_key_dir
from babygen_eval.store.vlm_run import VlmMode, VlmProtocol
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, TaskId
from babygen_eval.vlm.settings import choose_vlm, load_rubric


def score_outputs(
    generated: StrPath,
    data: Dataset | StrPath | None = None,
    *,
    out: StrPath,
    keys: Keys = "auto",
    key_dir: StrPath | None = None,
    only_model: str | Iterable[str] | None = None,
    name: str | None = None,
    task: TaskId | Iterable[TaskId] | None = None,
    subtype: str | Iterable[str] | None = None,
    limit: int | None = None,
    sample: int | None = None,
    workers: int = 1,
    device: str = "auto",
    report: bool = True,
    overwrite: bool = False,
    prune: bool = False,
    vlm: str | None = None,
    vlm_url: str | None = None,
    vlm_mode: VlmMode | None = None,
    vlm_rubric: StrPath | None = None,
    vlm_protocol: VlmProtocol | None = None,
    vlm_max_tokens: int | None = None,
    lpips: bool = False,
    lpips_net: Net | None = None,
    lpips_weights: StrPath | None = None,
) -> Results:
    """``babygen score``: judge a folder of outputs into the folder `out`. A second call judges only what changed.

    An output that cannot be judged is a row with the verdict `error`, not an exception. With more than one worker,
    a script must make this call under ``if __name__ == "__main__":``, since each worker imports it.
    """
    check_choice("keys", keys, Keys)
    check_choice("vlm_mode", vlm_mode, VlmMode)
    check_choice("vlm_protocol", vlm_protocol, VlmProtocol)
    check_count("vlm_max_tokens", vlm_max_tokens)
    check_choice("lpips_net", lpips_net, Net)
    check_count("workers", workers)
    if not isinstance(vlm_rubric, str | PathLike | None):
        raise InputError("vlm_rubric must name a text file, or be 'FILE.py:FUNCTION'")
    dataset = with_key_dir(as_dataset(data), None if key_dir is None else Path(key_dir))
    chosen = choose_tasks(task, subtype, limit, sample)
    rubric = load_rubric(None if vlm_rubric is None else Path(vlm_rubric), dataset, chosen)
    max_tokens = None if vlm_max_tokens is None else int(vlm_max_tokens)
    settings = pipeline.ScoreSettings(
        derive_keys=keys == "derived",
        filter=chosen,
        models=tuple(as_list(only_model)),
        name=name,
        workers=workers,
        device=device,
        report=report,
        overwrite=overwrite,
        prune=prune,
        vlm=choose_vlm(vlm, vlm_url, vlm_mode, protocol=vlm_protocol, max_tokens=max_tokens, rubric=rubric),
        lpips=choose_lpips(lpips, lpips_net, None if lpips_weights is None else Path(lpips_weights)),
    )
    with progress_if_watched() as progress:
        scored = pipeline.score_outputs(Path(generated), dataset, Path(out).resolve(), settings, progress)
    return Results(scored.results, notes=scored.notes)
