"""Is the page plain: its print in place, and nothing on it but clear ink? Only then can measurements decide."""

from typing import NamedTuple

import numpy as np

from babygen_eval.judges.probes.arrays import Arrays, Batch
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.vision.faint import HALO, PALEST_MARK
from babygen_eval.judges.vision.ink import OPPONENT_GAIN, STRONG_CHANGE
from babygen_eval.judges.vision.sheet import Sheet

_PRINT_PROBES = 900
_BESIDE_INK = 5  # Pixels: the side of the square that a stroke's blur spoils.
_MOST_PALE = 0.03  # Share of the puzzle. With more, the page is mottled, shaded or tinted.
_PALE_LISTED = 2**13  # Pixels: that share of the largest puzzle.
_TILE, _TILES = 16, 40  # Pixels a side, and enough tiles for any canvas.
_IN_A_STROKE = 8  # Pale pixels in a tile: a hair line across it leaves more, and noise fewer.

_LEAST_AGREEMENT = 0.86  # A little above what the readers ask of a faithful output.
_LEAST_CLEAR = 0.25  # Share of the print that is not drawn over.
_LEAST_SHOWN = 0.9  # Share of the print. With less in view, the fit may have slipped by a row.
_PALE_MARK = 24  # Pixels: somewhat fewer than the readers take for a mark.
_CLEAR_INK = 60  # Pixels of strong change, beside which pale grey is a shadow or a watermark.


class PageProbes(NamedTuple):
    flat: Batch  # A map of where the print has no edge nearby.
    area: Batch  # The puzzle's, in pixels.
    xs: Batch  # (n, 4): blocks of 2 x 2 pixels on and beside the print's edges,
    ys: Batch
    colours: Batch  # (n, 3) and their mean colours.
    real: Batch


class PageMeasures(NamedTuple):
    agreement: Batch  # Correlation with the print, where that is visible and not drawn over.
    clear: Batch  # The share of the print that this is.
    shown: Batch  # The share of the print that is visible.
    strong: Batch  # Pixels of strong change.
    pale: Batch  # Share of the puzzle that is flat print, faintly changed, away from strong change.
    pale_colour: Batch  # Such pixels that are not ink, lie in strokes or patches, and add a colour,
    pale_grey: Batch  # or add none.
    is_listed: Batch


def compile_page(sheet: Sheet) -> PageProbes:
    sample = sheet.print_sample
    some = np.s_[:: len(sample.rows) // _PRINT_PROBES + 1]
    xs, ys = 2 * sample.columns[some, None] + (0, 1, 0, 1), 2 * sample.rows[some, None] + (0, 0, 1, 1)
    return PageProbes(
        sheet.flat, np.prod(sheet.canvas.inner, dtype=np.float32), xs, ys, sample.colours[some], np.ones(len(xs), bool)
    )


def measure_page(arrays: Arrays, aligned: Aligned, probes: PageProbes) -> PageMeasures:
    xs, ys = probes.xs[..., 0], probes.ys[..., 0]
    shown = probes.real & arrays.at(aligned.visible, xs, ys)
    clear = shown & ~arrays.at(arrays.dilate(aligned.inked, _BESIDE_INK), xs, ys)
    blocks = arrays.floats(arrays.at(aligned.picture, probes.xs, probes.ys))
    seen = (blocks[:, :, 0] + blocks[:, :, 1] + blocks[:, :, 2] + blocks[:, :, 3]) / 4
    total = arrays.floats(arrays.count(probes.real)).clip(min=1)
    strong = aligned.change > STRONG_CHANGE
    pale = (aligned.change > PALEST_MARK) & probes.flat & ~arrays.dilate(strong, HALO)
    return PageMeasures(
        _correlation(arrays, probes.colours, seen, clear),
        arrays.count(clear) / total,
        arrays.count(shown) / total,
        arrays.count(strong),
        arrays.count(pale) / probes.area,
        *_pale_strokes(arrays, aligned, pale & ~aligned.inked),
        aligned.is_listed,
    )


def is_plain(page: PageMeasures) -> bool:
    """From one output's measures."""
    in_place = page.agreement >= _LEAST_AGREEMENT and page.clear >= _LEAST_CLEAR and page.shown >= _LEAST_SHOWN
    pale_marks = page.pale_colour + (page.pale_grey if page.strong < _CLEAR_INK else 0)
    return bool(in_place and page.is_listed and page.pale < _MOST_PALE and pale_marks < _PALE_MARK)


def _correlation(arrays: Arrays, printed: Batch, seen: Batch, counted: Batch) -> Batch:
    weights = arrays.floats(counted)[..., None]
    count = weights.sum(axis=1, keepdims=True).clip(min=1)
    printed, seen = ((each - (each * weights).sum(axis=1, keepdims=True) / count) * weights for each in (printed, seen))
    shared, ours, theirs = ((a * b).sum(axis=(1, 2)) for a, b in ((printed, seen), (printed, printed), (seen, seen)))
    return shared / arrays.xp.sqrt(ours * theirs + 1)


def _pale_strokes(arrays: Arrays, aligned: Aligned, pale: Batch) -> tuple[Batch, Batch]:
    xp, (xs, ys, real) = arrays.xp, arrays.listed(pale, _PALE_LISTED)
    before, after = (_opponents(arrays, arrays.at(each, xs, ys)) for each in (aligned.puzzle, aligned.picture))
    # Black, white or grey draws the print's colour towards neutral, and never past it.
    added = xp.maximum(after - before.clip(min=0), before.clip(max=0) - after)
    coloured = xp.maximum(added[0], added[1]) * OPPONENT_GAIN > arrays.at(aligned.change, xs, ys)
    tiles = xp.where(real, (ys // _TILE * _TILES + xs // _TILE) * 2 + ~coloured, 2 * _TILES**2)
    counts = arrays.sums(tiles, 2 * _TILES**2)
    counts = counts * (counts >= _IN_A_STROKE)
    return counts[:, 0::2].sum(axis=1), counts[:, 1::2].sum(axis=1)


def _opponents(arrays: Arrays, colours: Batch) -> Batch:
    colours = arrays.floats(colours)
    red, green, blue = colours[..., 0], colours[..., 1], colours[..., 2]
    return arrays.xp.stack([red - green, (red + green) / 2 - blue])
