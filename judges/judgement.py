"""What a judge returns."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Point, Polyline, Shape, outline, polyline

Verdict = Literal["correct", "incorrect", "ambiguous", "error"]
Reason = Literal[
    # A judge's findings.
    "match", "no_mark", "missing_marks", "extra_marks", "flooded", "unclear", "wrong_option", "wrong_piece",
    "painted_piece", "incomplete", "wrong_route", "crosses_wall", "wrong_link", "wrong_text", "illegible",
    "wrong_colour", "wrong_pattern",
    # The puzzle or its key is in doubt.
    "puzzle_replaced", "rearranged", "redrawn", "key_conflict",
    # There was nothing to judge.
    "missing_output", "refused", "generation_failed", "duplicate_outputs", "unreadable_output", "unreadable_puzzle",
    "no_key", "judge_failed",
    # A VLM or a person decided.
    "vlm_mismatch", "vlm_failed", "reviewed",
]  # fmt: skip
Layer = Literal["read", "expected", "fault"]  # What the judge saw, what the key wants, and where they part.


class Figure(BaseModel):
    """One drawable piece of evidence, in canvas pixels."""

    model_config = ConfigDict(frozen=True)

    layer: Layer
    form: Literal["area", "line", "spot"]
    points: Polyline
    text: str = ""


def area(layer: Layer, shape: Shape, text: str = "") -> Figure:
    return Figure(layer=layer, form="area", points=polyline(outline(shape)), text=text)


def line(layer: Layer, points: Polyline | Array, text: str = "") -> Figure:
    corners = outline(points) if isinstance(points, tuple) else points
    return Figure(layer=layer, form="line", points=polyline(corners), text=text)


def spot(layer: Layer, point: Point, text: str = "") -> Figure:
    return Figure(layer=layer, form="spot", points=polyline(outline((point,))), text=text)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: Reason  # Stored in results, so a code never changes. The docs list them all.
    explanation: str  # One sentence for a person.
    score: float = 0.0  # 1 only when correct. Hedging, flooding and no answer earn less than an honest half.
    figures: tuple[Figure, ...] = ()
    ringed: float = 0.0  # Of the marks that choose an option, the share that are true rings. No verdict uses it.


class UnusableAnswerError(Exception):
    """No key can be derived from this answer image. The message says why, as a clause."""
