"""Output files: making one from a local model's result, and telling what a provider sent."""

import io
from contextlib import suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from babygen_eval.generate.interface import png_bytes
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.tasks.errors import InputError, MediaError
from babygen_eval.tasks.io.animations import current_frame, is_animation, timed_frames
from babygen_eval.tasks.io.files import read_bytes
from babygen_eval.tasks.io.in_memory import RangeError, array_of, to_picture
from babygen_eval.tasks.io.pictures import Picture, decode_picture
from babygen_eval.tasks.io.video_limits import MAX_VIDEO_BYTES
from babygen_eval.tasks.io.videos import FRAME_RATE, all_frames, encode_video, thumbnails, video_suffix

_NAME = "the reply"
_UNIT = (0, 1)


def output_suffix(data: bytes) -> str:
    """A video's own extension, or ``.png`` for any picture, as the official toolkit names them.

    What the judge could not read is a `RequestError`: once saved, it would never be asked for again.
    """
    try:
        if suffix := video_suffix(io.BytesIO(data)):
            _check_video(data)
            return suffix
        decode_picture(data, _NAME)
    except MediaError as error:
        raise RequestError(str(error), "lost") from error
    return ".png"


def encode_output(output: Any, frames_per_second: float) -> bytes:
    """A pipeline's output as a file's bytes. NaN ends the run, since the next output would hold it too."""
    if isinstance(output, np.ndarray) and np.isnan(output).any():
        raise RequestError("the output holds NaN; try another --dtype", "fatal")
    return encode_reply(output, frames_per_second)


def encode_reply(reply: Any, frames_per_second: float) -> bytes:
    """A file's bytes, from bytes, a path, a picture or a sequence of frames. Each is read as `Reward` would."""
    try:
        return _encode(reply, frames_per_second)
    except RangeError as error:
        advice = "return uint8, or floats from 0 to 1, such as x / 255 or (x + 1) / 2"
        raise RequestError(f"{error.finding}, outside the range (0, 1); {advice}") from error
    except InputError as error:
        raise RequestError(str(error)) from error


def _encode(reply: Any, frames_per_second: float) -> bytes:
    if isinstance(reply, bytes | bytearray):
        return bytes(reply)
    if isinstance(reply, str | PathLike):
        path = Path(reply)
        return _as_file([*all_frames(path)], FRAME_RATE) if path.is_dir() else read_bytes(path, MAX_VIDEO_BYTES)
    if isinstance(reply, Image.Image) and is_animation(reply):
        shown = ([current_frame(reply, _NAME)] * len(ticks) for ticks in timed_frames(reply, FRAME_RATE, _NAME))
        return _as_file([frame for copies in shown for frame in copies], FRAME_RATE)
    if getattr(reply, "ndim", None) == 4:
        reply = [*array_of(reply, _NAME)]  # One transfer from the device, not one a frame.
    if not isinstance(reply, list | tuple):
        reply = [reply]
    names = [_NAME] if len(reply) == 1 else [f"frame {number} of {_NAME}" for number in range(len(reply))]
    return _as_file([to_picture(each, _UNIT, name) for each, name in zip(reply, names, strict=True)], frames_per_second)


def _as_file(frames: list[Picture], frames_per_second: float) -> bytes:
    """One frame is a picture, as is a batch of one."""
    if len({frame.shape for frame in frames}) != 1:
        raise InputError(f"{_NAME}: {'its frames differ in size' if frames else 'it holds no frames'}")
    return png_bytes(Image.fromarray(frames[0])) if len(frames) == 1 else encode_video(frames, frames_per_second)


def _check_video(data: bytes) -> None:
    # A reply that may have been paid for is kept unchecked if there is no room for the copy.
    with suppress(OSError), TemporaryDirectory(prefix="babygen-") as folder:
        (path := Path(folder, "reply")).write_bytes(data)
        try:
            for _ in thumbnails(path, 16):
                pass
        except MediaError as error:
            raise MediaError(str(error).replace(str(path), _NAME)) from error
