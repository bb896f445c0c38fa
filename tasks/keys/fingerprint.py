"""A perceptual fingerprint that ties a key to its puzzle through re-encoding and resizing.

It holds the picture's lowest DCT coefficients, one byte each. The usual perceptual hash keeps only their signs, but on
symmetric sheets and fine grids most of them are near zero and flip with any noise.
"""

import base64
import binascii

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Array, Picture

_SIDE = 96
_BANDS = (14, 6, 6)  # Frequencies kept each way, for brightness and the two colour differences.
_RELATIVE, _ABSOLUTE = 0.11, 1.15  # Allowed distance: a share of the picture's contrast, plus grey levels.


def fingerprint(picture: Picture) -> str:
    coefficients = _coefficients(picture)
    companded = np.sign(coefficients) * np.sqrt(np.abs(coefficients) / 128) * 127  # Fine steps for small values.
    return base64.b64encode(companded.round().clip(-127, 127).astype(np.int8).tobytes()).decode()


def matches(stored: str, picture: Picture) -> bool:
    try:
        companded = np.frombuffer(base64.b64decode(stored), np.int8) / 127
    except binascii.Error:
        return False
    ours, theirs = companded * np.abs(companded) * 128, _coefficients(picture)
    if len(ours) != len(theirs):
        return False
    return bool(np.linalg.norm(ours - theirs) <= _RELATIVE * np.linalg.norm(ours) + _ABSOLUTE)


def _coefficients(picture: Picture) -> Array:
    """In grey levels, without each channel's mean."""
    small = cv2.resize(picture, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    channels = cv2.split(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb))
    bands = [cv2.dct(channel)[:band, :band].ravel()[1:] for channel, band in zip(channels, _BANDS, strict=True)]
    coefficients: Array = np.concatenate(bands) / _SIDE
    return coefficients
