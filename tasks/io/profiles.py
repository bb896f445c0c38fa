"""Bring a picture with an embedded colour profile to sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

_SAME_LEVELS = 1  # The many profiles that stand for sRGB differ from one another by no more.
_LEVELS = np.arange(0, 256, 17, dtype=np.uint8)
_PROBE = np.stack(np.meshgrid(_LEVELS, _LEVELS, _LEVELS), axis=-1).reshape(len(_LEVELS), -1, 3)


def conversion_to_srgb(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to convert. As in a browser, a profile that is damaged or does not fit is ignored."""
    profile = image.info.get("icc_profile")
    if not (profile and isinstance(profile, bytes)):
        return None
    return _conversion(profile, "CMYK" if image.mode == "CMYK" else Image.getmodebase(image.mode).replace("P", "RGB"))


@lru_cache(8)  # A generator gives all its outputs the same profile.
def _conversion(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        conversion = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    except ImageCms.PyCMSError:
        return None
    probe = Image.fromarray(_PROBE).convert(mode)
    change = np.asarray(conversion.apply(probe), int) - np.asarray(probe.convert("RGB"))
    return conversion if np.abs(change).max() > _SAME_LEVELS else None
