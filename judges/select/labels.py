"""Pair figures with their labels or tick boxes, from the layout alone: labels stand alike by every figure."""

import numpy as np

from babygen_eval.judges.select.segments import is_like, within
from babygen_eval.tasks.keys.geometry import Box

LARGEST_OPTION = 0.45  # Of the puzzle's side.
_LABEL_AREA = 0.25  # Of its figure's box, at most.
_LABEL_SIZE = 0.11  # Of the puzzle's side, at most.
_REACH = 0.8  # Of the figure's size: how far from it a label may stand.
_SAME_PLACE = 0.2  # Of the figure's size: how far labels may differ in where they stand by their figures.


def is_label(box: Box, figure: Box, side: float) -> bool:
    small = box.area < _LABEL_AREA * figure.area
    return small and box.size < min(_LABEL_SIZE * side, 0.55 * figure.size)


def labels_of(figure: Box, others: list[Box], small: list[Box]) -> tuple[list[Box], list[Box]]:
    """The figure's label and tick box among the `small` things, as far as the layout settles them; and what may be."""
    tolerance = _SAME_PLACE * figure.size
    candidates = within(figure, _REACH * figure.size, small)
    if not candidates:
        return [], []
    siblings = [figure, *(box for box in others if is_like(box, figure) and box != figure)]
    places, centres = np.array([box.centre for box in small]), np.array([box.centre for box in siblings])
    matches = {
        box: np.linalg.norm((centres + np.subtract(box.centre, figure.centre))[:, None] - places, axis=2) < tolerance
        for box in candidates
    }
    support = {box: int(matches[box].any(axis=1).sum()) for box in candidates}
    nearest = [box for box in candidates if all(_is_nearer(box, figure, other) for other in siblings[1:])]
    best = [box for box in candidates if support[box] == max(support.values())]
    labels = [box for box in best if box in nearest and support[box] > 1][:2]
    theirs = np.any([matches[label][1:].any(axis=0) for label in labels] or [[False] * len(small)], axis=0)
    return labels, [box for box in dict.fromkeys(best + nearest) if box not in labels and not theirs[small.index(box)]]


def figures_for(label: Box, boxes: list[Box], side: float) -> list[Box]:
    """The figures that this box may be the label of, the nearest first."""
    large = [box for box in boxes if is_label(label, box, side) and box.size < LARGEST_OPTION * side]
    near = [box for box in within(label, side, large) if label.gap(box) < _REACH * box.size]
    near = [box for box in near if not any(box.share_in(other) > 0.9 for other in near if other != box)]
    return [box for box in near if label.gap(box) <= 1.5 * label.gap(near[0]) + label.size]


def _is_nearer(box: Box, figure: Box, other: Box) -> bool:
    return box.gap(figure) <= box.gap(other) + 2
