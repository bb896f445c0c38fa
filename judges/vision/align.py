"""Register an output to its puzzle."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from babygen_eval.judges.vision.bars import Window, within_bars
from babygen_eval.judges.vision.canvas import Transform, shrink, with_knots
from babygen_eval.judges.vision.colour_histogram import foreign_pixels
from babygen_eval.judges.vision.fitting import Fit, Samples, fit_affine, fit_bend, grey_pyramid, masked_pyramid
from babygen_eval.judges.vision.ink import STRONG_CHANGE
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.judges.vision.starts import (
    Matches,
    centred_starts,
    lattice_starts,
    match_features,
    profile_start,
    stretched_start,
    unusual_starts,
    usual_starts,
)
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

KNOTS = 9  # Six spans over the canvas: follows a generator's drift, but is too stiff to explain ink away.
_SUPPLE_KNOTS = 15  # Twelve spans, each about an option wide.
_FAITHFUL = 0.92  # Below this correlation, ink, a lost border or local drift may have spoilt the fit.
_LEFT_UNEXPLAINED = 0.55  # Of the stiff fit's shortfall. Bending round ink, or towards another puzzle, gains less.
_GAIN_BY_LEVEL = 0.03  # A finer level seldom correlates better than a coarser, and then by less than this.
_CONVINCING = 0.8  # Below this correlation, other starts are worth their cost.
_FAIR = 0.5  # Unrelated pictures stay below this.
_HOPELESS = 0.3  # No refinement or bend makes a good fit of less.
_UNRELATED = 0.1  # A coarse fit that stays below this has nothing to follow.
_UNTOUCHED = 0.6  # Share of the print. A pixel out of place, or on a sibling puzzle, less than this is the same.
_SAVED_AGAIN = 8  # Colour levels that saving a file may cost.
_FLAWLESS = 0.93  # With the paint left out, a fit should reach this.
_UNBEATABLE = 0.99  # At the coarse level; a fit one cell off on a periodic grid stays below it.
_ON_ITS_CELL = 0.988  # A slip by one cell of thirty costs more than this.
_COARSE_PERIOD = 16  # Canvas pixels; a finer grid is a blur at a quarter of the size.
_MOST_SLIPS = 3
_MOST_REFINED = 3  # Starts of one search.
_LEAST_LEFT = 0.15  # Share of the samples that a fit round paint, or within the border, needs.
_BORDER = 24  # Canvas pixels: a printed frame, and its blur at the coarse levels.
RIGID = 0.97  # Above this, there is nothing for a local warp to gain.
_SAME_START = 3.0  # Canvas pixels within which two fits are one.
MAX_SKEW = 0.25  # No generator turns or shears the page this far; a fit that does has found something else.
LEAST_SCALE = 0.02  # A fit that shrinks the puzzle further has collapsed.
_FINE_STEPS = 3  # At full size, the coarser fit needs only a touch.
_AFFINE_DECIMALS, _BEND_DECIMALS = 5, 2  # Stored to a hundredth of a pixel.

SamplesByLevel = Callable[[int], Samples]


class Page:
    """An output at about the canvas's scale, ready to be fitted."""

    def __init__(self, sheet: Sheet, output: Picture) -> None:
        self.factor = reduction(sheet, output.shape)
        self.reduced = shrink(output, self.factor)
        height, width = self.reduced.shape[:2]
        self.window: Window = (0, 0, width, height) if sheet.has_bars else within_bars(self.reduced)
        left, top, right, bottom = self.window
        self.picture = self.reduced[top:bottom, left:right]  # Without any black bars.
        self.pyramid = grey_pyramid(self.picture)
        self.starts = usual_starts(sheet.canvas, sheet.content_boxes, self.pyramid[0])
        self._sheet = sheet

    @cached_property
    def stretched(self) -> Picture:
        """Over the puzzle's frame, as an output lies that was drawn on the puzzle's own pixels."""
        return self._sheet.canvas.padded(self.reduced)

    @cached_property
    def matches(self) -> Matches:
        return match_features(self._sheet.canvas, self._sheet.features, self.pyramid)

    def features_found(self) -> float:
        return self.matches.found


