"""The ways in which the paint in one area can depart from the key."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from babygen_eval.judges.judgement import Reason
from babygen_eval.judges.region.colours import name_of, passes_for
from babygen_eval.judges.region.patterns import compare_edges, departure
from babygen_eval.judges.region.reading import Paint
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Shape, bounds
from babygen_eval.tasks.keys.region import Area

DOUBT = 1.4  # Until a measure is this many times its limit below, the judge cannot tell.
EMPTY = 0.12  # Of an area. With less paint than this, it was left alone.
TOUCHED = 0.27  # Of an area, or of the background, that should stay bare. Less is a spill or a passing line.
_UNPAINTED = 0.25  # Of an area. Careless filling leaves less bare.
_OTHER_COLOUR = 0.17  # Of an area's paint. Highlights and a neighbour's spill take less.
_OTHER_PATTERN = 0.01  # Of a piece. One of nine tiles with its diagonal turned changes three times this.
_OTHER_SIZE = 0.15  # Of a figure's width or height. The steps in a sequence of sizes are larger.
_OTHER_LINES = 0.06  # Of a figure's edges. The hand of a clock is more.
_OTHER_ANGLE = 10  # Degrees between a figure's edges and the pattern's. A hexagon's differ from a pentagon's by 18.


@dataclass(frozen=True)
class Fault:
    reason: Reason
    sentence: str
    excess: float  # The measure, as a multiple of its limit.
    shape: Shape | None  # None where nothing was drawn.
    credit: float = 0  # For an area that should be painted, how much of it is right all the same.

    def gravity(self) -> float:
        """Faults that are beyond doubt are equally grave, so the first of them is told."""
        return min(self.excess, DOUBT)


def check_painted(wanted: Area, paint: Paint | None, rivals: Array, right: float) -> list[Fault]:
    """Each way in which an area that should be painted may be at fault. `right` is the share in the key's colour."""
    if paint is None:
        return [Fault("unclear", f"The output does not show {wanted.name}", 1, None)]
    if paint.cover < EMPTY:
        return [Fault("missing_marks", f"Did not paint {wanted.name}", math.inf, None)]
    faults = _of_colour(wanted, paint, right) if wanted.colour else _of_pattern(wanted, paint, rivals)
    return [*_of_figure(wanted, paint), *faults]


def check_bare(bare: Area | None, paint: Paint, palette: Array, blot: float, logo: float) -> Fault | None:
    """For an area that should stay as printed, or for a patch of the background.

    Solid paint counts from `blot` pixels if it has a colour of the key's `palette`, and from `logo` if not.
    """
    touched = paint.cover * paint.inked / TOUCHED if bare else 0
    if max(touched, paint.solid / blot) <= 1 / DOUBT**2:
        return None
    colour = np.array([paint.colour], np.uint8)
    known = passes_for(colour, palette, palette).any()
    excess = max(touched, paint.solid / (blot if known else logo))
    if passes_for(colour, np.array([paint.paper], np.uint8), palette).all():  # The print, repainted.
        return None
    if bare:
        return Fault("extra_marks", f"Also painted {bare.name}", excess, bare.shape)
    return Fault("extra_marks", f"Painted {name_of(paint.colour)} outside the areas", excess, paint.box)


def colour_name(wanted: Area) -> str:
    return name_of(tuple(bytes.fromhex(wanted.colour[1:]))) if wanted.colour else "pattern"


def _of_colour(wanted: Area, paint: Paint, right: float) -> Iterator[Fault]:
    found, answer = name_of(paint.colour), colour_name(wanted)
    found = "in several colours" if right > _OTHER_COLOUR else f"another {found}" if found == answer else found
    # In a tiny cell, a pixel or two blend with the next.
    limit = min(_OTHER_COLOUR + 2 / (len(paint.colours) if paint.shares is None else paint.size), 0.5)
    sentence = f"Painted {wanted.name} {found}; the answer is {answer}"
    yield Fault("wrong_colour", sentence, (1 - right) / limit, wanted.shape)
    sentence = f"Painted only {paint.cover:.0%} of {wanted.name}"
    yield Fault("incomplete", sentence, (1 - paint.cover) / _UNPAINTED, wanted.shape, paint.cover * right)


def _of_pattern(wanted: Area, paint: Paint, rivals: Array) -> Iterator[Fault]:
    share, where = departure(wanted.pattern, paint, rivals)
    # Bare paper costs its share, and wrong paint three times that: stripes of any colour are often right by chance.
    bare = min(1 - paint.cover, share)
    credit = max(1 - bare - 3 * (share - bare), 0)
    reason: Reason = "incomplete" if bare > max(share / 2, EMPTY) else "wrong_pattern"
    sentence = f"The paint in {wanted.name} departs from the pattern over {share:.0%} of it"
    yield Fault(reason, sentence, share / _OTHER_PATTERN, where, credit)


def _of_figure(wanted: Area, paint: Paint) -> Iterator[Fault]:
    if wanted.slack is None:
        return
    box, found = bounds(wanted.shape), paint.box
    sides = np.array([(box.width, box.height), (found.width, found.height)]).clip(1)
    lacking, angle = compare_edges(wanted.pattern or (str(wanted.colour),), paint)
    for how, excess in (
        ("has another size", ((np.ptp(sides, axis=0) - 2) / sides.min(axis=0)).max() / _OTHER_SIZE),  # Blur adds 2.
        ("is in another place", np.abs(np.subtract(found, box)).max() / max(wanted.slack, 1)),
        ("has another shape", max(lacking / _OTHER_LINES, angle / _OTHER_ANGLE)),
    ):
        yield Fault("wrong_pattern", f"The figure drawn for {wanted.name} {how}", float(excess), found)
