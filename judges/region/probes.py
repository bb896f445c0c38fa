"""Measure each area's colours at probes, and decide from them where the paint is even and no limit is near.

Probes lie in zones. An area of one colour is one zone; a pattern has one for each set of paints that it allows.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.probes.arrays import Arrays, Batch, column_sums
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.rule import ProbeRule
from babygen_eval.judges.region.colours import PAINTED
from babygen_eval.judges.region.faults import DOUBT, EMPTY
from babygen_eval.judges.region.patterns import GRID, pattern_zones
from babygen_eval.judges.region.reading import HATCHING, Paint, Reading, lay_out
from babygen_eval.judges.region.verdict import Rule
from babygen_eval.judges.vision.colour import median_colour
from babygen_eval.judges.vision.geometry import window_of
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import RegionKey

_MOST_ZONES = 96
_IN_AN_AREA = 160  # Probes: enough to tell a share to within a few hundredths.
_COLOURS = 4  # The most that are told apart in a zone.
_SAME_COLOUR = 45  # Colour levels within which paint is one colour, the grain of a crayon included.
_SOLID = 7  # Pixels: paint fills a square of this side, and lines and lettering do not.
_MARGIN = 1.5  # A measure within this factor of its limit is left to the reader.
_UNEVEN = 0.1  # Of an area: the most that may be hatched.
_STREAKED = 0.25  # Of an area: the most that may lie on edges where the key has none.
_UNSORTED = 0.005  # Of an area: the most that may be in yet other colours.
_NEARLY_RIGHT = 0.8  # A pattern that scores more may be wrong only along thin lines, which the reader forgives.
_STRAY = 0.03  # Of the background: a caption, a watermark or the edge of padding inks less.


class Probes(NamedTuple):
    background: Batch  # A map.
    xs: Batch
    ys: Batch
    zones: Batch  # Numbered from 1.
    contrasts: Batch  # Colour levels between neighbouring pixels that make an edge.


class Measures(NamedTuple):
    colours: Batch  # (zones, 4, 3) the even colours in each zone,
    counts: Batch  # (zones, 4) and the probes that have them.
    tallies: Batch  # (zones, 7) probes that are unseen, painted, filled, inked, solid, on an edge, or in other colours.
    ink: Batch  # Pixels of ink: in all, on the background, and solid there.


class Plan(NamedTuple):
    rule: Rule
    areas: list[Paint]  # Each one as it is printed.
    firsts: Array  # Each one's first zone, and the number of zones.
    sizes: Array  # The probes in each zone.
    edgy: Array  # The zones in which a pattern has edges.
    background: int  # Pixels.


def compile_probes(key: RegionKey, sheet: Sheet) -> tuple[Plan, Probes] | None:
    """Not for a figure, which has no fixed place, nor for a key with close shades, as a derived one may have."""
    if key.derived or len(key.areas) > _MOST_ZONES or any(area.slack is not None for area in key.areas):
        return None
    rule = Rule(key, sheet.canvas)
    if (~_differ(rule.palette.astype(int)[:, None], rule.palette, _SAME_COLOUR)).sum() > len(rule.palette):
        return None
    layout = lay_out(tuple(area.shape for area in key.areas), sheet.canvas.shape)
    printed, places, zones, edgy, firsts = [], [], [], list[bool](), [0]
    for area, (box, inside, _) in zip(key.areas, layout.areas, strict=True):
        rows, columns = np.nonzero(inside)
        if not len(rows):
            return None
        # Steps of the golden ratio are in time with no width of a row.
        some = (np.arange(GRID**2 // 2 if area.pattern else _IN_AN_AREA) * 0.618034 % 1 * len(rows)).astype(int)
        rows, columns = rows[some], columns[some]
        grid, _, on_edges = pattern_zones(area.pattern) if area.pattern else (np.zeros((GRID, GRID), int), 0, [False])
        zones.append(firsts[-1] + grid[rows * GRID // inside.shape[0], columns * GRID // inside.shape[1]])
        places.append((columns + int(box.left), rows + int(box.top)))
        edgy.extend(on_edges)
        firsts.append(len(edgy))
        paper = tuple(median_colour(sheet.picture[window_of(box)][rows, columns]).tolist())
        printed.append(Paint(box, sheet.picture[:0], inside, paper, np.zeros((0, 3), np.uint8), 0, 0, 0))
    if len(edgy) > _MOST_ZONES:
        return None
    background, every = layout.background & sheet.canvas.fill(sheet.canvas.frame), np.concatenate(zones)
    sizes = np.bincount(every, minlength=len(edgy))
    plan = Plan(rule, printed, np.array(firsts), sizes, np.array(edgy), int(np.count_nonzero(background)))
    contrasts = np.repeat([PAINTED if area.pattern else _SAME_COLOUR for area in key.areas], list(map(len, zones)))
    xs, ys = np.concatenate(places, axis=1)
    return plan, Probes(background, xs, ys, every + 1, contrasts[:, None])


def measure(arrays: Arrays, aligned: Aligned, probes: Probes) -> Measures:
    xp, xs, ys, count = arrays.xp, probes.xs, probes.ys, _MOST_ZONES
    zones = xp.where(probes.zones > 0, probes.zones - 1, count)
    shown, printed = (arrays.ints(arrays.at(each, xs, ys)) for each in (aligned.picture, aligned.puzzle))
    steps = arrays.arange(4)[:, None]
    height, width = aligned.inked.shape[1:]
    across, down = xs[:, None] + steps % 2 * 2 - 1, ys[:, None] + steps // 2 * 2 - 1  # The four diagonal neighbours.
    around = arrays.ints(arrays.at(aligned.picture, across.clip(0, width - 1), down.clip(0, height - 1)))
    on_an_edge = _differ(around, shown[:, None], probes.contrasts[:, None]).any(axis=1)

    # Each round takes the colour of a zone's first unsorted probe, and all that is like it.
    unsorted, order, sorts = ~on_an_edge, arrays.arange(xs.shape[1]) + 0 * xs, on_an_edge * _COLOURS
    for _ in range(_COLOURS):
        firsts = arrays.minima(xp.where(unsorted, zones, count), count + 1, order).clip(0, xs.shape[1] - 1)
        alike = unsorted & ~_differ(shown, arrays.pick(shown, arrays.pick(firsts, zones)), _SAME_COLOUR)
        unsorted = unsorted ^ alike
        sorts = sorts + unsorted
    groups = xp.where(sorts < _COLOURS, zones * _COLOURS + sorts, count * _COLOURS)
    counts = arrays.sums(groups, count * _COLOURS)
    colours = column_sums(arrays, groups, count * _COLOURS, shown) // counts[..., None].clip(min=1)

    solid = arrays.dilate(~arrays.dilate(~aligned.inked, _SOLID), _SOLID)
    filled = ~arrays.dilate(~arrays.dilate(aligned.change > PAINTED, HATCHING), HATCHING)
    seen, filled, inked, is_solid = (
        arrays.at(each, xs, ys) for each in (aligned.visible, filled, aligned.inked, solid)
    )
    painted = _differ(shown, printed, PAINTED)
    flags = xp.stack([~seen, painted, filled | painted, inked & painted, is_solid, on_an_edge, unsorted], axis=2)
    ink = [arrays.count(each) for each in (aligned.inked, aligned.inked & probes.background, solid & probes.background)]
    found = colours.reshape(-1, count, _COLOURS, 3), counts.reshape(-1, count, _COLOURS)
    colours, counts, tallies = (
        xp.asarray(each, dtype=xp.int16) for each in (*found, column_sums(arrays, zones, count, flags))
    )
    return Measures(colours, counts, tallies, xp.stack(ink, axis=1))


def decide(plan: Plan, measures: Measures) -> Judgement | None:
    starts, count = plan.firsts[:-1], plan.firsts[-1]
    tallies, sizes = measures.tallies[:count].astype(int), np.add.reduceat(plan.sizes, starts)
    tallies[plan.edgy, -2] = 0  # Edges are expected there.
    unseen, cover, filled, inked, solid, edges, unsorted = np.add.reduceat(tallies, starts).T / sizes
    ink, stray, stray_solid = measures.ink.tolist()
    uneven = (filled - cover).max() > _UNEVEN or unsorted.max() > _UNSORTED or stray > _STRAY * plan.background
    if uneven or unseen.any() or _MARGIN * stray_solid > plan.rule.smallest_patch(plan.areas):
        return None
    paints: list[Paint | None] = []
    for index, (area, bare) in enumerate(zip(plan.rule.key.areas, plan.areas, strict=True)):
        own = slice(*plan.firsts[index : index + 2])
        colours, counts = measures.colours[own].reshape(-1, 3), measures.counts[own].ravel()
        kept = np.flatnonzero((counts > 0) & (bool(area.pattern) | _differ(colours, np.array(bare.paper), PAINTED)))
        if cover[index] > _UNEVEN and not len(kept):
            return None
        paint = replace(
            bare,
            colours=colours[kept].astype(np.uint8),
            cover=cover[index],
            inked=inked[index] / max(cover[index], 1e-6),
            solid=round(solid[index] * bare.size),
            shares=counts[kept] / (sizes[index] if area.pattern else max(counts[kept].sum(), 1)),
            zones=kept // _COLOURS,
        )
        paints.append(paint)
    judgement, excesses = plan.rule.weigh(Reading(paints, [], stray / max(plan.background, 1), stray / max(ink, 1)))
    near_a_limit = any(1 / _MARGIN < excess < DOUBT * _MARGIN**0.5 for excess in excesses)
    near_empty = ((cover > EMPTY / _MARGIN) & (cover < EMPTY * _MARGIN)).any()
    thin = judgement.reason == "wrong_pattern" and judgement.score > _NEARLY_RIGHT
    streaked = judgement.verdict == "correct" and edges.max() > _STREAKED
    return None if near_a_limit or near_empty or thin or streaked else judgement


PROBES = ProbeRule(compile_probes, measure, decide)


def _differ(ours: Batch, theirs: Batch, levels: Batch) -> Batch:
    apart = abs(ours - theirs) > levels
    return apart[..., 0] | apart[..., 1] | apart[..., 2]