def reduction(sheet: Sheet, shape: tuple[int, ...]) -> int:
    """The whole factor that shrinks an output of this shape to about the canvas's scale."""
    factor = max(int(max(shape[:2]) / sheet.canvas.side + 0.25), 1)
    return min(factor, max(round(min(shape[:2]) / min(sheet.canvas.inner)), 1))


def as_transform(fit: Fit, factor: int, window: Window) -> Transform:
    """A fit to a page's pyramid, as a map into the whole output."""
    matrix = fit.matrix * factor
    matrix[:, 2] += np.array(window[:2]) * factor + (factor - 1) / 2
    bend = () if fit.offsets is None else tuple(fit.offsets.astype(float).round(_BEND_DECIMALS).ravel().tolist())
    return Transform(affine=tuple(matrix.round(_AFFINE_DECIMALS).ravel()), bend=bend)


@dataclass(frozen=True)
class Alignment:
    fit: Fit
    features_found: Callable[[], float] | None  # Share of the puzzle's features seen anywhere, if the fit is poor.


def first_fit(sheet: Sheet, page: Page) -> Fit:
    """The best of the usual framings. Most outputs need no other."""
    best = _best_of(sheet, sheet.samples, page.pyramid, page.starts, Fit(page.starts[1]))
    if best.score >= _CONVINCING:
        return best
    starts = _distinct(sheet, page.starts + centred_starts(sheet.canvas, page.pyramid[0]))
    return _best_of(sheet, sheet.samples, page.pyramid, starts[len(_distinct(sheet, page.starts)) :], best)


def improve_fit(sheet: Sheet, page: Page, best: Fit, is_buried: Callable[[], bool]) -> Alignment:
    """Try ever rarer and costlier ideas, until the fit is convincing, or as good as a buried page allows."""
    if best.score < _FAITHFUL and (exact := _in_place(sheet, page, best, _SAVED_AGAIN)):
        return Alignment(exact, None)
    found = masked = None
    tried = list(page.starts)
    if _may_have_slipped(sheet, best.score) and not is_buried():
        best = _on_lattice(sheet, page, best)
    if best.score < _FAITHFUL and (ink := foreign_pixels(page.picture, sheet.colour_shares)) is not None:
        masked = masked_pyramid(page.picture, ink)
        best = _best_of(sheet, sheet.samples, masked, page.starts, best)
    if best.score < _CONVINCING:
        best = _from_close_by(sheet, page, stretched_start(sheet.canvas, page.picture), best)
    if _HOPELESS < best.score < _FAITHFUL and is_buried():
        return Alignment(_in_place(sheet, page, best, STRONG_CHANGE) or best, lambda: 0.0)
    is_elsewhere = best.score < _CONVINCING and not _fills_the_page(sheet, page, best)
    if is_elsewhere:
        starts = unusual_starts(sheet.canvas, sheet.content_boxes, sheet.pyramid, page.pyramid)
        best, tried = _best_of(sheet, sheet.samples, page.pyramid, starts, best), tried + starts
    if best.score < _CONVINCING:
        found = page.features_found
        if is_elsewhere and page.matches.start is not None:
            best = _from_close_by(sheet, page, page.matches.start, best)
    if best.score < _CONVINCING:
        best = _without_border(sheet, masked or page.pyramid, [best.matrix, *tried]) or best
    if _HOPELESS < best.score < _FAITHFUL:
        best = _loosened(sheet, masked or page.pyramid, best) or best
    if _HOPELESS < best.score < _CONVINCING:
        best = _in_place(sheet, page, best, STRONG_CHANGE) or best
    return Alignment(best, found)


def _without_border(sheet: Sheet, pyramid: list[Array], starts: list[Array]) -> Fit | None:
    """A convincing fit to the print within the border, which outweighs a sparse puzzle and may have been cropped."""
    border = ~sheet.canvas.fill(sheet.canvas.frame.grown(-_BORDER))
    samples = cache(lambda level: sheet.samples(level).outside(border))
    if any(len(samples(level).values) < _LEAST_LEFT * len(sheet.samples(level).values) for level in range(4)):
        return None
    best = _best_of(sheet, samples, pyramid, starts, Fit(starts[0]), _FAITHFUL)
    return best if best.score >= _CONVINCING else None


