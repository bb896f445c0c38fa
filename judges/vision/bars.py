"""Black bars round a picture, as video models and some image models add them."""

import numpy as np

from babygen_eval.tasks.io.pictures import Array, Picture

BLACK = 45  # No channel of a bar is brighter, even when tinted.
BAR_SHARE = 0.7  # Of a row or column; a ring or a watermark may reach into the bar.
PROBES = 24
BLEND = 4  # Pixels beside a bar that are mixed with it.
LEAST_LIT = 1 / 8  # With a smaller share left, the picture is dark, not barred.
_WITHIN_FRAME = 0.93  # Share of a picture that a printed black frame leaves.

Window = tuple[int, int, int, int]  # Left, top, right, bottom.


def within_bars(picture: Picture) -> Window:
    """What is left of the picture without its bars; all of it if it has none, or is nothing else."""
    height, width = picture.shape[:2]
    top, bottom = _span(picture[:, :: max(width // PROBES, 1)])
    left, right = _span(picture[:: max(height // PROBES, 1)].transpose(1, 0, 2))
    if (top, bottom) == (0, height) and (left, right) != (0, width):  # Wide bars make every row look dark.
        top, bottom = _span(picture[:, left : right : max((right - left) // PROBES, 1)])
    elif (left, right) == (0, width) and (top, bottom) != (0, height):
        left, right = _span(picture[top : bottom : max((bottom - top) // PROBES, 1)].transpose(1, 0, 2))
    return left, top, right, bottom


def has_bars(picture: Picture) -> bool:
    """Whether more than a frame's width of the picture would pass for bars. A dark page is all bars."""
    spans = (_lit(lines[:, :: max(lines.shape[1] // PROBES, 1)]) for lines in (picture, picture.transpose(1, 0, 2)))
    height, width = (np.ptp(lit) + 1 if len(lit) else 0 for lit in spans)
    return bool(height * width < _WITHIN_FRAME * picture.shape[0] * picture.shape[1])


def _lit(lines: Array) -> Array:
    brightest = np.maximum(np.maximum(lines[..., 0], lines[..., 1]), lines[..., 2])
    return np.flatnonzero(np.count_nonzero(brightest < BLACK, axis=1) < BAR_SHARE * lines.shape[1])


def _span(lines: Array) -> tuple[int, int]:
    lit = _lit(lines)
    if len(lit) < max(len(lines) * LEAST_LIT, 4 * BLEND):
        return 0, len(lines)
    first, end = int(lit[0]), int(lit[-1]) + 1
    return first + BLEND * (first > 0), end - BLEND * (end < len(lines))
