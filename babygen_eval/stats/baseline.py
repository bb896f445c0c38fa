"""Each model against one, such as the model that training began from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from babygen_eval.stats.intervals import Interval
from babygen_eval.stats.pairs import Fragility, Pair
from babygen_eval.stats.runs import Run
from babygen_eval.tasks.errors import InputError


@dataclass(frozen=True)
class Change:
    """A `Pair` seen from the baseline."""

    model: str
    baseline: str
    tasks: int
    difference: float  # The model's accuracy less the baseline's.
    interval: Interval
    p: float
    p_holm: float
    significant: bool
    fragile: Fragility | None
    same_judge: bool


def pairs_with_baseline(
    runs: Sequence[Run], name: str, judged_twice: Collection[tuple[Run, Run]]
) -> list[tuple[Run, Run]]:
    """Every other run with the one labelled `name`, but not that one's own outputs as another folder judged them."""
    baseline = next((run for run in runs if run.label == name), None)
    if baseline is None:
        if namesakes := [run.label for run in runs if run.model == name]:
            raise InputError(f"--baseline {name}: several folders have that model; name {' or '.join(namesakes)}")
        raise InputError(f"--baseline {name}: no such model; the results have {', '.join(run.label for run in runs)}")
    twins = {run for pair in judged_twice if baseline in pair for run in pair}
    return [(run, baseline) for run in runs if run is not baseline and run not in twins]


def change_from(baseline: str, pair: Pair) -> Change:
    gained = pair.behind == baseline
    return Change(
        model=pair.ahead if gained else pair.behind,
        baseline=baseline,
        tasks=pair.tasks,
        difference=pair.difference if gained else -pair.difference,
        interval=pair.interval if gained else Interval(-pair.interval.high, -pair.interval.low),
        p=pair.p,
        p_holm=pair.p_holm,
        significant=pair.significant,
        fragile=pair.fragile,
        same_judge=pair.same_judge,
    )
