"""Is a measured mark a pen's work, and is the print that it marks still there?"""

import numpy as np

from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.colours import may_be_a_shade
from babygen_eval.judges.select.layout import Layout, Target
from babygen_eval.judges.select.recognition import Shape
from babygen_eval.judges.select.repainting import DRIFT, Underlay, is_grown_figure, is_plainly_drawn
from babygen_eval.judges.strokes import values_at
from babygen_eval.judges.vision.ink import FAINT_CHANGE
from babygen_eval.tasks.io.pictures import Array

_BESIDE = 5  # Pixels from a stroke's edge, where its ground is sampled.
_ACROSS_RIM = (-2, 3)  # Pixels: just within a tint's edge, and just beyond it.
_FREE_RIM = 0.7  # Share of a tint's edge that is no edge of the print.
_NEAR_PRINT = 0.6  # Share of a mark that has print of its own colour nearby, from which it may be that print, moved.
_MOST_FADED = 0.12  # Share of an option's edges. The reader takes an option for gone at 0.15 and some pixels more.
_MOST_COVERED = 0.8  # Share of them under opaque ink, which could also hide that the option is gone.
_MOST_CHANGED = 0.25  # Share of all the options. The reader doubts an answer when half its rivals are gone.


def is_surely_drawn(shape: Shape, placement: Placement, layout: Layout) -> bool:
    """Whether it cannot be print that was erased, recoloured or moved."""
    mark, is_plain = shape.mark, is_plainly_drawn(placement)
    if mark.form == "tint":
        within, beyond = values_at(mark.sheet.picture, _beside(shape, _ACROSS_RIM)).astype(int)
        return bool((abs(within - beyond).max(axis=1) < FAINT_CHANGE).mean() > _FREE_RIM) and not is_grown_figure(mark)
    if is_plain and mark.is_foreign and not may_be_a_shade(mark.colour, shape.beneath):
        return True
    underlay = Underlay.at(mark.sheet, mark.ink, _beside(shape, (_BESIDE,))[0])
    if underlay.is_erased(mark) or underlay.is_shaded(mark) or (not is_plain and underlay.is_followed()):
        return False
    if mark.is_foreign or (is_plain and layout.sticks):  # A red ring on a match runs round its red head.
        return True
    return (mark.form != "fill" or mark.is_circle) and not _runs_beside_its_colour(
        shape, placement.targets if is_plain else ()
    )


def is_print_kept(edges: Array, choices: list[Placement], layout: Layout) -> bool:
    """Whether the marked options, and most of the others, still have their edges. Erased thin lines leave no ink."""
    counts = dict(zip(layout.targets, edges.tolist(), strict=False))  # The batch may have longer lists of options.
    changed = {target for target, ((kept, faded), _) in counts.items() if faded > _MOST_FADED * (kept + faded)}
    for choice in choices:
        clear, (kept, faded) = counts[target := choice.targets[0]]
        if choice.mark.form == "tint":
            is_hidden = faded > _MOST_FADED * (kept + faded)
        else:
            is_hidden = kept + faded > _MOST_COVERED * (sum(clear) + kept + faded)
        if is_hidden or target in changed:
            return False
    return len(changed) <= _MOST_CHANGED * len(counts)


def _beside(shape: Shape, distances: tuple[int, ...]) -> Array:
    """(distances, n, 2) places beyond the shape's outer edge, followed for a stroke by those within its inner edge."""
    outer = np.concatenate([piece.outer for piece in shape.pieces])
    outward = outer - shape.mark.centre
    steps = np.multiply.outer(distances, outward / np.maximum(np.hypot(*outward.T), 1)[:, None])
    if shape.mark.form not in ("ring", "tick"):
        return np.asarray(outer + steps)
    return np.concatenate((outer + steps, np.concatenate([piece.inner for piece in shape.pieces]) - steps), axis=1)


def _runs_beside_its_colour(shape: Shape, probed: tuple[Target, ...]) -> bool:
    """Leaving out the print of the `probed` figures, whose edges would have faded if it had moved."""
    mark = shape.mark
    near = values_at(mark.sheet.picture, places := _beside(shape, tuple(range(1, DRIFT + 1, 2))))
    like = (abs(near - np.array(mark.colour)) < np.abs(np.subtract(shape.beneath, mark.colour)).max() / 2).all(axis=2)
    for box in (target.figure.grown(2) for target in probed):
        like &= ((places < box[:2]) | (places > box[2:])).any(axis=2)
    return bool(like.reshape(-1, sum(piece.directions for piece in shape.pieces)).any(axis=0).mean() > _NEAR_PRINT)
