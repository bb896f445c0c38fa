"""A video in each form that generators write."""

import subprocess

import numpy as np
import pytest
from imageio_ffmpeg import get_ffmpeg_exe
from PIL import Image

from babygen_eval.tasks.io.pictures import FORMATS

RATE = 12
H264 = ("-c:v", "libx264", "-preset", "ultrafast", "-pix_fmt", "yuv420p")
AVIF = pytest.param("AVIF", marks=pytest.mark.skipif("AVIF" not in FORMATS, reason="this Pillow has no AVIF"))
_QUICK = {"WEBP": {"quality": 90, "method": 0}, "AVIF": {"speed": 10, "quality": 90}, "PNG": {"compress_level": 1}}


def sound(seconds):
    return "-f", "lavfi", "-i", f"sine=duration={seconds}:sample_rate=8000"


def ffmpeg(*arguments, feed=None):
    subprocess.run([get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)], input=feed, check=True)


def write_clip(path, frames, *options):
    size = f"{frames[0].shape[1]}x{frames[0].shape[0]}"
    source = "-f", "rawvideo", "-pix_fmt", "rgb24", "-s", size, "-r", RATE, "-i", "-"
    ffmpeg(*source, *options, path, feed=np.stack(frames).tobytes())
    return path


def write_animation(path, format, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, format, save_all=True, append_images=rest, **_QUICK.get(format, {}), **options)
    return path


def write_folder(path, frames):
    """Numbered without zeros in front, among the things that lie beside frames."""
    path.mkdir()
    for number, frame in enumerate(frames, 1):
        Image.fromarray(frame).save(path / f"frame{number}.png", compress_level=1)
    for name in ("._frame1.png", ".DS_Store", "seed7.txt", "preview.png"):
        (path / name).write_bytes(b"not a frame")
    return path


def write_form(form, stem, before, after):
    """One second of `before`, then one of `after`. Every file is named `.png`, as the official toolkit would."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    path, frames = stem.with_suffix(".png"), [before] * RATE + [after] * RATE
    if form == "folder":
        return write_folder(stem.with_suffix(""), frames)
    if form in ("WEBP", "PNG", "AVIF", "GIF"):
        return write_animation(path, form, [before, after], duration=1000)
    options = {
        "avi": ("-c:v", "mjpeg", "-q:v", 2, "-f", "avi"),
        "late-mkv": (*H264, "-output_ts_offset", 10, "-f", "matroska"),
        "long-sound": (*sound(10), *H264, "-movflags", "faststart", "-f", "mp4"),
    }
    return write_clip(path, frames, *options[form])
