"""Read an animated WebP, PNG or AVIF with Pillow, which gives each frame the colours that it would have as a still."""

import math
import struct
from collections.abc import Iterator
from typing import IO

from PIL import Image, ImageOps

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import video_limits
from babygen_eval.tasks.io.pictures import FORMATS, Picture, flatten, reading_picture

_SUFFIXES = {"GIF": ".gif", "WEBP": ".webp", "PNG": ".png", "AVIF": ".avif"}  # A JPEG's or TIFF's others are no film.
_UNSTATED_MILLISECONDS = 10  # Browsers show a frame of this length or less
_USUAL_SECONDS = 0.1  # for this long.


def animation_suffix(file: IO[bytes]) -> str | None:
    """The usual extension of the animation that a file holds. None for anything else, even one of a single frame."""
    suffix = None
    try:
        with (
            reading_picture("file"),
            Image.open(file, formats=[name for name in _SUFFIXES if name in FORMATS]) as image,
        ):
            suffix = _SUFFIXES[str(image.format)]
            return suffix if is_animation(image) else None
    except MediaError:  # A decoder will say what is wrong. If the file opened, the damage lies in a later frame.
        return suffix


def is_animation(image: Image.Image) -> bool:
    return image.format in _SUFFIXES and bool(getattr(image, "is_animated", False))


def check_limits(file: IO[bytes], name: str) -> None:
    """Raises `MediaError` for an animation that is past a limit. Pillow would decode it all to tell its length."""
    with reading_picture(name, "video"), Image.open(file, formats=FORMATS) as image:
        video_limits.check_frame_pixels(name, image.width * image.height)
        if image.format == "AVIF":  # This decodes only from the last key frame on.
            image.seek(getattr(image, "n_frames", 1) - 1)
            image.load()
            seconds = (image.info["timestamp"] + image.info["duration"]) / 1000
        else:
            seconds = sum(map(_seconds_shown, (_png_delays if image.format == "PNG" else _webp_delays)(file)))
    video_limits.check_seconds(name, seconds)


def timed_frames(image: Image.Image, rate: int, name: str) -> Iterator[range]:
    """Step through an animation. For the frame that it then stands at: the ticks, `rate` a second, that show it."""
    count, seconds, tick = getattr(image, "n_frames", 1), 0.0, 0
    for index in range(int(getattr(image, "default_image", False)), count):  # That one is for viewers of stills.
        with reading_picture(name, "video"):
            image.seek(index)
            image.load()
        seconds += _seconds_shown(image.info.get("duration") or 0)
        video_limits.check_seconds(name, seconds)
        # Rounded as FFmpeg rounds a clip's times. The last frame is shown however brief it is.
        end = int(seconds * rate + 0.5) if index < count - 1 else max(math.ceil(round(seconds * rate, 3)), tick + 1)
        yield range(tick, end)
        tick = end


def current_frame(image: Image.Image, name: str) -> Picture:
    with reading_picture(name, "video"):
        return flatten(ImageOps.exif_transpose(image))


def _seconds_shown(milliseconds: float) -> float:
    return milliseconds / 1000 if milliseconds > _UNSTATED_MILLISECONDS else _USUAL_SECONDS


def _png_delays(file: IO[bytes]) -> Iterator[float]:
    file.seek(place := 8)
    while len(head := file.read(32)) == 32:
        size, kind, numerator, denominator = struct.unpack(">I4s20xHH", head)
        if kind == b"fcTL":
            yield 1000 * numerator / (denominator or 100)
        file.seek(place := place + size + 12)


def _webp_delays(file: IO[bytes]) -> Iterator[float]:
    file.seek(place := 12)
    while len(head := file.read(23)) == 23:
        kind, size, delay = struct.unpack("<4sI12x3s", head)
        if kind == b"ANMF":
            yield int.from_bytes(delay, "little")
        file.seek(place := place + size + size % 2 + 8)
