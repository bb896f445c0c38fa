"""Decode a picture by its content into what a person would see."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, PngImagePlugin, UnidentifiedImageError, features

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.files import read_bytes
from babygen_eval.tasks.io.profiles import conversion_to_srgb

# OpenCV's stubs do not track element types, so these aliases only say what is meant.
Array = NDArray[Any]
Picture = NDArray[Any]  # (height, width, 3) uint8, RGB.
Mask = NDArray[Any]  # (height, width) bool.

MAX_PIXELS = 8192 * 8192
MAX_SIDE = 32_000  # OpenCV warps nothing longer than 32,767.
MAX_PICTURE_BYTES = 256 * 2**20
_READS_AVIF = "avif" in features.modules and features.check_module("avif")
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", *(["AVIF"] if _READS_AVIF else []))
_ORIENTATION = 0x0112
_PLAIN = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION

# Pillow refuses a PNG in which one text or profile unpacks to over 1 MB, as a ComfyUI workflow may. Its limit for all
# of a file's text together stays.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, PngImagePlugin.MAX_TEXT_MEMORY)


def load_picture(path: Path) -> Picture:
    return decode_picture(read_bytes(path, MAX_PICTURE_BYTES, MediaError), str(path))


def decode_picture(data: bytes, name: str = "picture") -> Picture:
    """Decode whatever the name's extension says. Raises `MediaError`, naming `name`."""
    if not data:
        raise MediaError(f"{name}: the file is empty")
    if not _READS_AVIF and data[4:12] in (b"ftypavif", b"ftypavis"):
        raise MediaError(f'{name}: this Pillow cannot read AVIF; run: pip install "pillow>=11.3"')
    with reading_picture(name), Image.open(io.BytesIO(data), formats=FORMATS) as image:
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if max(image.size) > MAX_SIDE:
            raise MediaError(f"{name}: a side longer than the limit of {MAX_SIDE:,} pixels")
        if _is_plain_jpeg(image, data) and (fast := cv2.imdecode(np.frombuffer(data, np.uint8), _PLAIN)) is not None:
            return cv2.cvtColor(fast, cv2.COLOR_BGR2RGB, dst=fast)
        ImageOps.exif_transpose(image, in_place=True)
        return flatten(image)


@contextmanager
def reading_picture(name: str, kind: str = "picture") -> Iterator[None]:
    """Turn whatever Pillow raises into a `MediaError` that names the file."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of odd metadata, which is no reason to stop.
            yield
    except MediaError:
        raise
    except Image.DecompressionBombError:
        raise MediaError(f"{name}: more than the limit of {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        raise MediaError(f"{name}: not a picture in a known format") from None
    except Exception as error:  # Pillow's decoders raise many types on damaged data.
        raise MediaError(f"{name}: damaged {kind} ({error})") from error


def _is_plain_jpeg(image: Image.Image, data: bytes) -> bool:
    """OpenCV decodes these to the same pixels without Pillow's copies, but it would not notice a file cut short."""
    if not (image.format == "JPEG" and image.mode == "RGB" and data.endswith(b"\xff\xd9")):
        return False
    return image.getexif().get(_ORIENTATION, 1) == 1 and conversion_to_srgb(image) is None


def flatten(image: Image.Image) -> Picture:
    """8-bit sRGB, with transparency laid on white."""
    conversion = conversion_to_srgb(image)
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it.
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
    if conversion:
        converted = conversion.apply(image.convert(conversion.input_mode))
        image = Image.merge("RGBA", [*converted.split(), image.getchannel("A")]) if image.mode == "RGBA" else converted
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def encode_picture(picture: Picture, suffix: Literal[".png", ".jpg", ".webp"] = ".png", quality: int = 90) -> bytes:
    settings = {".png": [], ".jpg": [cv2.IMWRITE_JPEG_QUALITY, quality], ".webp": [cv2.IMWRITE_WEBP_QUALITY, quality]}
    return cv2.imencode(suffix, cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), settings[suffix])[1].tobytes()


def resize(picture: Array, width: int, height: int) -> Array:
    """Resize without aliasing when shrinking."""
    shrinks = width * height < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC
    return cv2.resize(picture, (max(width, 1), max(height, 1)), interpolation=method)


def fit(picture: Array, long_side: int) -> Array:
    """Scale, up or down, so that the longer side is `long_side`."""
    scale = long_side / max(picture.shape[:2])
    return resize(picture, round(picture.shape[1] * scale), round(picture.shape[0] * scale))
