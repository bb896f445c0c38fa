"""Count the marks on a picture built of sticks. Rings cross sticks rather than enclose them, and each counts once."""

import math
from statistics import median

import cv2
import numpy as np

from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.mark import Mark
from babygen_eval.judges.vision.geometry import distance_to, half_length
from babygen_eval.tasks.io.pictures import Array

_ON_STICK = 0.8  # Of a ring's radius: how far off its centre a stick may pass.
_ALONG = 0.2  # Weight of the distance from a stick's middle, against the distance from the stick.
_MERGED = 1.25  # Length of two merged rings over that of one. Wobble stays below it.


def axes_of(stick: Array) -> Array:
    """Two rows: from the middle of a stick to one end, and as far across it."""
    along = half_length(cv2.boxPoints(cv2.minAreaRect(stick.astype(np.float32))))
    return np.array([along, along[::-1] * (-1, 1)])


def place_on_stick(mark: Mark, layout: Layout) -> Placement:
    """On the likeliest stick that passes through the middle of the mark, with the others as its rivals."""
    reach = _ON_STICK * (mark.size if mark.form == "blot" else mark.sides[0]) / 2
    costs = {
        target: max(gap, 0) + _ALONG * math.dist(target.centre, mark.centre)
        for target in layout.touching(mark.box.grown(reach))
        if mark.form != "arrow" and (gap := distance_to(target.parts[0], mark.centre)) < reach
    }
    ranked = tuple(sorted(costs, key=lambda target: costs[target]))
    return Placement(mark, ranked[:1], ranked[1:])


def match_sticks(placements: list[Placement]) -> list[Placement]:
    """A maximum matching, since a ring on a joint may stand for any stick that ends there. The rest are strays."""
    # The usual marks go first. An odd one left over is a space between them, unless it stands alone.
    usual = median([each.mark.area for each in placements] or [1])
    oddness = {each: max(each.mark.area / usual, usual / each.mark.area) for each in placements}
    ordered = sorted(placements, key=lambda each: oddness[each])
    claims = [each for each in ordered + _merged_pairs(placements) if each.targets]
    holders = _first_free(claims) or _best_assignment(claims)
    left = set(placements).difference(holders.values())
    strays = [each for each in ordered if each in left and (each.mark.is_loose or oddness[each] < _MERGED**2)]
    matched = [Placement(each.mark, (stick,)) for stick, each in holders.items()]
    return matched + [Placement(each.mark) for each in strays]


def _first_free(claims: list[Placement]) -> dict[Target, Placement]:
    """Each in turn takes its likeliest free stick. Empty if one finds none, since another might have given way."""
    holders: dict[Target, Placement] = {}
    for claim in claims:
        if not (free := [stick for stick in claim.candidates if stick not in holders]):
            return {}
        holders[free[0]] = claim
    return holders


def _best_assignment(claims: list[Placement]) -> dict[Target, Placement]:
    """As many claims as can be met, the earlier ones first; and among such matchings, the likeliest sticks."""
    if not claims:
        return {}
    from scipy.optimize import linear_sum_assignment  # As slow to import as judging thirty outputs.

    sticks = list(dict.fromkeys(stick for claim in claims for stick in claim.candidates))
    worth, precedence = np.zeros((len(claims), len(sticks))), len(claims) * len(sticks)
    for row, claim in enumerate(claims):
        for rank, stick in enumerate(claim.candidates):
            worth[row, sticks.index(stick)] = (len(claims) - row + 1) * precedence - rank
    rows, columns = linear_sum_assignment(worth, maximize=True)
    return {sticks[column]: claims[row] for row, column in zip(rows, columns, strict=True) if worth[row, column]}


def _merged_pairs(placements: list[Placement]) -> list[Placement]:
    """Among circles, an oval may be two that merged on match heads that touch, so it may count twice."""
    marks = [each.mark for each in placements]
    if 2 * sum(mark.is_circle for mark in marks) <= len(marks):
        return []
    usual = median([mark.sides[1] for mark in marks])
    ovals = [each for each in placements if not each.mark.is_circle and each.mark.sides[1] > _MERGED * usual]
    # Where one of the two has been read by itself as well, the oval stands only for the other.
    return [each for each in ovals if sum(distance_to(each.mark.outline, mark.centre) < 0 for mark in marks) == 1]
