"""A PIL image, an array or a tensor as a picture. Nothing about it is guessed: each doubt is an `InputError`."""

import math
import sys
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import MAX_PIXELS, Array, Picture, flatten

ValueRange = tuple[float, float]  # The floats that stand for black and white.

_CHANNELS = (1, 3, 4)
_LEAST_SIDE = 16  # Well above any number of channels, so that the shape tells HWC from CHW.
_OVERSHOOT = 0.25  # Of the range. An unclamped decoder strays less far; a picture in another range, further.


class RangeError(InputError):
    """Floats outside their stated range. `finding` lacks the advice, which suits only those who can state another."""

    def __init__(self, finding: str, value_range: ValueRange) -> None:
        super().__init__(finding, value_range)
        self.finding, self._range = finding, value_range

    def __str__(self) -> str:
        return (
            f"{self.finding}, but value_range is ({self._range[0]:g}, {self._range[1]:g}); "
            "pass the range that they are in, such as value_range=(-1, 1), or clamp them"
        )


def to_picture(image: Any, value_range: ValueRange, name: str) -> Picture:
    """Always a copy. Arrays and tensors are RGB, as HWC, CHW or HW, and either uint8 or floats in `value_range`."""
    if isinstance(image, Image.Image) and image.mode != "F":
        check_size(image.width, image.height, name)
        try:
            return flatten(ImageOps.exif_transpose(image))
        except (OSError, ValueError) as error:  # Pillow decodes a file only now.
            raise InputError(f"{name}: damaged picture ({error})") from error
    array = _channels_last(array_of(image, name), name)
    check_size(array.shape[1], array.shape[0], name)
    array = _eight_bit(array, value_range, name)
    if array.shape[2] == 4:
        return flatten(Image.fromarray(array))
    return np.repeat(array, 3, axis=2) if array.shape[2] == 1 else array


def is_tensor(image: Any) -> bool:
    torch = sys.modules.get("torch")  # Whoever has a tensor has imported it.
    return bool(torch and isinstance(image, torch.Tensor))


def array_of(image: Any, name: str) -> Array:
    if is_tensor(image):
        tensor = image.detach().cpu()
        image = (tensor.float() if tensor.is_floating_point() else tensor).numpy()  # numpy has no bfloat16.
    elif not hasattr(image, "__array__") and not isinstance(image, Image.Image):
        raise InputError(f"{name}: give a PIL image, an array or a tensor, not {type(image).__name__}")
    return np.asarray(image)


def _channels_last(array: Array, name: str) -> Array:
    if array.ndim == 2:
        return array[..., None]
    if array.ndim == 3 and array.shape[2] in _CHANNELS:
        return array
    if array.ndim == 3 and array.shape[0] in _CHANNELS:
        return array.transpose(1, 2, 0)
    raise InputError(f"{name}: shape {array.shape} is not one picture, HWC or CHW with 1, 3 or 4 channels")


def check_size(width: int, height: int, name: str) -> None:
    if min(width, height) < _LEAST_SIDE or width * height > MAX_PIXELS:
        raise InputError(f"{name}: {width} x {height} is not from {_LEAST_SIDE} a side to {MAX_PIXELS:,} pixels")


def _eight_bit(array: Array, value_range: ValueRange, name: str) -> Array:
    if array.dtype == np.uint8:
        return np.array(array, order="C")
    if array.dtype.kind != "f":
        raise InputError(f"{name}: the type is {array.dtype}; give uint8 or floats")
    check_values(float(array.min()), float(array.max()), value_range, name)
    black, white = value_range
    levels = (array.astype(np.float32, copy=False) - np.float32(black)) * np.float32(255 / (white - black))
    return np.array(levels.clip(0, 255, out=levels).round(out=levels), np.uint8, order="C")


def check_values(least: float, most: float, value_range: ValueRange, name: str) -> None:
    black, white = value_range
    if not math.isfinite(least + most):
        raise InputError(f"{name}: holds NaN or infinity")
    slack = _OVERSHOOT * (white - black)
    if least < black - slack or most > white + slack:
        raise RangeError(f"{name}: values run from {least:.3g} to {most:.3g}", value_range)
