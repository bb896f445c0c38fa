"""Ways to guess a multiple-choice answer without reading the question."""

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Picture, resize
from babygen_eval.tasks.keys import SelectKey
from babygen_eval.tasks.keys.geometry import bounds

_THUMBNAIL = 32  # Pixels a side, at which options are compared.
_NOT_PAPER = 40  # Colour levels.


def guesses(picture: Picture, key: SelectKey) -> dict[str, float]:
    """For each way of guessing, the chance that its first choice is a right option; `chance` is a blind pick's."""
    options = [option for option in key.all_options() if option.role != "neutral"]
    right = np.array([option.role == "right" for option in options])
    boxes = np.array([bounds(option.figure) for option in options]).round().astype(int).clip(0)
    crops = [picture[top:bottom, left:right_] for left, top, right_, bottom in boxes]
    paper = np.median(picture[::8, ::8].reshape(-1, 3), axis=0)
    small = np.array([resize(crop, _THUMBNAIL, _THUMBNAIL).ravel() for crop in crops], np.float32)
    unlikeness = np.array([np.abs(small - each).mean() for each in small])
    place = np.arange(len(options))
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    ranks: dict[tuple[str, str], Array] = {
        ("first", "last"): place,
        ("most central", "outermost"): np.linalg.norm(centres - centres.mean(axis=0), axis=1),
        ("smallest", "largest"): np.prod(boxes[:, 2:] - boxes[:, :2], axis=1),
        ("least ink", "most ink"): np.array([(np.abs(crop - paper).max(axis=2) > _NOT_PAPER).sum() for crop in crops]),
        ("fewest edges", "most edges"): np.array([np.count_nonzero(cv2.Canny(crop, 60, 120)) for crop in crops]),
        ("most like the others", "least like the others"): unlikeness,
    }
    found = {"chance": float(right.mean())}
    for (lowest, highest), rank in ranks.items():
        found[lowest], found[highest] = (float(right[rank == end].mean()) for end in (rank.min(), rank.max()))
    return found
