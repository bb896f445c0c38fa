"""Draw stored evidence on an output. Nothing is measured again here.

Colour is never the only signal: what was read is solid, what was expected is dashed, and a fault carries a cross.
"""

from typing import Literal

import cv2
import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.judgement import Figure, Layer
from babygen_eval.tasks.io.pictures import Array, Picture, fit
from babygen_eval.tasks.keys.geometry import outline

OverlayLayer = Literal["ink"] | Layer
LAYERS: tuple[OverlayLayer, ...] = ("ink", "expected", "read", "fault")  # Bottom to top.
COLOURS = {"ink": (255, 214, 0), "read": (0, 92, 230), "expected": (0, 150, 70), "fault": (205, 0, 160)}
ZOOM = 1.5

_DASH = 7
_FONT, _FONT_SIZE = cv2.FONT_HERSHEY_SIMPLEX, 0.55
_MOST_LABELS = 14  # In one layer; more would hide the picture.


def draw_overlay(evidence: Evidence, output: Picture, zoom: float = ZOOM) -> Picture:
    """The aligned output with every layer on it."""
    page = base_picture(evidence, output, zoom).copy()
    for layer in LAYERS:
        drawn = layer_picture(evidence, layer, zoom)
        if drawn.shape[:2] == page.shape[:2]:
            places = np.flatnonzero(drawn[..., 3])
            pixels, flat = drawn.reshape(-1, 4)[places].astype(np.float32), page.reshape(-1, 3)
            flat[places] = flat[places] + (pixels[:, :3] - flat[places]) * pixels[:, 3:] / 255
    return page


def base_picture(evidence: Evidence, output: Picture, zoom: float = ZOOM) -> Picture:
    """The output as it lies on the puzzle, or as it is if it could not be aligned."""
    if evidence.transform is None:
        return fit(output, round(max(evidence.canvas.shape) * zoom))
    return evidence.transform.resample(output, evidence.canvas, zoom=zoom)


def layer_picture(evidence: Evidence, layer: OverlayLayer, zoom: float = ZOOM) -> Array:
    """One layer as RGBA, the size of an aligned `base_picture`."""
    height, width = (round(side * zoom) for side in evidence.canvas.shape)
    page = np.zeros((height, width, 4), np.uint8)
    if layer == "ink":
        # A halo, so that the ink itself keeps its colour.
        ink = cv2.resize(evidence.ink_mask().view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST)
        page[cv2.dilate(ink, np.ones((5, 5), np.uint8)) > ink] = (*COLOURS["ink"], 215)
        return page
    figures = [figure for figure in evidence.figures if figure.layer == layer]
    for colour, extra in (((255, 255, 255, 200), 2), ((*COLOURS[layer], 255), 0)):
        for figure in figures:
            cv2.polylines(
                page, _strokes(figure, zoom), False, colour, (3 if layer == "fault" else 2) + extra, cv2.LINE_AA
            )
    labelled = [figure for figure in figures if figure.text and figure.points]
    for figure in labelled if len(labelled) <= _MOST_LABELS else []:
        _label(page, figure, zoom)
    return page


def _strokes(figure: Figure, zoom: float) -> list[Array]:
    if not figure.points:
        return []
    points = outline(figure.points) * zoom
    strokes = []
    if figure.layer == "fault":
        corner = points[len(points) // 2] if figure.form == "line" else points[0]
        strokes += [corner + np.array(arm) for arm in ([(-7, -7), (7, 7)], [(-7, 7), (7, -7)])]
    if figure.form == "spot":
        turns = np.linspace(0, 2 * np.pi, 25)
        points = points[0] + 14 * np.column_stack([np.cos(turns), np.sin(turns)])
    elif figure.form == "area":
        points = np.vstack([points, points[:1]])
    strokes += _dashes(points) if figure.layer == "expected" else [points]
    return [stroke.round().astype(np.int32) for stroke in strokes]


def _dashes(points: Array) -> list[Array]:
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
    stops = np.arange(0, along[-1], 2 * _DASH)[:, None] + np.array([0, _DASH / 2, _DASH])
    return list(np.stack([np.interp(stops, along, points[:, axis]) for axis in (0, 1)], axis=-1))


def _label(page: Array, figure: Figure, zoom: float) -> None:
    """What was read goes above its figure, what was expected below, and a fault beside it."""
    points = outline(figure.points) * zoom
    if figure.form == "line":
        points = points[len(points) // 2][None]
    clear = 4 if figure.form == "area" else 17
    (left, top), (right, bottom) = points.min(axis=0) - clear, points.max(axis=0) + clear
    (width, height), _ = cv2.getTextSize(figure.text, _FONT, _FONT_SIZE, 1)
    middle = (left + right - width) / 2
    x, y = {
        "read": (middle, top - 4),
        "expected": (middle, bottom + height + 2),
        "fault": (right + 3, (top + bottom + height) / 2),
    }[figure.layer]
    x, y = round(np.clip(x, 3, page.shape[1] - width - 3)), round(np.clip(y, height + 2, page.shape[0] - 5))
    cv2.rectangle(page, (x - 3, y - height - 1), (x + width + 2, y + 4), (*COLOURS[figure.layer], 255), -1)
    cv2.putText(page, figure.text, (x, y), _FONT, _FONT_SIZE, (255, 255, 255, 255), 1, cv2.LINE_AA)
