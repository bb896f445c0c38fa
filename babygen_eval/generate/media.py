"""Output files: making one from a local model's result, and telling what a provider sent."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from babygen_eval.generate.interface import png_bytes
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Array, decode_picture
from babygen_eval.tasks.io.videos import encode_video, video_suffix


def output_suffix(data: bytes) -> str:
    """A video's own extension, or ``.png`` for any picture, as the official toolkit names them.

    Anything else is a `RequestError`: once saved, it would never be asked for again.
    """
    if suffix := video_suffix(io.BytesIO(data)):
        return suffix
    try:
        decode_picture(data, "the reply")
    except MediaError as error:
        raise RequestError(str(error), "lost") from error
    return ".png"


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
        try:
            return encode_video([_eight_bit(frame) for frame in output], frames_per_second)
        except ValueError as error:
            raise RequestError(f"the frames do not make a video: {error}") from error
    raise RequestError(f"got {type(output).__name__}, not a picture, frames, bytes or a path")


def _eight_bit(frame: Any) -> Array:
    array = np.asarray(frame.convert("RGB") if isinstance(frame, Image.Image) else frame)
    if array.dtype.kind != "f":
        return array.astype(np.uint8)
    if not np.isfinite(array).all():  # It would be saved as black, and scored as the model's answer.
        raise RequestError("the output holds NaN; try another --dtype", "fatal")
    return np.asarray((array.clip(0, 1) * 255).round(), np.uint8)
