"""What generators do to a picture besides answering. None of it changes the answer."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Picture, decode_picture, encode_picture, fit, resize
from babygen_eval.tasks.simulator.typeface import print_text

_LONG_SIDES = (896, 1024, 1024, 1152)
_ASPECTS = (1, 4 / 3, 3 / 4, 3 / 2, 2 / 3, 16 / 9, 9 / 16)  # The frames that generators offer.
_MOST_STRETCH = 1.35
_MOST_ZOOM = 0.05  # Of each side.
_MARGIN_CONTRAST = 24  # A margin is as far as nothing differs by more than this from the corner.
_WARP = 0.003  # The usual local drift, as a share of the longer side.
_CAPTIONS = ("Here is the solution", "Puzzle solved!", "The answer is marked above", "Done")


def _pad(picture: Picture, rng: Generator, shade: int) -> Picture:
    height, width = picture.shape[:2]
    aspect = rng.choice([each for each in _ASPECTS if 0.55 < each * height / width < 1.8] or [width / height])
    margin = rng.uniform(1, 1.08)
    across = round(max(width, height * aspect) * margin) - width
    down = round(max(height, width / aspect) * margin) - height
    sides = down // 2, down - down // 2, across // 2, across - across // 2
    padded = cv2.copyMakeBorder(picture, *sides, cv2.BORDER_CONSTANT, value=(shade,) * 3)
    return _rescale(padded, max(height, width) / max(padded.shape[:2]))


def _rescale(picture: Picture, scale: float) -> Picture:
    if scale < 0.6:  # Below this, interpolation would skip thin lines.
        return fit(picture, round(scale * max(picture.shape[:2])))
    height, width = (max(1, round(side * scale)) for side in picture.shape[:2])
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def _stretch(picture: Picture, rng: Generator) -> Picture:
    height, width = picture.shape[:2]
    squeeze = 1 / rng.uniform(1.05, _MOST_STRETCH)
    size = (max(1, round(width * squeeze)), height) if width > height else (width, max(1, round(height * squeeze)))
    return cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR)


def _zoom(picture: Picture, rng: Generator) -> Picture:
    """Crop only into the empty margin, so that no mark is lost; a page without one is zoomed out."""
    height, width = picture.shape[:2]
    corner = picture[0, 0].astype(float)
    content = cv2.bitwise_not(cv2.inRange(picture, corner - _MARGIN_CONTRAST, corner + _MARGIN_CONTRAST))
    x, y, across, down = cv2.boundingRect(content)
    room = np.array([x, y, width - x - across, height - y - down]) if across else np.zeros(4)
    wanted = rng.uniform(0.3, 1, 4) * _MOST_ZOOM * np.array([width, height, width, height])
    left, top, right, bottom = np.minimum(room, wanted) if room.any() else -wanted
    window = np.array([[(width - left - right) / width, 0, left], [0, (height - top - bottom) / height, top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(picture, window, (width, height), flags=flags, borderValue=(255, 255, 255))


def drift(picture: Picture, rng: Generator, amount: float = _WARP) -> Picture:
    height, width = picture.shape[:2]
    shifts = rng.normal(0, amount * max(height, width), (5, 5, 2)).astype(np.float32)
    shifts[[0, -1], :, 1] = shifts[:, [0, -1], 0] = 0  # Nothing slides off the page.
    across, down = (cv2.resize(resize(each, 40, 40), (width, height)) for each in cv2.split(shifts))
    xs, ys = across + np.arange(width, dtype=np.float32), down + np.arange(height, dtype=np.float32)[:, None]
    return cv2.remap(picture, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _tint(picture: Picture, rng: Generator) -> Picture:
    levels = (np.arange(256)[:, None] / 255) ** rng.uniform(0.88, 1.14)
    black, white = rng.uniform(0, 14, 3), rng.uniform(232, 255, 3)
    return cv2.LUT(picture, (black + levels * (white - black)).round().astype(np.uint8)[None])


def _blur(picture: Picture, rng: Generator) -> Picture:
    return cv2.GaussianBlur(picture, (5, 5), rng.uniform(0.6, 1.3))


def _jpeg(picture: Picture, rng: Generator) -> Picture:
    return decode_picture(encode_picture(picture, ".jpg", int(rng.integers(55, 93))))


def _caption(picture: Picture, rng: Generator) -> Picture:
    """A line of text in a band of its own, where it hides nothing."""
    height, width = picture.shape[:2]
    size = max(8, round(width * rng.uniform(0.025, 0.035)))
    page = cv2.copyMakeBorder(picture, 0, 2 * size, 0, 0, cv2.BORDER_CONSTANT, value=(255, 255, 255))
    colour = (20, 20, 20) if rng.random() < 0.6 else (220, 25, 25)
    origin = round(width * rng.uniform(0.04, 0.4)), height + round(1.35 * size)
    print_text(page, str(rng.choice(_CAPTIONS)), origin, colour, size, 500)
    return page


def _watermark(picture: Picture, rng: Generator) -> Picture:
    """Faint lettering in the emptiest corner."""
    height, width = picture.shape[:2]
    size = max(8, round(0.02 * max(height, width)))
    corners = [(x, y) for y in (max(0, height - 2 * size), 0) for x in (max(0, width - 7 * size), 0)]
    x, y = min(corners, key=lambda at: picture[at[1] :, at[0] :][: 2 * size, : 7 * size].std(axis=(0, 1)).max() // 10)
    stamped = picture.copy()
    print_text(stamped, "AI generated", (x + size // 2, y + 3 * size // 2), (128, 128, 128), size, 600)
    return cv2.addWeighted(picture, 0.4, stamped, 0.6, 0)


# In the order of applying them, each with its chance in a random mix.
_EFFECTS: dict[str, tuple[Callable[[Picture, Generator], Picture], float]] = {
    "zoom": (_zoom, 0.25),
    "warp": (drift, 0.4),
    "stretch": (_stretch, 0.2),
    "caption": (_caption, 0.1),
    "white_padding": (lambda picture, rng: _pad(picture, rng, 255), 0.25),
    "black_padding": (lambda picture, rng: _pad(picture, rng, 0), 0.15),
    "tint": (_tint, 0.6),
    "watermark": (_watermark, 0.15),
    "blur": (_blur, 0.3),
    "jpeg": (_jpeg, 0.7),
}
LOOKS = ("scale", *_EFFECTS)


def repaint(picture: Picture, rng: Generator, look: str | None = None) -> Picture:
    """Scale to about 1024 pixels, then apply one of `LOOKS`, or without `look` a random mix of them."""
    if look is not None and look not in LOOKS:
        raise InputError(f"there is no look {look!r}; choose from {', '.join(LOOKS)}")
    chosen = [look] if look else [name for name, (_, chance) in _EFFECTS.items() if rng.random() < chance]
    if "white_padding" in chosen and "black_padding" in chosen:
        chosen.remove("white_padding")
    picture = _rescale(picture, rng.choice(_LONG_SIDES) / max(picture.shape[:2]))
    for name, (effect, _) in _EFFECTS.items():
        if name in chosen:
            picture = effect(picture, rng)
    return picture
