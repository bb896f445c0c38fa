"""The VLM's section of ``summary.json``: what it was asked, and how far it agrees with the CV judge."""

from collections import Counter, defaultdict
from collections.abc import Container
from typing import Any

from babygen_eval.stats.agreement import Confusion
from babygen_eval.store.results import Results
from babygen_eval.tasks.io.dataset import TaskId

_DECIDED = ("correct", "incorrect")
_Pairs = list[tuple[bool, bool]]  # Whether the VLM accepts, and whether the CV judge does.


def summarise_vlm(results: Results, task_ids: Container[TaskId]) -> dict[str, Any] | None:
    run = results.manifest.vlm if results.manifest else None
    if run is None:
        return None
    comparison = None if run.mode == "ambiguous" else _compare(results, task_ids, run.model)
    return {**run.model_dump(mode="json"), "failed": sum(run.failures.values()), "comparison": comparison}


def _compare(results: Results, task_ids: Container[TaskId], source: str) -> dict[str, Any]:
    """Over the outputs that both judges decided, whatever a person said of them later."""
    by_model: dict[str, _Pairs] = defaultdict(list)
    by_kind: dict[str, _Pairs] = defaultdict(list)
    undecided: Counter[str] = Counter()
    disagreements = []
    for model, round_name, rows in results.rounds():
        for row in rows.values():
            cv, vlm = row.opinions[0], next((each for each in row.opinions if each.source == source), None)
            if row.task_id not in task_ids or vlm is None or vlm.verdict not in _DECIDED:
                continue
            if cv.verdict not in _DECIDED:
                undecided[vlm.verdict] += 1
                continue
            for pairs in (by_model[model], by_kind[row.kind or "unknown"]):
                pairs.append((vlm.verdict == "correct", cv.verdict == "correct"))
            if cv.verdict != vlm.verdict:
                place = {"model": model, "round": round_name, "taskId": row.task_id}
                said = {"cv_explanation": cv.explanation, "vlm_explanation": vlm.explanation}
                disagreements.append({**place, "cv": cv.verdict, "vlm": vlm.verdict, **said})
    return {
        **_figures([pair for pairs in by_model.values() for pair in pairs]),
        "undecided_by_cv": {verdict: undecided[verdict] for verdict in _DECIDED},
        "by_model": {model: _figures(pairs) for model, pairs in by_model.items()},
        "by_kind": {kind: _figures(pairs) for kind, pairs in sorted(by_kind.items())},
        "disagreements": disagreements,
    }


def _figures(pairs: _Pairs) -> dict[str, Any]:
    confusion = Confusion.count(pairs)
    return {
        "compared": confusion.total,
        "agreed": confusion.agreed,
        "agreement": confusion.agreement,
        "kappa": confusion.kappa,
        "only_vlm_accepts": confusion.false_accepts,
        "only_cv_accepts": confusion.false_rejects,
    }
