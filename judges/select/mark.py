"""One shape in the ink that may be a mark."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal, Self

import numpy as np

from babygen_eval.judges.select.colours import Colour, colours_at, is_neutral, is_red, same_pen
from babygen_eval.judges.vision.geometry import area_of, box_of, centre_of, sides_of
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box

# A box or any other closed outline is a ring. A disc or star is a fill. A blot is any other squiggle.
Form = Literal["ring", "fill", "tint", "tick", "arrow", "cross", "blot"]
AREAS = ("ring", "fill", "tint")  # The forms that mark what lies within them.
SIGNS = (*AREAS, "tick")  # The forms that choose.

LETTER = 0.09  # Of the puzzle's side: the tallest letter of a caption.
OVAL = 1.25  # Length over width from which a ring is no circle. The digit 0 has 1.4.
BOXY = 0.83  # Share of the rectangle round it. An ellipse fills 0.79, and the letter D 0.87.
LIKE = 0.7  # Ratio of the widths, and of the lengths, of like marks.
CROWD = 8  # Like marks, from which their shape is a habit that repainting does not have.
_LIKE_CIRCLES = 0.52  # The same for circles, which digits are not.
_SECTORS = 36


@dataclass(frozen=True, eq=False)
class Mark:
    form: Form
    outline: Array  # Convex, (n, 2) float32. An arrow's is its tail and its tip.
    ink: Array  # (n, 2) pixels: all of them, or a sample from all round it.
    colours: tuple[Colour, Colour]  # As it shows, and as it would show if it were opaque.
    sheet: Sheet = field(repr=False)
    is_loose: bool = False  # Whether it is a ring that touches no other ink.

    @classmethod
    def on(cls, seen: Observation, form: Form, outline: Array, ink: Array, is_loose: bool = False) -> Self:
        return cls(form, outline, ink, colours_at(seen, ink), seen.sheet, is_loose)

    @cached_property
    def centre(self) -> Array:
        return centre_of(self.outline)

    @cached_property
    def area(self) -> float:
        return area_of(self.outline)

    @cached_property
    def box(self) -> Box:
        return box_of(self.outline)

    @cached_property
    def sides(self) -> tuple[float, float]:
        return sides_of(self.outline)

    @cached_property
    def size(self) -> float:
        return self.box.size

    @cached_property
    def drawn(self) -> float:
        """The share of the turn round its centre in which its ink shows."""
        xs, ys = ((self.ink - self.centre) / (self.box.width + 1, self.box.height + 1)).T
        return len(np.unique(np.floor(np.arctan2(ys, xs) / (2 * np.pi) * _SECTORS) % _SECTORS)) / _SECTORS

    @cached_property
    def is_circle(self) -> bool:
        return self.sides[1] < OVAL * self.sides[0] and self.area < BOXY * self.sides[0] * self.sides[1]

    @property
    def is_small(self) -> bool:
        """Whether it is no larger than a letter."""
        return self.size < LETTER * self.sheet.canvas.side

    @property
    def colour(self) -> Colour:
        return self.colours[0]

    @cached_property
    def is_red(self) -> bool:
        return any(map(is_red, self.colours))

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the puzzle lacks its colour. Every puzzle has some black or grey."""
        red, green, blue = self.colour
        return not (is_neutral(self.colour) or self.sheet.printed_colours[red >> 5, green >> 5, blue >> 5])

    def is_like(self, other: "Mark") -> bool:
        """In form and size."""
        circles = self.is_circle and other.is_circle
        least = _LIKE_CIRCLES if circles and self.form == other.form else LIKE
        ratios = (ours / theirs for ours, theirs in zip(self.sides, other.sides, strict=True))
        return (self.form == other.form or (circles and {self.form, other.form} <= {*AREAS})) and all(
            least < ratio < 1 / least for ratio in ratios
        )

    def shares_pen(self, other: "Mark") -> bool:
        return self.is_red == other.is_red and (self.is_red or same_pen(self.colour, other.colour))


def usual_mark(marks: list[Mark]) -> Mark:
    """The one of median width, each counting by its size, so that digits do not outvote the rings they number."""
    ordered = sorted(marks, key=lambda mark: mark.sides[0])
    weights = list(accumulate(mark.size**2 for mark in ordered))
    return ordered[bisect_left(weights, weights[-1] / 2)]


def ink_besides(seen: Observation, marks: Iterable[Mark]) -> Mask:
    """The ink that belongs to none of these marks."""
    rest = seen.ink.copy()
    for mark in marks:
        rest[mark.ink[:, 1], mark.ink[:, 0]] = False
    return rest
