"""The overlay of a stored row, from its output file and its evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.report.overlay import COLOURS, ZOOM, draw_overlay
from babygen_eval.store.outputs import judged_picture, unchanged_output, video_evidence
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture, encode_picture, resize
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at

_CELL = 176  # Longer side of a film strip's frames.


def film_strip(row: Row, path: Path | None) -> Picture:
    """Frames from the whole of a video, side by side, with their times; the judged one is framed."""
    video = video_evidence(row)
    if video is None:
        raise MediaError("the output is not a video")
    cells = []
    for number, frame in frames_at(
        unchanged_output(row, path), (round(time * FRAME_RATE) for time in video.strip), _CELL
    ):
        judged = number == round(video.time * FRAME_RATE)
        ground, pen = (COLOURS["read"], (255, 255, 255)) if judged else ((225, 228, 234), (30, 30, 30))
        cell = cv2.copyMakeBorder(frame, 3, 22, 3, 3, cv2.BORDER_CONSTANT, value=ground)
        caption = f"{number / FRAME_RATE:.1f} s" + (" judged" if judged else "")
        cells.append(cv2.putText(cell, caption, (4, cell.shape[0] - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.5, pen, 1))
    return np.hstack(cells)


def row_overlay(row: Row, path: Path | None, zoom: float = ZOOM) -> Picture:
    picture = judged_picture(row, path)
    return draw_overlay(Evidence.model_validate(row.evidence), picture, zoom) if row.evidence else picture


@dataclass(frozen=True)
class OverlayOrder:
    """An overlay to be drawn in a worker."""

    model: str
    round: str
    row: Row
    path: Path | None
    suffix: Literal[".png", ".jpg"]
    zoom: float = ZOOM


def fill_order(order: OverlayOrder) -> bytes | str:
    """The encoded overlay, above its film strip if it has one, or why there is none."""
    try:
        overlay = row_overlay(order.row, order.path, order.zoom)
        if video_evidence(order.row):
            strip = film_strip(order.row, order.path)
            overlay = np.vstack(
                [overlay, resize(strip, overlay.shape[1], overlay.shape[1] * len(strip) // strip.shape[1])]
            )
        return encode_picture(overlay, order.suffix, quality=72)
    except MediaError as error:
        return str(error)
