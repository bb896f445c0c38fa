"""The way in to the judges: one call to judge an observation, one to derive a key."""

from dataclasses import replace
from importlib import import_module
from typing import Protocol, cast

from babygen_eval.judges.identity import REJECTIONS, confirm, identify
from babygen_eval.judges.judgement import Judgement, UnusableAnswerError
from babygen_eval.judges.vision.faint import stands_out
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.kinds import AnswerKind

_MOST_FOR_A_HEDGE = 0.25  # Well below an honest half answer of any kind, however much else is right.


class KindJudge(Protocol):
    """What the package of each answer kind exports. Keys are in canvas pixels on both sides."""

    def judge(self, key: Key, seen: Observation) -> Judgement: ...

    def derive(self, answer: Observation, prompt: str) -> Key: ...


def judge_observation(key: Key, seen: Observation) -> Judgement:
    """Judge with a key that has been placed on the canvas (`Canvas.place`)."""
    identity = identify(seen, key)
    if identity in REJECTIONS:
        return REJECTIONS[identity]
    judgement = _judge_of(key.kind).judge(key, seen)
    if judgement.score and not stands_out(seen.change, seen.ink, seen.canvas):
        judgement = _by_luck(judgement)
    if judgement.reason == "extra_marks":
        judgement = replace(judgement, score=min(judgement.score, _MOST_FOR_A_HEDGE))
    return confirm(judgement, identity, seen, key) if judgement.verdict == "correct" else judgement


def derive_key(kind: AnswerKind, answer: Observation, prompt: str) -> Key:
    """A key in canvas pixels, from an observed answer image. Raises `UnusableAnswerError`."""
    if identify(answer) in REJECTIONS:
        raise UnusableAnswerError("it cannot be aligned with the puzzle")
    return _judge_of(kind).derive(answer, prompt)


def _by_luck(judgement: Judgement) -> Judgement:
    if judgement.verdict != "correct":
        return replace(judgement, score=0)
    explanation = "There is colour where the answer belongs, but it does not stand out from the rest of the page."
    return Judgement("ambiguous", "unclear", explanation, 0, judgement.figures)


def _judge_of(kind: AnswerKind) -> KindJudge:
    return cast(KindJudge, import_module(f"babygen_eval.judges.{kind}"))
