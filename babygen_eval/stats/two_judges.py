"""A VLM beside the CV judge on the same outputs, whatever a person said of them later."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from babygen_eval.stats.accuracy import Accuracy, aggregate
from babygen_eval.stats.agreement import Confusion
from babygen_eval.store.results import Rows
from babygen_eval.store.rows import LocatedRow, Opinion
from babygen_eval.tasks.io.dataset import TaskId

_DECIDED = ("correct", "incorrect")
_NOT_ASKED = Opinion(by="vlm", verdict="error", reason="vlm_failed", explanation="")
_Pairs = list[tuple[bool, bool]]  # Whether the VLM accepts, and whether the CV judge does.


class VlmOpinion(NamedTuple):
    located: LocatedRow
    opinion: Opinion


def compare_with_cv(
    asked: Sequence[VlmOpinion], counted: Mapping[str, Mapping[str, Rows]], task_ids: Sequence[TaskId]
) -> dict[str, Any]:
    """Agreement is over the outputs that both judges decided; each one's accuracy is over all `task_ids`."""
    by_model: dict[str, _Pairs] = defaultdict(list)
    by_kind: dict[str, _Pairs] = defaultdict(list)
    said: dict[str, dict[tuple[str, TaskId], Opinion]] = defaultdict(dict)
    undecided: Counter[str] = Counter()
    disagreements = []
    for (model, round_name, row), vlm in asked:
        said[model][round_name, row.task_id], cv = vlm, row.opinions[0]
        if vlm.verdict not in _DECIDED:
            continue
        if cv.verdict not in _DECIDED:
            undecided[vlm.verdict] += 1
            continue
        for pairs in (by_model[model], by_kind[row.kind or "unknown"]):
            pairs.append((vlm.verdict == "correct", cv.verdict == "correct"))
        if cv.verdict != vlm.verdict:
            place = {"model": model, "round": round_name, "taskId": row.task_id}
            words = {"cv_explanation": cv.explanation, "vlm_explanation": vlm.explanation}
            disagreements.append({**place, "cv": cv.verdict, "vlm": vlm.verdict, **words})
    return {
        **_agreement([pair for pairs in by_model.values() for pair in pairs]),
        "undecided_by_cv": {verdict: undecided[verdict] for verdict in _DECIDED},
        "accuracy": {model: _accuracies(counted[model], task_ids, each) for model, each in said.items()},
        "by_model": {model: _agreement(pairs) for model, pairs in by_model.items()},
        "by_kind": {kind: _agreement(pairs) for kind, pairs in sorted(by_kind.items())},
        "disagreements": disagreements,
    }


def _agreement(pairs: _Pairs) -> dict[str, Any]:
    confusion = Confusion.count(pairs)
    return {
        "compared": confusion.total,
        "agreed": confusion.agreed,
        "agreement": confusion.agreement,
        "kappa": confusion.kappa,
        "only_vlm_accepts": confusion.false_accepts,
        "only_cv_accepts": confusion.false_rejects,
    }


def _accuracies(
    rounds: Mapping[str, Rows], task_ids: Sequence[TaskId], said: Mapping[tuple[str, TaskId], Opinion]
) -> dict[str, Any]:
    """One model's, by each judge alone. Where there is no output to show a VLM, the CV judge's verdict serves both."""

    def accuracy(choose: Callable[[Opinion, Opinion], Opinion]) -> Accuracy:
        alone: list[Rows] = [{} for _ in rounds]
        for judged, (name, rows) in zip(alone, rounds.items(), strict=True):
            for task, row in rows.items():
                cv = row.opinions[0]
                vlm = said.get((name, task), _NOT_ASKED if row.output_hash else cv)
                judged[task] = row.model_copy(update={"opinions": (choose(cv, vlm),)})
        return aggregate("", alone, task_ids, {}).overall

    is_known = all(each.authors_reading or not each.is_vlm_verdict for each in said.values())
    return {
        "cv": _figures(accuracy(lambda cv, _: cv)),
        "vlm": _figures(accuracy(lambda _, vlm: vlm)),
        "vlm_read_as_authors": _figures(accuracy(lambda _, vlm: _as_authors_read(vlm))) if is_known else None,
    }


def _as_authors_read(opinion: Opinion) -> Opinion:
    return opinion.model_copy(update={"verdict": opinion.authors_reading or opinion.verdict})


def _figures(accuracy: Accuracy) -> dict[str, Any]:
    return {
        "mean": accuracy.mean,
        "std": accuracy.deviation,
        "upper_bound": accuracy.upper_bound,
        "undecided": accuracy.undecided,
    }
