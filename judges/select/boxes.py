"""Find the boxes round sticks. They slant and overlap, so that neither their holes nor ellipses give their shape."""

from collections.abc import Sequence

import numpy as np

from babygen_eval.judges.select.sticks import axes_of
from babygen_eval.judges.strokes import runs, values_at
from babygen_eval.judges.vision.geometry import centre_of, convex
from babygen_eval.tasks.io.pictures import Array, Mask

# Lengths are in halves of the stick.
_SHORTEST, _LONGEST = 0.55, 1.4  # From the middle to an end: a box shrinks to keep clear of its neighbours.
_WIDEST = 0.55  # From the middle to a long side. Further out lies the box of a parallel stick.
_STRAIGHT = 0.95  # Share of a side that is inked. An ellipse curves away from more of it.
_EVEN = 1  # Pixels by which the space in a box varies along most of it.
_HABIT = 0.5  # Share of the sticks. Among ellipses, crossing neighbours close a box here and there.


def boxes_round(sticks: Sequence[Array], ink: Mask) -> list[Array]:
    """The centre lines, if most of the sticks have one."""
    boxes = [box for stick in sticks if (box := _box_round(stick, ink)) is not None]
    return boxes if len(boxes) > _HABIT * len(sticks) else []


def _box_round(stick: Array, ink: Mask) -> Array | None:
    centre, axes = centre_of(stick), axes_of(stick)
    frame = axes / (half := max(float(np.hypot(*axes[0])), 1))
    along, across = (np.arange(-round(most * half), round(most * half) + 1) for most in (_LONGEST, _WIDEST))
    inked = values_at(ink, centre + np.stack(np.meshgrid(along, across), axis=2) @ frame)
    if not (sides := _first_lines(inked[:, np.abs(along) <= _SHORTEST * half], 0)):
        return None
    if not (ends := _first_lines(inked[sides[0] : sides[1] + 1].T, round(_SHORTEST * half))):
        return None
    if inked[sides, ends[0] : ends[1] + 1].mean(axis=1).min() < _STRAIGHT:
        return None
    # A thick ellipse holds straight lines too, but the space in it narrows.
    inside = np.count_nonzero(~inked[sides[0] : sides[1], ends[0] : ends[1]], axis=0)
    narrow, wide = np.percentile(inside[inside > 0], (25, 75)) if inside.any() else (0, 0)
    if wide - narrow > _EVEN:
        return None
    box = np.array([(x, y) for x in along[ends] for y in across[sides]])
    return convex(centre + box @ frame)


def _first_lines(inked: Mask, least: int) -> list[int]:
    """The inked rows nearest the middle one on either side, and over `least` from it; none if a side has none."""
    middle = len(inked) // 2
    lines = [(first + after - 1) // 2 for first, after in runs(inked.mean(axis=1) >= _STRAIGHT)]
    above, below = [row for row in lines if row < middle - least], [row for row in lines if row > middle + least]
    return [above[-1], below[0]] if above and below else []
