"""The pairs of pictures whose distance is measured, made from stored evidence without aligning or judging again."""

import cv2
import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.region.patterns import piece_crops as painted_areas
from babygen_eval.judges.select.piece import piece_crops as painted_hole
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Mask, Picture, resize
from babygen_eval.tasks.keys import Key, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Shape, outline

Pair = tuple[Picture, Picture]

_PAGE_SIDE = 256  # The size at which LPIPS is usually reported, and at which resampling itself hardly shows.
_MIN_SIDE = 64  # LPIPS was calibrated on patches of this size, and its deepest layers need half of it.
_PIECE_SIDE = 128
_FIGURE_BAND = 9  # Canvas pixels: a figure is a simplified outline, which runs near its ink rather than on it.
_MIN_PEN_SHARE = 0.1  # Share of the ink along the figures. A colour with less is redrawn print that a mark crosses.
_HALO = np.ones((7, 7), np.uint8)  # A stroke's soft edge and its compression ripples are part of the mark.


def rebuild_observation(sheet: Sheet, output: Picture, evidence: Evidence) -> Observation | None:
    """None if the output could not be laid on the puzzle."""
    if evidence.transform is None or evidence.canvas != sheet.canvas:
        return None
    xs, ys = evidence.transform.grid(sheet.canvas)
    visible = (xs > -1) & (xs < output.shape[1]) & (ys > -1) & (ys < output.shape[0])
    aligned = sheet.swatches.correct(evidence.transform.resample(output, sheet.canvas), visible)
    ink = evidence.ink_mask()
    change = cv2.absdiff(aligned, sheet.picture).max(axis=2).clip(STRONG_CHANGE + 1) * ink  # Only ranks the pens.
    return Observation(sheet, output, evidence.transform, evidence.fit, None, aligned, visible, change, ink)


def page_pair(key: Key, seen: Observation, evidence: Evidence) -> Pair:
    """The output, with its tint and with the print put back under its marks; and the puzzle."""
    marks = _strokes(seen, evidence)
    for shape in _places_to_fill(key):
        marks |= seen.canvas.fill(shape)
    marks = cv2.dilate(marks.view(np.uint8), _HALO).view(bool)
    unmarked = np.where(marks[..., None], seen.puzzle, seen.transform.resample(seen.output, seen.canvas))
    width, height = (max(round(side * _PAGE_SIDE / seen.canvas.side), _MIN_SIDE) for side in seen.canvas.inner)
    return resize(unmarked[seen.canvas.inside], width, height), resize(seen.puzzle[seen.canvas.inside], width, height)


def piece_pairs(key: Key, seen: Observation) -> list[Pair]:
    """Each piece that was painted in, and the right piece."""
    if isinstance(key, RegionKey):
        painted = tuple(area for area in key.areas if (seen.ink & seen.canvas.fill(area.shape)).any())
        return painted_areas(key.model_copy(update={"areas": painted}), seen, _PIECE_SIDE)
    if isinstance(key, SelectKey) and (crops := painted_hole(key, seen)):
        return [(resize(crops[0], _PIECE_SIDE, _PIECE_SIDE), resize(crops[1], _PIECE_SIDE, _PIECE_SIDE))]
    return []


def _strokes(seen: Observation, evidence: Evidence) -> Mask:
    """What the judge read as the answer. Not all the ink: that includes erased and redrawn print, which must count."""
    band = np.zeros(seen.canvas.shape, np.uint8)
    for figure in evidence.figures:
        if figure.layer != "expected" and figure.points:
            points = outline(figure.points).round().astype(np.int32)
            cv2.polylines(band, [points], figure.form != "line", (1,), _FIGURE_BAND)
    read, marks = band.view(bool) & seen.ink, np.zeros(band.shape, bool)
    for pen in seen.pens:
        if np.count_nonzero(pen.mask & read) > _MIN_PEN_SHARE * np.count_nonzero(read):
            _, strokes = cv2.connectedComponents(pen.mask.view(np.uint8))
            marks |= np.isin(strokes, np.unique(strokes[pen.mask & read]))
    return marks


def _places_to_fill(key: Key) -> list[Shape]:
    """Where the task asks for the print to be covered or rubbed out."""
    match key:
        case TextKey():
            return [blank.box for blank in key.blanks]
        case RegionKey():
            return [area.shape for area in key.areas if area.colour or area.pattern]
        case SelectKey() if key.hole:
            return [key.hole]
    return []
