"""Small ICC profiles, and colours as they are written under them. The arithmetic here uses no colour library."""

import struct

import numpy as np

_D50 = (0.9642, 1, 0.8249)
# Rows are red, green and blue, as XYZ under D50.
_SRGB = np.array([(0.4361, 0.2225, 0.0139), (0.3851, 0.7169, 0.0971), (0.1431, 0.0606, 0.7141)])
PRIMARIES = {
    "Display P3": np.array([(0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841)]),
    "Adobe RGB": np.array([(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446)]),
    "ProPhoto": np.array([(0.7977, 0.2880, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249)]),
}
_GAMMAS = {"Display P3": 2.2, "Adobe RGB": 2.2, "ProPhoto": 1.8}  # P3's own curve is near enough to this one.


def linear(picture):
    share = np.asarray(picture) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def written_in(space, picture):
    """The numbers that stand for an sRGB picture in another space, and that space's profile."""
    shares = (linear(picture) @ _SRGB @ np.linalg.inv(PRIMARIES[space])).clip(0, 1)
    tags = {f"{name}XYZ": _xyz(each) for name, each in zip("rgb", PRIMARIES[space], strict=True)}
    tags |= {f"{name}TRC": _curve(_GAMMAS[space]) for name in "rgb"}
    return (255 * shares ** (1 / _GAMMAS[space])).round().astype(np.uint8), _profile(b"mntrRGB XYZ ", tags)


def linear_grey_profile():
    return _profile(b"mntrGRAYXYZ ", {"kTRC": _curve(1)})


def grey_inks_profile():
    """A CMYK press on which any ink prints the grey of lightness 50, which is 119 in sRGB."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *(np.eye(3, dtype=int).ravel() * 65536))
    corners = bytes([255, 128, 128]) + bytes([128, 128, 128]) * 14 + bytes([0, 128, 128])  # All four make black.
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0]) + identity + ramp * 4 + corners + ramp * 3
    return _profile(b"prtrCMYKLab ", {"A2B0": table})


def _xyz(values):
    return b"XYZ " + struct.pack(">4x3i", *(round(value * 65536) for value in values))


def _curve(gamma):
    return b"curv" + struct.pack(">4xIH2x", 1, round(gamma * 256))


def _profile(kind, tags):
    tags = {"wtpt": _xyz(_D50), **tags}
    table, body, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, data in tags.items():
        table += struct.pack(">4sII", name.encode(), start + len(body), len(data))
        body += data
    head = struct.pack(">I4xI12s12x4s28x12s48x", start + len(body), 0x02100000, kind, b"acsp", _xyz(_D50)[8:])
    return head + table + body
