"""Tell a video from a picture, stream its frames at a fixed rate with one in memory at a time, and write one.

A video is a clip, an animated picture, or a folder of frames.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import cv2
from PIL import Image

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import animations, video_limits
from babygen_eval.tasks.io.clips import DEMUXERS, Clip, cut_off
from babygen_eval.tasks.io.frame_folders import checked_frames, load_frame
from babygen_eval.tasks.io.pictures import FORMATS, Picture, fit, reading_picture, resize

FRAME_RATE = 12  # Frame n shows the video at n / 12 seconds, whatever its own rate. A folder's pictures are one each.
_MOST_UNDECODED = 0.5  # Seconds at a clip's end. Any more, and its last packets hold something other than pictures.

_PICTURE_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"mif1")  # Pictures in MP4's container.
_FIRST_QUICKTIME_BOXES = (b"moov", b"mdat", b"wide", b"free")  # Of old files, which state no brand.
_BROWSER_SUFFIXES = (".mp4", ".mov", ".webm")
_BROWSER_CODECS = ("h264", "vp8", "vp9", "av1")


def video_suffix(file: IO[bytes]) -> str | None:
    """The usual extension of the video that a file holds, by its content. None for anything else, even a still GIF."""
    head = file.read(12)
    box, brand = head[4:8], head[8:12]
    if box in _FIRST_QUICKTIME_BOXES or (box, brand) == (b"ftyp", b"qt  "):
        return ".mov"
    if box == b"ftyp" and brand not in _PICTURE_BRANDS:
        return ".mp4"
    if head.startswith(b"\x1aE\xdf\xa3"):
        return ".webm"
    if (head[:4], brand) == (b"RIFF", b"AVI "):
        return ".avi"
    return animations.animation_suffix(file)


def is_video(path: Path) -> bool:
    return path.is_dir() or _suffix_of(path) is not None


def plays_in_browsers(path: Path) -> bool:
    """Whether a browser can show the video as it is, with the times that its frames have here."""
    if (clip := _clip(path)) is None or clip.suffix not in _BROWSER_SUFFIXES:
        return False
    track = clip.survey()
    return track.codec in _BROWSER_CODECS and track.first < 0.5 / FRAME_RATE


def thumbnails(path: Path, side: int) -> Iterator[Picture]:
    """Every frame, squeezed into a small square. Raises `MediaError` if the video is damaged or past a limit."""
    squeeze = partial(cv2.resize, dsize=(side, side), interpolation=cv2.INTER_AREA)
    return _whole(path, f"scale={side}:{side}:flags=area", squeeze)


def all_frames(path: Path, long_side: int | None = None) -> Iterator[Picture]:
    """Every frame. Raises `MediaError` if the video is damaged or past a limit."""
    return _whole(path, _fitting_filter(long_side), _fitter(long_side))


def frames_at(path: Path, numbers: Iterable[int], long_side: int | None = None) -> Iterator[tuple[int, Picture]]:
    """The numbered frames, in the order of time."""
    if not (wanted := sorted(set(numbers))):
        return
    if clip := _clip(path):
        chosen = "select=" + "+".join(f"eq(n\\,{number})" for number in wanted)
        frames = clip.decode(FRAME_RATE, f"{chosen},{_fitting_filter(long_side)}", len(wanted))
    else:
        frames = islice(_stills(path, _fitter(long_side), set(wanted).__contains__), len(wanted))
    for number in wanted:
        if (frame := next(frames, None)) is None:
            raise cut_off(path)
        yield number, frame


def encode_video(frames: Iterable[Picture], frames_per_second: float) -> bytes:
    """An H.264 MP4 file. An odd width or height grows by one pixel."""
    import imageio.v3 as imageio

    return imageio.imwrite(
        "<bytes>",
        cast(list[Any], frames),  # It only iterates, so a long video is never held whole.
        plugin="FFMPEG",
        extension=".mp4",
        is_batch=True,
        fps=frames_per_second,
        quality=9,
        macro_block_size=2,
        ffmpeg_log_level="error",
    )


def _whole(path: Path, filters: str, shape: Callable[[Picture], Picture]) -> Iterator[Picture]:
    """FFmpeg's `filters` shape a clip's frames, and `shape` does the same for any other video's."""
    if (clip := _clip(path)) is None:
        yield from _stills(path, shape, lambda _: True)
        return
    track, count = clip.survey(), 0
    for frame in clip.decode(FRAME_RATE, filters, (video_limits.MAX_VIDEO_SECONDS + 1) * FRAME_RATE):
        count += 1
        yield frame
    video_limits.check_seconds(path, (count - 1) / FRAME_RATE)
    if not count or count / FRAME_RATE < track.last - track.first - _MOST_UNDECODED:
        raise MediaError(f"{path}: damaged video, of which only {count / FRAME_RATE:.1f} seconds can be decoded")


def _stills(path: Path, shape: Callable[[Picture], Picture], is_wanted: Callable[[int], bool]) -> Iterator[Picture]:
    """The wanted frames of a folder or an animation."""
    if path.is_dir():
        files = enumerate(checked_frames(path, FRAME_RATE))
        yield from (shape(load_frame(file)) for number, file in files if is_wanted(number))
        return
    video_limits.check_bytes(path, path.stat().st_size)
    with path.open("rb") as file:
        animations.check_limits(file, str(path))
        with reading_picture(str(path), "video"):
            image = Image.open(file, formats=FORMATS)
        for ticks in animations.timed_frames(image, FRAME_RATE, str(path)):
            if count := sum(map(is_wanted, ticks)):
                yield from [shape(animations.current_frame(image, str(path)))] * count


def _fitting_filter(long_side: int | None) -> str:
    return f"scale={long_side}:{long_side}:force_original_aspect_ratio=decrease:flags=area" if long_side else "null"


def _fitter(long_side: int | None) -> Callable[[Picture], Picture]:
    """Gives every frame the size that fits the first, since a folder's may differ."""
    size: tuple[int, int] | None = None

    def fitted(frame: Picture) -> Picture:
        nonlocal size
        if long_side is None:
            return frame
        size = size or fit(frame, long_side).shape[1::-1]
        return resize(frame, *size)

    return fitted


def _clip(path: Path) -> Clip | None:
    """None for a video that FFmpeg is not to read."""
    if path.is_dir():
        return None
    if (suffix := _suffix_of(path)) is None:
        raise MediaError(f"{path}: not a video in a known format")
    return Clip(path, suffix) if suffix in DEMUXERS else None


def _suffix_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return video_suffix(file)
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}") from error
