"""Read a folder of numbered pictures as the frames of a video."""

import re
from itertools import pairwise
from pathlib import Path

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import video_limits
from babygen_eval.tasks.io.files import frame_files
from babygen_eval.tasks.io.pictures import Picture, load_picture


def checked_frames(folder: Path, rate: int) -> list[Path]:
    """Raises `MediaError` unless the folder holds one series, which is within the limits at `rate` frames a second."""
    try:
        frames = frame_files(folder)
        video_limits.check_seconds(folder, len(frames) / rate)
        video_limits.check_bytes(folder, sum(frame.stat().st_size for frame in frames))
    except OSError as error:
        raise MediaError(f"{error.filename}: {error.strerror}") from error
    if not frames:
        raise MediaError(f"{folder}: a folder with no numbered pictures, such as 001.png")
    for one, other in pairwise(frames):
        if _series(one) != _series(other) or _numbers(one) == _numbers(other):
            raise MediaError(f"{folder}: {one.name} and {other.name} are not frames of one series; keep one series")
    return frames


def load_frame(path: Path) -> Picture:
    frame = load_picture(path)
    video_limits.check_frame_pixels(path.parent, frame.shape[0] * frame.shape[1])
    return frame


def _series(frame: Path) -> str:
    return re.split(r"\d", frame.stem.casefold())[0]


def _numbers(frame: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", frame.stem)]
