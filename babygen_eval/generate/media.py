"""Output files: making one from a local model's result, and telling what a provider sent."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from babygen_eval.generate.interface import RequestError, png_bytes
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Array, decode_picture

_PICTURE_BRANDS = (b"avif", b"avis", b"heic", b"mif1")  # Still pictures in MP4's container.


def output_suffix(data: bytes) -> str:
    """A video's own extension, or ``.png`` for any picture, as the official toolkit names them.

    Anything else is a `RequestError`: once saved, it would never be asked for again.
    """
    if data[4:8] == b"ftyp" and data[8:12] not in _PICTURE_BRANDS:
        return ".mov" if data[8:10] == b"qt" else ".mp4"
    if data.startswith(b"\x1a\x45\xdf\xa3"):
        return ".webm"
    try:
        decode_picture(data, "the reply")
    except MediaError as error:
        raise RequestError(str(error), "lost") from error
    with Image.open(io.BytesIO(data)) as picture:
        return ".gif" if picture.format == "GIF" and getattr(picture, "is_animated", False) else ".png"


def encode_output(output: Any, frames_per_second: float) -> bytes:
    """A file's bytes, from bytes, a path, a picture or a sequence of frames (PIL, uint8, or floats in 0..1)."""
    if isinstance(output, bytes | bytearray):
        return bytes(output)
    if isinstance(output, str | Path):
        return Path(output).read_bytes()
    if isinstance(output, Image.Image):
        return png_bytes(output.convert("RGB") if output.mode == "CMYK" else output)
    if isinstance(output, np.ndarray) and output.ndim in (2, 3):
        return png_bytes(Image.fromarray(_eight_bit(output)))
    if isinstance(output, list | tuple | np.ndarray) and len(output):
        return _encode_video([_eight_bit(frame) for frame in output], frames_per_second)
    raise RequestError(f"got {type(output).__name__}, not a picture, frames, bytes or a path")


def _eight_bit(frame: Any) -> Array:
    array = np.asarray(frame.convert("RGB") if isinstance(frame, Image.Image) else frame)
    if array.dtype.kind != "f":
        return array.astype(np.uint8)
    if not np.isfinite(array).all():  # It would be saved as black, and scored as the model's answer.
        raise RequestError("the output holds NaN; try another --dtype", "fatal")
    return np.asarray((array.clip(0, 1) * 255).round(), np.uint8)


def _encode_video(frames: list[Array], frames_per_second: float) -> bytes:
    import imageio_ffmpeg

    height, width = frames[0].shape[:2]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "output.mp4"
        writer = imageio_ffmpeg.write_frames(
            path, (width, height), fps=frames_per_second, quality=9, macro_block_size=2, ffmpeg_log_level="error"
        )
        writer.send(None)
        for frame in frames:
            writer.send(np.ascontiguousarray(frame))
        writer.close()
        return path.read_bytes()
