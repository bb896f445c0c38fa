"""What an unfaithful generator does to the print itself. A person still sees the same puzzle and the same answer."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture, fit
from babygen_eval.tasks.simulator.looks import drift, repaint
from babygen_eval.tasks.simulator.typeface import print_text, text_width

_WHITE = (255, 255, 255)
_BORDER = 0.04  # Of the longer side.
_PALE = 170  # Lowest channel of a background that may be whitened.
_LUMA = np.array([0.3, 0.59, 0.11])
_LABELS = ("AI generated", "Made with AI", "VIDEO AI", "Preview")


def _sharpened(picture: Picture, rng: Generator) -> Picture:
    amount = rng.uniform(0.8, 1.4)
    return cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), 2.5), -amount, 0)


def _bolder(picture: Picture, rng: Generator) -> Picture:
    return cv2.erode(picture, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))


def _saturation(picture: Picture, rng: Generator) -> Picture:
    gain = rng.choice((0.7, 1.4))
    return cv2.transform(picture, gain * np.eye(3) + (1 - gain) / 3)


def _uneven_light(picture: Picture, rng: Generator) -> Picture:
    light = cv2.resize(rng.uniform(0.82, 1, (3, 3)), picture.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return _as_picture(picture * light[..., None] + rng.normal(0, 3, (*light.shape, 1)))


def _whitened(picture: Picture, rng: Generator) -> Picture:
    ground = np.median(picture[::4, ::4].reshape(-1, 3), axis=0)
    share = (1 - np.abs(picture - ground).max(axis=2, keepdims=True) / 25).clip(0, 1) * (ground.min() >= _PALE)
    return _as_picture(picture + share * (255 - picture))


def _unframed(picture: Picture, rng: Generator) -> Picture:
    edge = np.median(np.concatenate([picture[1], picture[-2], picture[:, 1], picture[:, -2]]), axis=0)
    border, width = np.abs(picture - edge).max(axis=2) < 40, round(_BORDER * max(picture.shape))
    border[width:-width, width:-width] = False
    return np.where(border[..., None], np.uint8(255), picture)


def _turned(picture: Picture, rng: Generator) -> Picture:
    margin = round(0.05 * max(picture.shape))
    page = cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=_WHITE)
    height, width = page.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.choice((-1, 1)) * rng.uniform(1, 3), 1)
    return cv2.warpAffine(page, matrix, (width, height), borderValue=_WHITE)


def _scattered(picture: Picture, rng: Generator) -> Picture:
    """Each part that stands alone moves its own way, by up to 0.8% of the page."""
    ground = np.median(picture[::4, ::4].reshape(-1, 3), axis=0)
    printed = (np.abs(picture - ground).max(axis=2) > 25).view(np.uint8)
    parts = cv2.dilate(printed, np.ones((19, 19), np.uint8))
    count, labels = cv2.connectedComponents(parts)
    rows, columns = np.nonzero(cv2.erode(parts, np.ones((15, 15), np.uint8)))
    down, across = (rng.uniform(-0.008, 0.008, (2, count)) * max(parts.shape)).astype(int)[:, labels[rows, columns]]
    page = np.full_like(picture, ground)
    page[(rows + down).clip(0, len(page) - 1), (columns + across).clip(0, page.shape[1] - 1)] = picture[rows, columns]
    return page


def _oversaturated(picture: Picture, rng: Generator) -> Picture:
    """As a long clip ends: colours pushed past what a screen can show, by one of two usual recipes."""
    gain, contrast = rng.uniform(1.5, 2.6), rng.uniform(1, 1.35)
    if rng.random() < 0.5:
        vivid = cv2.transform(picture, gain * np.eye(3) + (1 - gain) * _LUMA)
    else:
        hsv = cv2.multiply(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV), np.array([1, gain, 1.0]))
        vivid = cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
    pivot = rng.choice((128, vivid.mean()))
    return cv2.addWeighted(vivid, contrast, vivid, 0, pivot * (1 - contrast))


def _toned(picture: Picture, rng: Generator) -> Picture:
    """Another gamma, and much more or less contrast."""
    levels = 255 * (np.arange(256) / 255) ** rng.choice((0.6, 0.8, 1.3, 1.7))
    return cv2.LUT(picture, _as_picture(128 + (levels - 128) * rng.choice((0.65, 1, 1.6))))


def _aged(picture: Picture, rng: Generator) -> Picture:
    """Faded colours on yellowed paper."""
    gain = rng.uniform(0.45, 0.8)
    paper = np.array([[1], [rng.uniform(0.88, 0.96)], [rng.uniform(0.68, 0.85)]])
    return cv2.transform(picture, paper * (gain * np.eye(3) + (1 - gain) * _LUMA))


def _ghosted(picture: Picture, rng: Generator) -> Picture:
    turn, share = rng.uniform(0, 2 * np.pi), rng.uniform(0.15, 0.35)
    shift = rng.uniform(0.005, 0.025) * max(picture.shape) * np.array([np.cos(turn), np.sin(turn)])
    matrix = np.column_stack([np.eye(2), shift])
    double = cv2.warpAffine(picture, matrix, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.addWeighted(picture, 1 - share, double, share, 0)


def _fringed(picture: Picture, rng: Generator) -> Picture:
    """Red and blue lie a few pixels apart."""
    red, green, blue = cv2.split(picture)
    step, axis = rng.integers(1, 4), rng.integers(2)
    return cv2.merge([np.roll(red, step, axis), green, np.roll(blue, -step, axis)])


def _chequered(picture: Picture, rng: Generator) -> Picture:
    """The pattern that stands for transparency, painted on the paper that the edge of the page can reach."""
    _, areas = cv2.connectedComponents(cv2.inRange(picture, np.full(3, 238), np.full(3, 255)), connectivity=4)
    reached = np.setdiff1d(np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]]), 0)
    rows, columns = np.arange(areas.shape[0])[:, None], np.arange(areas.shape[1])
    side = rng.integers(10, 40)
    dark = np.isin(areas, reached) & ((rows // side + columns // side) % 2 == 0)
    return np.where(dark[..., None], np.uint8(rng.integers(190, 225)), picture)


def _vignetted(picture: Picture, rng: Generator) -> Picture:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) + rng.uniform(-0.2, 0.2) for side in picture.shape[:2])
    light = 1 - rng.uniform(0.1, 0.2) * (down[:, None] ** 2 + across**2)
    return _as_picture(picture * light[..., None].astype(np.float32))


def _grainy(picture: Picture, rng: Generator) -> Picture:
    """The texture of rough paper."""
    size = rng.integers(2, 7)
    grain = rng.standard_normal((picture.shape[0] // size + 1, picture.shape[1] // size + 1), np.float32)
    depth = rng.uniform(0.03, 0.07)
    return _as_picture(picture * (1 - depth + depth * cv2.resize(grain, picture.shape[1::-1]))[..., None])


def _labelled(picture: Picture, rng: Generator) -> Picture:
    """A provider's name in a corner, bare or on a plate, whatever lies beneath."""
    height, width = picture.shape[:2]
    name, size = str(rng.choice(_LABELS)), int(rng.integers(14, 26))
    length = text_width(name, size, 500)
    x, y = (width - length - size, size)[rng.random() < 0.25], (height - size, 2 * size)[rng.random() < 0.2]
    shade = int(rng.choice((60, 130, 160, 255)))
    page, colour = picture.copy(), (shade,) * 3
    if rng.random() < 0.5:
        corners = (x - size // 2, y - size - 2), (x + length + size // 2, y + size // 2)
        cv2.rectangle(page, *corners, (70,) * 3 if shade == 255 else _WHITE, -1)
        cv2.rectangle(page, *corners, colour, 2)
    print_text(page, name, (x, y), colour, size, 500)
    return page


def _as_picture(values: Array) -> Picture:
    return values.round().clip(0, 255).astype(np.uint8)


_RESTYLERS: dict[str, Callable[[Picture, Generator], Picture]] = {
    "sharpened": _sharpened,
    "bolder": _bolder,
    "saturation": _saturation,
    "uneven_light": _uneven_light,
    "whitened": _whitened,
    "unframed": _unframed,
    "turned": _turned,
    "warped": lambda picture, rng: drift(picture, rng, 0.01),
    "scattered": _scattered,
    "oversaturated": _oversaturated,
    "toned": _toned,
    "aged": _aged,
    "ghosted": _ghosted,
    "fringed": _fringed,
    "chequered": _chequered,
    "vignetted": _vignetted,
    "grainy": _grainy,
    "labelled": _labelled,
}
STYLES = tuple(_RESTYLERS)


def restyle(picture: Picture, rng: Generator, style: str) -> Picture:
    """Scale to about 1024 pixels, apply one of `STYLES`, and compress."""
    return repaint(_RESTYLERS[style](fit(picture, 1024), rng), rng, "jpeg")
