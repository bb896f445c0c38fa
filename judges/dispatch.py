"""The way in to the judges. Measurements decide where they can; any other output goes to its kind's reader."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from babygen_eval.judges import links, path, region, select, text
from babygen_eval.judges.identity import REJECTIONS, confirm, identify
from babygen_eval.judges.judgement import Judgement, UnusableAnswerError
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.page import is_plain, measure_page
from babygen_eval.judges.probes.rule import CompiledKey, ProbeRule, measure_one
from babygen_eval.judges.vision.faint import stands_out
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.kinds import AnswerKind

_MOST_FOR_A_HEDGE = 0.25  # Well below an honest half answer of any kind, however much else is right.
LEAST_FIT = 0.45  # Below this, an output is not worth measuring.


@dataclass(frozen=True)
class KindJudge:
    """Keys are of the judge's own kind, in canvas pixels."""

    read: Callable[[Any, Observation], Judgement]
    derive: Callable[[Observation, str], Key]
    probes: ProbeRule[Any, Any, Any, Any] | None = None


JUDGES: dict[AnswerKind, KindJudge] = {
    "select": KindJudge(select.judge, select.derive, select.PROBES),
    "path": KindJudge(path.judge, path.derive, path.PROBES),
    "region": KindJudge(region.judge, region.derive, region.PROBES),
    "links": KindJudge(links.judge, links.derive),
    "text": KindJudge(text.judge, text.derive),
}


def compile_key(key: Key, sheet: Sheet) -> CompiledKey | None:
    rule = JUDGES[key.kind].probes
    return CompiledKey.of(rule, key, sheet) if rule else None


def judge_by_probes(compiled: CompiledKey | None, seen: Observation) -> Judgement | None:
    """In NumPy, as a batch of one."""
    if compiled is None or seen.fit < LEAST_FIT:
        return None
    aligned = Aligned.of(seen)
    if not is_plain(measure_one(measure_page, aligned, compiled.page)):
        return None
    return decide(compiled, measure_one(compiled.rule.measure, aligned, compiled.probes))


def decide(compiled: CompiledKey, measures: tuple[Any, ...]) -> Judgement | None:
    """From the measures of one plain page."""
    judgement = compiled.rule.decide(compiled.plan, measures)
    return judgement and _capped(judgement)


def judge_by_reading(key: Key, seen: Observation) -> Judgement:
    identity = identify(seen, key)
    if identity in REJECTIONS:
        return REJECTIONS[identity]
    judgement = JUDGES[key.kind].read(key, seen)
    if judgement.score and not stands_out(seen.change, seen.ink, seen.canvas):
        judgement = _by_luck(judgement)
    return confirm(judgement, identity, seen, key) if judgement.verdict == "correct" else _capped(judgement)


def derive_key(kind: AnswerKind, answer: Observation, prompt: str) -> Key:
    """A key in canvas pixels, from an observed answer image. Raises `UnusableAnswerError`."""
    if identify(answer) in REJECTIONS:
        raise UnusableAnswerError("it cannot be aligned with the puzzle")
    return JUDGES[kind].derive(answer, prompt)


def _capped(judgement: Judgement) -> Judgement:
    if judgement.reason != "extra_marks":
        return judgement
    return replace(judgement, score=min(judgement.score, _MOST_FOR_A_HEDGE))


def _by_luck(judgement: Judgement) -> Judgement:
    if judgement.verdict != "correct":
        return replace(judgement, score=0)
    explanation = "There is colour where the answer belongs, but it does not stand out from the rest of the page."
    return Judgement("ambiguous", "unclear", explanation, 0, judgement.figures)
