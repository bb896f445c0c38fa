"""Notice a generator that draws thin print darker or sharper than the puzzle has it, which would pass for ink."""

from dataclasses import dataclass

import cv2
import numpy as np

from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.tasks.io.pictures import Array, Picture

_RIDGE = 10  # Grey levels by which thin print is darker than its surroundings.
_ROOM = 40  # Darker print than this has no room to deepen.
_DEEPER = 20  # Colour levels beyond the print's own; compression stays below this.
_SAMPLES = 600
_FEWEST = 30
_NEAR = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Ridges:
    """The darkest points of thin lines and of edges, which sharpening deepens first."""

    places: Array  # (9, n) flat indices into the canvas: each point and its neighbours.

    @classmethod
    def take(cls, picture: Picture, canvas: Canvas) -> "Ridges":
        grey = cv2.cvtColor(picture[canvas.inside], cv2.COLOR_RGB2GRAY)
        darkest = cv2.erode(grey, _NEAR)
        sunk = cv2.subtract(cv2.blur(grey, (7, 7)), grey) > _RIDGE
        found = np.flatnonzero(sunk & (darkest > _ROOM) & (grey - darkest < _RIDGE))
        rows, columns = np.divmod(found[:: len(found) // _SAMPLES + 1], grey.shape[1])
        width = canvas.shape[1]
        steps = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).reshape(-1, 1)
        return cls((rows + canvas.margin) * width + columns + canvas.margin + steps)

    def deepened(self, change: Array) -> float:
        """The share of them that the output has taken beyond the print's colours."""
        if self.places.shape[1] < _FEWEST:
            return 0.0
        return float(np.mean(change.take(self.places).max(axis=0) > _DEEPER))
