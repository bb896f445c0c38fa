"""Tell a pen's work from the shapes that a generator leaves when it repaints the print."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from babygen_eval.judges.select.assignment import Placement
from babygen_eval.judges.select.colours import HUE_FIRST, SAME_PRINT, Colour, is_red, is_vivid
from babygen_eval.judges.select.layout import Layout
from babygen_eval.judges.select.mark import CROWD, SIGNS, Mark, ink_besides
from babygen_eval.judges.strokes import values_at
from babygen_eval.judges.vision.colour import median_colour
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.geometry import Window, distance_to, window_around
from babygen_eval.judges.vision.ink import FAINT_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Mask, Picture
from babygen_eval.tasks.keys.geometry import outline

DRIFT = 7  # Pixels that repainted print may have moved.
_UNIFORM = 0.75  # Share of an area in one colour, when it is one printed shape or the paper round one.
_SAME_HUE = 0.95  # Cosine between two colours, seen from their ground. Red and orange on white reach 0.94.
_ADDED = 0.4  # Of a stroke's colour, that must be a net gain round it: 1 for a new stroke, 0 for a moved one.
_UNBROKEN = 0.7  # Share of a ring that shows. Shifted print lines up into shorter arcs.
_ALONE = 0.7  # Share of the new ink on the figures that one pen's marks make up, unless the figures were repainted.
_OUTSIDE = 0.2  # Share of a mark's ink that lies beyond its figure, where no detail of the figure could.
ON_PAPER = 0.15  # Share of a tint that is paper. A figure that comes back in another shade has less.
_FRAME = 0.75  # Share of the puzzle that its printed frame encloses.
_ONLY = 0.95  # The same as `_ALONE`, where nothing else on the figures has changed.
_SAMPLE = 200


class Underlay(NamedTuple):
    """(n, 3) samples of the print's colours."""

    under: Array  # The mark's ink,
    beside: Array  # and a few pixels from it.

    @classmethod
    def of(cls, mark: Mark) -> "Underlay":
        window, stroke = _surroundings(mark)
        band = cv2.findNonZero((grown(stroke, DRIFT - 1) & ~grown(stroke, DRIFT // 2)).view(np.uint8))
        beside = mark.ink if band is None else band.reshape(-1, 2) + np.array((window[1].start, window[0].start))
        return cls.at(mark.sheet, mark.ink, beside)

    @classmethod
    def at(cls, sheet: Sheet, under: Array, beside: Array) -> "Underlay":
        """From (n, 2) places."""
        samples = (places[:: len(places) // _SAMPLE + 1] for places in (under, beside))
        return cls(*(values_at(sheet.picture, places).astype(int) for places in samples))

    def is_followed(self) -> bool:
        """Whether the mark is a printed shape in another colour: it fills one, or ends where the figure ends."""
        under, beside = self
        own, ground = median_colour(under), median_colour(beside)
        fills = _share_like(under, own) > _UNIFORM and _share_like(beside, own) < 1 - _UNIFORM
        return fills or (_share_like(beside, ground) > _UNIFORM and _share_like(under, ground) < 0.5)

    def is_erased(self, mark: Mark) -> bool:
        """Whether the mark has the colour of the ground or of the paper."""
        paper = mark.sheet.picture[::32, ::32][mark.sheet.paper[::32, ::32]]
        grounds = np.vstack([median_colour(self.beside), paper])
        return bool((np.abs(grounds - mark.colour) < SAME_PRINT / 2).all(axis=1).any())

    def is_shaded(self, mark: Mark) -> bool:
        """Whether the mark is print in another shade of its own colour."""
        ground = median_colour(self.beside)
        printed, pen = (self.under - ground) @ HUE_FIRST, (mark.colour - ground) @ HUE_FIRST
        same_hue = printed @ pen > _SAME_HUE * np.linalg.norm(printed, axis=1) * np.linalg.norm(pen)
        return bool((same_hue & (np.abs(self.under - ground).max(axis=1) > SAME_PRINT)).mean() > _UNIFORM)


def is_repainting(mark: Mark, seen: Observation) -> bool:
    """Whether it is plainly print that was erased, given another shade, or moved."""
    if mark.form == "ring" and mark.sheet.canvas.frame.share_in(mark.box) > _FRAME and not mark.is_red:
        return True  # The page's own frame, which a fit to its middle leaves out of place.
    if mark.form == "tint" or is_new_colour_on_grey(mark):
        return False
    underlay = Underlay.of(mark)
    if underlay.is_erased(mark):
        return not is_red(mark.colour)
    return underlay.is_shaded(mark) or (not mark.is_foreign and _is_moved(mark, seen))


def is_new_colour_on_grey(mark: Mark) -> bool:
    """No repainting puts a new colour on white, grey or black."""
    if not mark.is_foreign:
        return False
    sample = values_at(mark.sheet.picture, mark.ink[:: len(mark.ink) // _SAMPLE + 1])
    return bool(np.count_nonzero(np.ptp(sample, axis=1) < SAME_PRINT / 2) > (1 - _UNIFORM) * len(sample))


def is_grown_figure(tint: Mark) -> bool:
    """Whether the puzzle has enough of its colour for it to be a figure that has come back larger."""
    shown = np.array(tint.colour)
    printed = cv2.inRange(tint.sheet.picture, shown - FAINT_CHANGE, shown + FAINT_CHANGE)
    return cv2.countNonZero(printed) >= ON_PAPER * tint.area


def surely_drawn(placements: list[Placement], layout: Layout, seen: Observation) -> list[Placement]:
    """The marks that cannot be details of a figure that was redrawn or recoloured.

    A clear new colour settles it, and so does a ring or red fill that leaves its figure. Any other mark must have a
    plain form, cut across the print, and stand out from what else has changed; or be just like one that does.
    """
    marks = [each for each in placements if each.mark.form in (*SIGNS, "arrow")]
    if not (suspects := {each for each in marks if not is_plainly_drawn(each)}):
        return marks
    figures = np.zeros(seen.ink.shape, bool)
    for target in layout.targets:
        figures[window_around(outline(target.figure))] = True
    details = seen.ink & figures

    @cache
    def share_of(red: bool) -> float:
        left = ink_besides(seen, (each.mark for each in marks if each.mark.is_red == red)) & figures
        return 1 - int(left.sum()) / max(int(details.sum()), 1)

    loose = [each.mark for each in marks if each.targets and each.mark.is_loose]

    def stands_out(mark: Mark) -> bool:
        plain = mark.drawn > _UNBROKEN if mark.form == "ring" else mark.form != "fill" or mark.is_circle
        if mark.form == "fill" and mark.is_circle and len(mark.ink) > _ONLY * np.count_nonzero(details):
            return True  # A disc may happen to fit a round figure; repainting would not change that one alone.
        if not (plain or mark.is_foreign) or follows_print(mark):
            return False
        alone = mark.is_loose or len(mark.ink) > _ALONE * cv2.countNonZero(
            details.view(np.uint8)[window_around(mark.outline, DRIFT)]
        )
        if mark.is_loose and sum(map(mark.is_like, loose)) >= CROWD:
            return True  # Their numbers may be much of the ink.
        return mark.is_foreign or (alone and ((mark.is_red and mark.form == "ring") or share_of(mark.is_red) > _ALONE))

    suspects = {each for each in suspects if not stands_out(each.mark)}
    models = [each.mark for each in marks if each.targets and each not in suspects]
    return [
        each
        for each in marks
        if each not in suspects
        or (len(models) > 1 and any(each.mark.is_like(model) and each.mark.shares_pen(model) for model in models))
    ]


def follows_print(mark: Mark) -> bool:
    return Underlay.of(mark).is_followed()


def is_plainly_drawn(placement: Placement) -> bool:
    mark, figures = placement.mark, [target.parts[0] for target in placement.targets]
    if mark.form == "tint" or (mark.is_foreign and (mark.is_red or is_vivid(mark.colour))):
        return True
    if mark.form in ("fill", "tick") and _is_in_an_empty_box(placement):
        return True
    ring = mark.form == "ring" and (mark.is_foreign or is_red(mark.colour) or mark.drawn > _UNBROKEN)
    if not (ring or (mark.form == "fill" and mark.is_red and placement.encloses)):
        return False
    sample = mark.ink[:: len(mark.ink) // 24 + 1].tolist()
    return all(sum(distance_to(figure, each) > 0 for each in sample) > _OUTSIDE * len(sample) for figure in figures)


def _is_in_an_empty_box(placement: Placement) -> bool:
    """A tick box holds no print that could have been redrawn."""
    mark, boxes = placement.mark, [part for target in placement.targets for part in target.parts[1:]]
    if not any(distance_to(box, mark.centre) < 0 for box in boxes):
        return False
    return bool(values_at(mark.sheet.paper, mark.ink).mean() > _ONLY)


def _is_moved(mark: Mark, seen: Observation) -> bool:
    """Whether the colour that the mark's pixels gained was lost just beside them."""
    window, stroke = _surroundings(mark)
    band = grown(stroke, DRIFT) & seen.visible[window]
    around, own = (_gain(mark.colour, seen.puzzle[window], seen.aligned[window], where) for where in (band, stroke))
    return around < _ADDED * own > 0


def _surroundings(mark: Mark) -> tuple[Window, Array]:
    """A window round the mark, and its ink in that window."""
    rows, columns = window = window_around(mark.ink, DRIFT)
    stroke = np.zeros(mark.sheet.picture[window].shape[:2], bool)
    stroke[mark.ink[:, 1] - rows.start, mark.ink[:, 0] - columns.start] = True
    return window, stroke


def _share_like(colours: Array, colour: Array) -> float:
    return float((np.abs(colours - colour).max(axis=1) < SAME_PRINT).mean())


def _gain(colour: Colour, before: Picture, after: Picture, where: Mask) -> float:
    """How much nearer to the colour these pixels have come, summed over the channels, which blur leaves unchanged."""
    scalar, mask = np.array((*colour, 0), float), where.view(np.uint8)
    was, now = (cv2.norm(cv2.absdiff(picture, scalar), cv2.NORM_L1, mask) for picture in (before, after))
    return was - now
