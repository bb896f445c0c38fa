"""Tell a video from a picture, stream its frames at a fixed rate with one in memory at a time, and write one."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from PIL import Image

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture

FRAME_RATE = 12  # Frame n shows the video at n / 12 seconds, whatever its own rate.
MAX_VIDEO_SECONDS = 300
MAX_VIDEO_BYTES = 2**31
MAX_FRAME_PIXELS = 4096 * 4096
_LEAST_DECODED = 0.5  # Share of the stated length.

_PICTURE_BRANDS = (b"avif", b"avis", b"heic", b"heix", b"mif1")  # Pictures in MP4's container.
_FIRST_QUICKTIME_BOXES = (b"moov", b"mdat", b"wide", b"free")  # Of old files, which state no brand.
_DEMUXERS = {".mp4": "mov", ".mov": "mov", ".webm": "matroska", ".gif": "gif"}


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
    return ".gif" if head.startswith(b"GIF8") and _is_animated(file) else None


def is_video(path: Path) -> bool:
    return _suffix_of(path) is not None


def thumbnails(path: Path, side: int) -> Iterator[Picture]:
    """Every frame, squeezed into a small square. Raises `MediaError` if the video is damaged or too long."""
    return _decode(path, f"scale={side}:{side}:flags=area", None)


def frames_at(path: Path, numbers: Iterable[int], long_side: int | None = None) -> Iterator[tuple[int, Picture]]:
    """The numbered frames, in the order of time."""
    wanted = sorted(set(numbers))
    chosen = "select=" + "+".join(f"eq(n\\,{number})" for number in wanted)
    scale = f",scale={long_side}:{long_side}:force_original_aspect_ratio=decrease:flags=area" if long_side else ""
    if wanted:
        yield from zip(wanted, _decode(path, chosen + scale, len(wanted)), strict=False)


def encode_video(frames: list[Picture], frames_per_second: float) -> bytes:
    """An H.264 MP4 file. An odd width or height grows by one pixel."""
    import imageio.v3 as imageio

    return imageio.imwrite(
        "<bytes>",
        frames,
        plugin="FFMPEG",
        extension=".mp4",
        is_batch=True,
        fps=frames_per_second,
        quality=9,
        macro_block_size=2,
        ffmpeg_log_level="error",
    )


def _decode(path: Path, filters: str, count: int | None) -> Iterator[Picture]:
    from imageio_ffmpeg import get_ffmpeg_exe

    suffix = _suffix_of(path)
    if suffix is None:
        raise MediaError(f"{path}: not a video in a known format")
    if path.stat().st_size > MAX_VIDEO_BYTES:
        raise MediaError(f"{path}: larger than the limit of {MAX_VIDEO_BYTES // 2**30} GB")
    command = [
        *(get_ffmpeg_exe(), "-nostdin", "-nostats", "-threads", "1", "-max_pixels", str(MAX_FRAME_PIXELS)),
        *("-f", _DEMUXERS[suffix], "-i", str(path.resolve())),  # Naming it rules out playlists posing as videos.
        *("-vf", f"fps={FRAME_RATE}:eof_action=pass,{filters}", "-fps_mode", "passthrough", "-threads", "1"),
        *("-frames:v", str(count or MAX_VIDEO_SECONDS * FRAME_RATE + 1)),
        *("-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "-"),
    ]
    decoded = 0
    with TemporaryFile() as log:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as ffmpeg:
            assert ffmpeg.stdout is not None
            try:
                while (frame := _read_ppm(ffmpeg.stdout)) is not None:
                    decoded += 1
                    yield frame
            finally:
                ffmpeg.kill()
        log.seek(0)
        _check_whole(path, log.read(2**16).decode(errors="replace"), decoded, count)


def _read_ppm(stream: IO[bytes]) -> Picture | None:
    _, size, depth = (stream.readline() for _ in range(3))
    if not depth:
        return None
    width, height = map(int, size.split())
    data = stream.read(width * height * 3)
    return np.frombuffer(data, np.uint8).reshape(height, width, 3) if len(data) == width * height * 3 else None


def _check_whole(path: Path, log: str, decoded: int, count: int | None) -> None:
    if "exceeds specified max pixel count" in log:
        raise MediaError(f"{path}: frames of more than the limit of {MAX_FRAME_PIXELS:,} pixels")
    if decoded > MAX_VIDEO_SECONDS * FRAME_RATE:
        raise MediaError(f"{path}: longer than the limit of {MAX_VIDEO_SECONDS} seconds")
    if not decoded:
        raise MediaError(f"{path}: damaged video, or one with no pictures")
    stated = re.search(r"Duration: (\d+):(\d+):([\d.]+)", log)
    seconds = 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3]) if stated else 0
    # The sound may outlast the pictures, so a short count alone proves little.
    cut_off = re.search("partial file|ended prematurely", log) or decoded < _LEAST_DECODED * (seconds - 1) * FRAME_RATE
    if decoded < count if count else cut_off:
        raise MediaError(f"{path}: damaged video, which ends before its stated {seconds:g} seconds")


def _suffix_of(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return video_suffix(file)
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}") from error


def _is_animated(file: IO[bytes]) -> bool:
    try:
        with Image.open(file) as image:
            return bool(getattr(image, "is_animated", False))
    except Exception:  # The picture decoder will say what is wrong with it.
        return False