def _fills_the_page(sheet: Sheet, page: Page, fit: Fit) -> bool:
    """A fair fit whose corners are the output's own is no chance likeness, so no other place is worth searching."""
    return fit.score > _FAIR and len(_distinct(sheet, [fit.matrix, stretched_start(sheet.canvas, page.picture)])) == 1


def refit(sheet: Sheet, page: Page, known: Transform) -> Fit:
    """For a picture that lies much as an earlier one did."""
    matrix = known.shrunk(page.factor).matrix
    matrix[:, 2] -= page.window[:2]
    return _refine(sheet.samples, page.pyramid, matrix)


def _from_close_by(sheet: Sheet, page: Page, start: Array, rival: Fit) -> Fit:
    """Without the coarse levels, where fine print is blank and a cropped frame would drag the start off again."""
    fit = _refine(sheet.samples, page.pyramid, start, (1, 0), -1 if any(sheet.periods) else _HOPELESS)
    return fit if fit.score > rival.score and _is_upright(fit.matrix) else rival


def _in_place(sheet: Sheet, page: Page, rival: Fit, within: int) -> Fit | None:
    """The output as it lies, if more of the print is untouched that way. Paint sways a correlation, but not this."""
    sample, canvas = sheet.print_sample, sheet.canvas
    if (share := sample.untouched(page.stretched, within)) < _UNTOUCHED:
        return None
    fitted = as_transform(rival, 1, page.window)
    if rival.score > _HOPELESS:
        shown = sample.share_in(canvas.fill(fitted.covered(page.reduced)))
        if share < shown * sample.untouched(fitted.resample(page.reduced, canvas), within):
            return None
    matrix = stretched_start(sheet.canvas, page.reduced)
    matrix[:, 2] -= page.window[:2]
    return Fit(matrix, None, max(min(share, _FAITHFUL), rival.score))


def _loosened(sheet: Sheet, pyramid: list[Array], stiff: Fit) -> Fit | None:
    """Follow parts that have drifted each its own way, if that explains enough."""
    needed = 1 - _LEFT_UNEXPLAINED * (1 - stiff.score)
    fit = Fit(stiff.matrix, None if stiff.offsets is None else with_knots(stiff.offsets, _SUPPLE_KNOTS))
    for level in (2, 1, 0):
        fit = fit_bend(sheet.samples(level), pyramid, fit, _SUPPLE_KNOTS)
        if fit.score <= needed - level * _GAIN_BY_LEVEL:
            return None
    return None if any(sheet.periods) and fit.score < _FLAWLESS else fit  # It may have swallowed a whole row.


def _may_have_slipped(sheet: Sheet, score: float) -> bool:
    """Whether a fit with this score could be whole cells off, however convincing it is."""
    return score < _ON_ITS_CELL and any(sheet.periods)


