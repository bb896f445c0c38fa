"""The things that lines can end on, and which of them an end means."""

from collections.abc import Sequence

import cv2
import numpy as np

from babygen_eval.judges.links.pieces import as_points, last_end
from babygen_eval.judges.strokes import nearest
from babygen_eval.tasks.io.pictures import Array, Mask
from babygen_eval.tasks.keys.geometry import Box, bounds
from babygen_eval.tasks.keys.links import Anchor

# Lengths are in canvas pixels, of which the puzzle's longer side has 512.
DOT = 4  # The radius of a printed dot, where the key gives none.
LARGEST_DOT = 28  # Across. Anything larger is a figure.
BESIDE = 14  # An end this far to the side of an anchor is still on it.
_SHORT_SHARE, _SHORT_MOST = 0.22, 50  # How far a line may stop short: a share of its length, and at most.
_SHORT_COST = 0.25  # Stopping short of an anchor says less against it than ending beside it.
FARTHEST_MEANT = BESIDE + _SHORT_MOST  # From an end to any anchor that it may mean.
_PAST_COST = 0.6  # Running past says more.
_BARB, _TURNS_BACK = 14, 2  # The longest barb of an arrowhead, and the least that one runs back along its line.
_CLEARLY_NEARER = 2.5  # With less of a lead over the next anchor, an end is between the two.


class Anchors:
    """Where a puzzle's anchors are. It is never told which of them belong together."""

    def __init__(self, anchors: Sequence[Anchor]) -> None:
        self.names = [anchor.name for anchor in anchors]
        self.points = np.array([anchor.point for anchor in anchors], np.float32).reshape(-1, 2)
        dots = [Box(*anchor.point, *anchor.point).grown(DOT) for anchor in anchors]
        parts = [
            (anchor.name, bounds(part))
            for anchor, dot in zip(anchors, dots, strict=True)
            for part in (dot, anchor.figure, anchor.label)
            if part
        ]
        self._owners = [name for name, _ in parts]
        self._boxes = np.array([box for _, box in parts], np.float32).reshape(-1, 4)
        figures = np.reshape([bounds(each.figure or dot) for each, dot in zip(anchors, dots, strict=True)], (-1, 4))
        self.radii = np.hstack([self.points - figures[:, :2], figures[:, 2:] - self.points]).min(axis=1).clip(DOT)
        self.is_dot = (figures[:, 2:] - figures[:, :2]).max(axis=1) <= LARGEST_DOT  # And no more, like a tour's stops.

    def gaps(self, points: Array) -> Array:
        """(points, parts) distances to each dot, figure and label."""
        outside = np.maximum(self._boxes[:, :2] - points[:, None], points[:, None] - self._boxes[:, 2:]).clip(0)
        gaps: Array = np.hypot(outside[..., 0], outside[..., 1])
        return gaps

    def dots_on(self, line: Array) -> Array:
        """Where a line runs through an anchor that is only a dot. Passing over a figure joins nothing."""
        gaps, places = nearest(self.points, line)
        stops: Array = places[self.is_dot & (gaps <= self.radii)]
        return stops

    def meant_by(self, line: Array) -> tuple[str, ...]:
        """What a line's last point is on or heading for, the likeliest first."""
        line = _without_barb(line)
        end = last_end(line)
        ahead = np.arange(0, min(_SHORT_SHARE * len(line), _SHORT_MOST), 2, dtype=np.float32)
        behind = line[: -min(len(line) // 4, 2 * BESIDE) - 2 : -2]
        places = np.concatenate([line[-1] + as_points(ahead * end.heading), behind])
        detours = np.concatenate([_SHORT_COST * ahead, _PAST_COST * 2 * np.arange(len(behind))])
        costs = (self.gaps(places) + detours[:, None]).min(axis=0)
        limit = min(BESIDE + _SHORT_COST * ahead[-1] / 2, costs.min(initial=np.inf) + _CLEARLY_NEARER)
        return tuple(dict.fromkeys(self._owners[i] for i in np.argsort(costs, kind="stable") if costs[i] <= limit))

    def hub(self) -> str | None:
        """The anchor that stands alone, facing a row of others, if there is one."""
        if len(self.names) < 3:
            return None
        to_next = np.sort(np.linalg.norm(self.points[:, None] - self.points, axis=2), axis=1)[:, 1]
        *_, second, first = np.argsort(to_next)
        return self.names[first] if to_next[first] > 2 * to_next[second] else None

    def mask(self, shape: tuple[int, ...]) -> Mask:
        """The boxes of all dots, figures and labels, with room for a little drift."""
        mask = np.zeros(shape, np.uint8)
        for left, top, right, bottom in self._boxes.round().astype(int).tolist():
            cv2.rectangle(mask, (left - DOT, top - DOT), (right + DOT, bottom + DOT), (1,), cv2.FILLED)
        return mask.view(bool)

    def between(self, shape: tuple[int, ...]) -> Mask:
        """The open paper among the anchors. Captions lie outside it, and repainted figures on the anchors."""
        hull, field = cv2.convexHull(self.points.round().astype(np.int32)), np.zeros(shape, np.uint8)
        cv2.fillPoly(field, [hull], (1,))
        cv2.polylines(field, [hull], True, (1,), BESIDE)
        return np.greater(field, self.mask(shape))


def _without_barb(line: Array) -> Array:
    """A line that was traced round the tip of its arrowhead points where it did before."""
    if len(line) < 3 * _BARB:
        return line
    heading = last_end(line[:-_BARB]).heading
    ahead = line[-_BARB:] @ (heading.real, heading.imag)
    return line[: len(line) - _BARB + int(ahead.argmax()) + 1] if ahead.max() - ahead[-1] > _TURNS_BACK else line
