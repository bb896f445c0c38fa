"""How like the puzzle an aligned output is, apart from what has been drawn on it."""

from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_FAINTEST_EDGE = 20  # Grey levels; fainter print may vanish in any repainting.
_SAMPLES = 2500
_FRAME = 8  # Pixels, at half size. Print this near the edge is decoration, which a generator may crop or leave out.
_LEAST_INNER = 0.2  # With a smaller share of the print further in, the border is the puzzle.
_NEAR = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Likeness:
    agreement: float  # Correlation of the colours on the print that can be seen, -1..1.
    clear: float  # Share of the print that can be seen: neither drawn over nor cropped.


@dataclass(frozen=True)
class PrintSample:
    """Colours on and beside the puzzle's edges, at half size, where blur and a pixel's shift matter little."""

    rows: Array
    columns: Array
    colours: Array

    @classmethod
    def take(cls, picture: Picture, canvas: Canvas) -> "PrintSample":
        half = _half(picture)
        edges = cv2.morphologyEx(cv2.cvtColor(half, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, _NEAR)
        rim = canvas.margin // 2 + 2
        edges = edges[rim:-rim, rim:-rim]
        rows, columns = np.nonzero(edges > min(_FAINTEST_EDGE, edges.max() / 2))
        inner = (
            (np.minimum(rows, columns) >= _FRAME) & (rows < len(edges) - _FRAME) & (columns < edges.shape[1] - _FRAME)
        )
        if np.count_nonzero(inner) > _LEAST_INNER * len(inner):
            rows, columns = rows[inner], columns[inner]
        step = len(rows) // _SAMPLES + 1
        rows, columns = rows[::step] + rim, columns[::step] + rim
        return cls(rows, columns, half[rows, columns].astype(np.float32))

    def share_in(self, mask: Mask) -> float:
        """How much of the print lies in a mask of the canvas."""
        return float(mask[2 * self.rows, 2 * self.columns].mean()) if len(self.rows) else 1.0

    def untouched(self, aligned: Picture, within: float) -> float:
        """Share of the print that has kept its colours, to `within` so many levels."""
        difference = np.abs(_half(aligned)[self.rows, self.columns] - self.colours)
        return float(np.mean(difference.max(axis=1) < within)) if len(self.rows) else 0.0

    def compare(self, aligned: Picture, visible: Mask, covered: Mask) -> Likeness:
        under = cv2.dilate(covered.view(np.uint8), _NEAR, iterations=2)[2 * self.rows, 2 * self.columns]
        clear = visible[2 * self.rows, 2 * self.columns] & (under == 0)
        if np.count_nonzero(clear) < 2:
            return Likeness(0.0, 0.0)
        printed = self.colours[clear]
        seen = _half(aligned)[self.rows[clear], self.columns[clear]].astype(np.float32)
        printed, seen = (printed - printed.mean(axis=0)).ravel(), (seen - seen.mean(axis=0)).ravel()
        agreement = float(printed @ seen) / (float(printed @ printed) * float(seen @ seen) + 1) ** 0.5
        return Likeness(agreement, float(clear.mean()))


def _half(picture: Picture) -> Picture:
    return cv2.resize(
        picture[: picture.shape[0] // 2 * 2, : picture.shape[1] // 2 * 2],
        None,
        fx=0.5,
        fy=0.5,
        interpolation=cv2.INTER_AREA,
    )
