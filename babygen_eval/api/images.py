"""The images that `judge` and `Reward` are given, as the pictures or tensors that the judges take."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterable
from os import PathLike
from typing import Any

from babygen_eval.judges.probes.arrays import Batch
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.in_memory import ValueRange, array_of, check_size, check_values, is_tensor, to_picture

_CONVERTED_AT_ONCE = 2**25  # Pixels: 32 pictures of 1024 px, which take 400 MB as floats.


def check_range(value_range: ValueRange) -> None:
    try:
        black, white = value_range
        is_usable = -math.inf < black < white < math.inf
    except (TypeError, ValueError):
        is_usable = False
    if not is_usable:
        raise InputError(f"value_range={value_range!r}: give black and white, such as (0, 1) or (-1, 1)")


def as_pictures(images: Any, value_range: ValueRange, keep_tensors: bool = False) -> list[Batch]:
    """From several images, or one array or tensor of four dimensions. Tensors that are kept stay on their device."""
    if hasattr(images, "ndim"):
        if images.ndim != 4:
            raise InputError(f"images: a batch has 4 dimensions, not shape {tuple(images.shape)}; pass one as [image]")
        if not (keep_tensors and is_tensor(images)):
            images = array_of(images, "images")  # One transfer from the device, not one a picture.
    elif not isinstance(images, Iterable) or isinstance(images, str | bytes):
        raise InputError(f"images: give a list, or an array or tensor of 4 dimensions, not {type(images).__name__}")
    named = {f"images[{index}]": image for index, image in enumerate(images)}
    kept = _as_tensors(named, value_range) if keep_tensors else {}
    return [kept[name] if name in kept else as_picture(image, value_range, name) for name, image in named.items()]


def as_picture(image: Any, value_range: ValueRange, name: str, keep_tensor: bool = False) -> Batch:
    """A copy, since a training loop writes over its buffers while a judgement may still be asked for its overlay."""
    if keep_tensor and (kept := _as_tensors({name: image}, value_range)):
        return kept[name]
    if isinstance(image, str | PathLike):
        raise InputError(f"{name}: give a PIL image, an array or a tensor, not a path; `judge` takes files")
    return to_picture(image, value_range, name)


def _as_tensors(images: dict[str, Any], value_range: ValueRange) -> dict[str, Batch]:
    """Those that are RGB tensors, as uint8 HWC. Alike ones are converted together, so the device is waited for once."""
    groups = defaultdict[tuple[Any, ...], list[str]](list)
    for name, image in images.items():
        if is_tensor(image) and image.ndim == 3 and 3 in image.shape[::2]:
            groups[image.shape, image.dtype, image.device].append(name)
    torch, pictures = sys.modules.get("torch"), dict[str, Batch]()
    for (shape, dtype, _), group in groups.items():
        assert torch
        if not (dtype.is_floating_point or dtype == torch.uint8):
            continue
        height, width = shape[:2] if shape[2] == 3 else shape[1:]
        check_size(width, height, group[0])
        together = max(_CONVERTED_AT_ONCE // (width * height), 1)
        for names in (group[first : first + together] for first in range(0, len(group), together)):
            with torch.no_grad():
                stack = torch.stack([images[name] for name in names])
            if dtype.is_floating_point:
                extremes = torch.stack(stack.flatten(1).aminmax(dim=1), 1).tolist()
                for name, (least, most) in zip(names, extremes, strict=True):
                    check_values(least, most, value_range, name)
                black, white = value_range
                stack = stack.float().sub_(black).mul_(255 / (white - black)).clamp_(0, 255).round_()
            stack = stack if shape[2] == 3 else stack.permute(0, 2, 3, 1)
            pictures.update(zip(names, stack.to(torch.uint8).contiguous(), strict=True))
    return pictures
