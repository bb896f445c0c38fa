"""The window is filled from the rest of the pattern, by every repeat that the pattern has or by its mirror."""

import numpy as np
from scipy import fft

from babygen_eval.tasks.procedural.suite.tiled.colour_completion import colour_completion
from tests.tasks.suite.drafts import crop, right_places
from tests.tasks.suite.paint_maps import clashes, every_form, paint_map

STEP = 2  # Repeats are sought at every second pixel, which the margin round each colour allows for.


def repeats(pattern):
    """Every (down, across) by which the pattern slides onto itself, while a good part of it still overlaps."""
    size = [fft.next_fast_len(2 * side) for side in pattern.shape]

    def overlap(masks):
        power = sum(np.abs(fft.rfft2(mask.astype(float), size)) ** 2 for mask in masks)
        return fft.irfft2(power, size)

    shared, alike = overlap([pattern > 0]), overlap([pattern == paint for paint in range(1, pattern.max() + 1)])
    slides = np.argwhere((shared - alike < 0.5) & (shared > 0.15 * shared.max()))
    return (slides + pattern.shape) % size - pattern.shape


def by_repeats(pattern, top, left, side):
    """For each paint, where any repeat puts it in the window."""
    rows, columns = pattern.shape
    padded, placed = np.pad(np.uint8(1) << pattern, ((rows,), (columns,))), np.zeros((side, side), np.uint8)
    for down, across in repeats(pattern):
        placed |= padded[rows + top + down :, columns + left + across :][:side, :side]
    return placed & ~np.uint8(1)


def test_only_the_keyed_patch_continues_the_pattern():
    for case, puzzle in every_form(colour_completion, ("tiles", "stripes", "rosette", "kaleidoscope")):
        marks, hole = puzzle.landmarks, puzzle.key.hole
        paints = paint_map(puzzle.picture, marks["palette"], margin=1)
        pattern, patches = crop(paints, marks["pattern"]).copy(), [crop(paints, box) for box in marks["options"]]
        top, left, side = (
            round(n) for n in (hole.top - marks["pattern"].top, hole.left - marks["pattern"].left, hole.width)
        )
        pattern[top : top + side, left : left + side] = 0
        if "repeat" in puzzle.prompt:
            patches = [patch[top % STEP :: STEP, left % STEP :: STEP] for patch in patches]
            side = min(patches[0].shape)
            patches = [patch[:side, :side] for patch in patches]
            placed, area = by_repeats(pattern[::STEP, ::STEP], -(-top // STEP), -(-left // STEP), side), STEP**2
        else:
            assert "mirror" in puzzle.prompt or "symmetric" in puzzle.prompt
            assert not clashes(pattern, pattern[:, ::-1]), case
            placed, area = np.uint8(1) << pattern[:, ::-1][top : top + side, left : left + side] & ~np.uint8(1), 1

        # Only pixels on which all repeats agree count, which leaves out those near a change of colour.
        is_settled = (placed > 0) & (placed & (placed - 1) == 0)
        wanted = np.where(is_settled, np.log2(np.maximum(placed, 1)), 0)
        wrong = [area * clashes(patch, wanted) for patch in patches]
        assert {place for place, pixels in enumerate(wrong) if not pixels} == right_places(puzzle.key), (case, wrong)
        assert sorted(wrong)[1] > 100, (case, wrong)
        shown = patches[0] > 0
        assert (placed[shown] > 0).mean() > 0.9 and is_settled[shown].mean() > 0.6, case
