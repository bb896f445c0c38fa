"""Count the marks on a picture built of sticks. Rings cross sticks rather than enclose them, and each counts once."""

import numpy as np

from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import Mark
from babygen_eval.judges.vision.geometry import centre_of, distance_to

_ON_STICK = 0.8  # Of a ring's radius: how far off its centre a stick may pass.
_ALONG = 0.2  # Weight of the distance from a stick's middle, against the distance from the stick.
_MERGED = 1.25  # Length of two merged rings over that of one. Wobble stays below it.


def place_on_stick(mark: Mark, layout: Layout) -> Placement:
    """On the likeliest stick that passes through the middle of the mark, with the others as its rivals."""
    reach = _ON_STICK * (mark.size if mark.form == "blot" else mark.sides[0]) / 2
    costs = {
        target: max(gap, 0) + _ALONG * np.hypot(*(centre_of(target.parts[0]) - mark.centre))
        for target in layout.touching(mark.box.grown(reach))
        if mark.form != "arrow" and (gap := distance_to(target.parts[0], mark.centre)) < reach
    }
    ranked = tuple(sorted(costs, key=lambda target: costs[target]))
    return Placement(mark, ranked[:1], ranked[1:])


def match_sticks(placements: list[Placement]) -> list[Placement]:
    """A maximum matching, since a ring on a joint may stand for any stick that ends there. The rest are strays."""
    holders: dict[Target, Placement] = {}

    def assign(placement: Placement, tried: set[Target]) -> bool:
        for target in placement.targets + placement.rivals:
            if target not in tried:
                tried.add(target)
                if target not in holders or assign(holders[target], tried):
                    holders[target] = placement
                    return True
        return False

    # The usual marks go first. An odd one left over is a space between them, unless it stands alone.
    usual = np.median([each.mark.area for each in placements] or [1])
    oddness = {each: max(each.mark.area / usual, usual / each.mark.area) for each in placements}
    left = [each for each in sorted(placements, key=lambda each: oddness[each]) if not assign(each, set())]
    strays = [Placement(each.mark) for each in left if each.mark.is_loose or oddness[each] < _MERGED**2]
    for each in _merged_pairs(placements):
        assign(each, set())
    return [Placement(each.mark, (target,)) for target, each in holders.items()] + strays


def _merged_pairs(placements: list[Placement]) -> list[Placement]:
    """Among circles, an oval may be two that merged on match heads that touch, so it may count twice."""
    marks = [each.mark for each in placements]
    if 2 * sum(mark.is_circle for mark in marks) <= len(marks):
        return []
    usual = np.median([mark.sides[1] for mark in marks])
    ovals = [each for each in placements if not each.mark.is_circle and each.mark.sides[1] > _MERGED * usual]
    # Where one of the two has been read by itself as well, the oval stands only for the other.
    return [each for each in ovals if sum(distance_to(each.mark.outline, mark.centre) < 0 for mark in marks) == 1]
