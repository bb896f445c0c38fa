"""The overlay of a stored row, from its output file and its evidence."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from babygen_eval.judges.evidence import Evidence
from babygen_eval.report.overlay import COLOURS, ZOOM, draw_overlay
from babygen_eval.runtime.workers import map_in_processes
from babygen_eval.store.outputs import judged_picture, unchanged_output, video_evidence
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture, encode_picture, resize
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at

_CELL = 176  # Longer side of a film strip's frames.
_Suffix = Literal[".png", ".jpg"]


def film_strip(row: Row, path: Path | None) -> Picture:
    """Frames from the whole of a video, side by side, with their times; the judged one is framed."""
    video = video_evidence(row)
    if video is None:
        raise MediaError("the output is not a video")
    cells, numbers = [], [round(time * FRAME_RATE) for time in video.strip]
    for number, frame in frames_at(unchanged_output(row, path), numbers, _CELL):
        judged = number == round(video.time * FRAME_RATE)
        ground, pen = (COLOURS["read"], (255, 255, 255)) if judged else ((225, 228, 234), (30, 30, 30))
        cell = cv2.copyMakeBorder(frame, 3, 22, 3, 3, cv2.BORDER_CONSTANT, value=ground)
        caption = f"{number / FRAME_RATE:.1f} s" + (" judged" if judged else "")
        cells.append(cv2.putText(cell, caption, (4, cell.shape[0] - 6), cv2.FONT_HERSHEY_SIMPLEX, 0.5, pen, 1))
    return np.hstack(cells)


def row_overlay(row: Row, path: Path | None, zoom: float = ZOOM) -> Picture:
    picture = judged_picture(row, path)
    return draw_overlay(Evidence.model_validate(row.evidence), picture, zoom) if row.evidence else picture


def draw_overlays(
    results: Results, rows: Sequence[LocatedRow], suffix: _Suffix, workers: int, zoom: float = ZOOM
) -> Iterator[tuple[LocatedRow, bytes | str | None]]:
    """Each row, in any order, with its encoded overlay or why there is none; None if drawing it killed a worker."""
    jobs = [(each, results.output_path(*each)) for each in rows]
    for (each, _), picture in map_in_processes(partial(_encode_overlay, suffix, zoom), jobs, workers):
        yield each, picture


def _encode_overlay(suffix: _Suffix, zoom: float, job: tuple[LocatedRow, Path | None]) -> bytes | str:
    """A video's overlay stands above its film strip."""
    (_, _, row), path = job
    try:
        overlay = row_overlay(row, path, zoom)
        if video_evidence(row):
            strip, width = film_strip(row, path), overlay.shape[1]
            overlay = np.vstack([overlay, resize(strip, width, width * len(strip) // strip.shape[1])])
        return encode_picture(overlay, suffix, quality=72)
    except MediaError as error:
        return str(error)