def _on_lattice(sheet: Sheet, page: Page, best: Fit) -> Fit:
    """Start again without the coarsest level, then step from cell to cell while the fit improves."""
    levels = (2, 1, 0) if min(filter(None, sheet.periods)) >= _COARSE_PERIOD else (1, 0)
    starts = lattice_starts(sheet.canvas, sheet.textured_box, page.pyramid[0])
    pyramid = page.pyramid
    if best.score < _FLAWLESS:
        foreign = foreign_pixels(page.picture, sheet.colour_shares)  # Padding outshouts a faint grid.
        pyramid = pyramid if foreign is None else masked_pyramid(page.picture, foreign)
        starts = [profile_start(sheet.canvas, sheet.pyramid[0], page.pyramid[0]), *starts]
        starts += page.starts + centred_starts(sheet.canvas, page.pyramid[0])
        starts += unusual_starts(sheet.canvas, sheet.content_boxes, sheet.pyramid, page.pyramid)
        starts = _distinct(sheet, starts)
    else:
        starts = _distinct(sheet, [best.matrix, *starts])[1:]
    for start in starts:
        fit = _refine(sheet.samples, pyramid, start, levels)
        best = fit if fit.score > best.score and _is_upright(fit.matrix) else best
        if best.score >= _FLAWLESS:
            break
    steps = [sign * step for step in np.diag(sheet.periods) if step.any() for sign in (1, -1)]
    for _ in range(_MOST_SLIPS if best.score >= _CONVINCING / 2 else 0):
        moved = [np.column_stack([best.matrix[:, :2], best.matrix @ (*step, 1)]) for step in steps]
        fits = [fit_affine(sheet.samples(1), pyramid, matrix, _FINE_STEPS) for matrix in (best.matrix, *moved)]
        winner = max(fits, key=lambda fit: fit.score)
        if winner is fits[0] or (fit := _refine(sheet.samples, pyramid, winner.matrix, levels)).score <= best.score:
            break
        best = fit
    return best


def align_around(sheet: Sheet, page: Page, first: Fit, paint: Mask) -> Fit | None:
    """Fit again on the print that `paint` leaves alone, since a fit bends the page to explain solid paint away."""

    @cache
    def samples(level: int) -> Samples:
        side = 2 ** (level + 1) + 5  # Coarser levels blur the paint further.
        return sheet.samples(level).outside(
            cv2.dilate(paint.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)
        )

    if any(len(samples(level).values) < _LEAST_LEFT * len(sheet.samples(level).values) for level in range(4)):
        return None
    best = _best_of(sheet, samples, page.pyramid, [first.matrix, *page.starts], Fit(first.matrix, None, -1), _FLAWLESS)
    return best if best.score > first.score else None


def _best_of(
    sheet: Sheet,
    samples: SamplesByLevel,
    pyramid: list[Array],
    starts: list[Array],
    best: Fit,
    enough: float = _CONVINCING,
) -> Fit:
    coarse = []
    for start in _distinct(sheet, starts):
        coarse.append(fit_affine(samples(3), pyramid, start, least=_UNRELATED))
        if coarse[-1].score > _UNBEATABLE:
            break
    coarse.sort(key=lambda fit: -fit.score)
    ranked = [fit.matrix for fit in coarse if fit.score > _HOPELESS and _is_upright(fit.matrix)]
    for matrix in _distinct(sheet, ranked)[:_MOST_REFINED]:
        fit = _refine(samples, pyramid, matrix, least=_HOPELESS)
        if fit.score > best.score and _is_upright(fit.matrix):
            best = fit
        if best.score >= enough:
            break
    return best


def _refine(
    samples: SamplesByLevel, pyramid: list[Array], matrix: Array, levels: tuple[int, ...] = (2, 1, 0), least: float = -1
) -> Fit:
    """An affine fit under `least` is not worth bending. On a grid any is, since it may lie between two cells."""
    fit = fit_affine(samples(levels[0]), pyramid, matrix)
    is_lost = fit.score < least
    rigid = fit_affine(samples(0), pyramid, fit.matrix, steps=1 if is_lost else _FINE_STEPS)
    if rigid.score >= RIGID or (is_lost and rigid.score < least):
        return rigid
    for level in levels:
        fit = fit_bend(samples(level), pyramid, fit, KNOTS)
    return fit if fit.score > rigid.score else rigid


def _distinct(sheet: Sheet, matrices: list[Array]) -> list[Array]:
    left, top, right, bottom = sheet.canvas.frame
    corners = np.array([[left, right, left], [top, top, bottom], [1, 1, 1]])
    kept: list[Array] = []
    for matrix in matrices:
        if all(np.abs((matrix - other) @ corners).max() > _SAME_START for other in kept):
            kept.append(matrix)
    return kept


def _is_upright(matrix: Array) -> bool:
    (across, lean, _), (tilt, down, _) = matrix
    return bool(min(across, down) > LEAST_SCALE and abs(lean) < MAX_SKEW * across and abs(tilt) < MAX_SKEW * down)
