"""Paper is folded and cut: which option shows it opened out?

The options cross a few sets of cuts with a few ways of folding. So neither the cuts that show on the folded paper,
nor the symmetry that the folds give, is enough alone; and every option is the answer to some question.
"""

import math
from itertools import combinations, product
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.random import Generator
from shapely import Geometry

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.choices import moved, multiple_choice
from babygen_eval.tasks.procedural.suite.kit.cutouts import cutout, placed, print_shape, under_ink
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import random_style
from babygen_eval.tasks.procedural.suite.kit.wording import ask_for_rings
from babygen_eval.tasks.procedural.suite.paper.fold_steps import draw_steps
from babygen_eval.tasks.procedural.suite.paper.folds import SHEETS, Folding, foldings
from babygen_eval.tasks.procedural.surface import pick, sample

_OPTIONS = 6
# By difficulty.
_FOLDS = ((1,), (1, 2), (2,), (2, 3), (3, 3, 3, 2))
_CUTS = ((1,), (1,), (1, 1, 2), (1, 2, 2), (2,))
_RADII = ((0.32, 0.42), (0.3, 0.4), (0.25, 0.35), (0.23, 0.3), (0.21, 0.27))  # Of a cut; the sheet's is 1.

_SHAPES = ("circle", "square", "triangle", "triangle", "diamond", "heart", "half disc", "drop", "set square")
_BRIDGE = 0.07  # The narrowest strip of paper that is left beside a cut.
_LEAST_CUT = 0.48  # The area of the smallest piece that is cut out, over the square of the cut's radius.
_LEAST_MOVE = 0.32
_AT_THE_RIM = 0.2  # The share of attempts in which a cut may lie on the edge of the sheet.
_TRIES = 16  # Sets of cuts, for one choice of foldings.
_PATIENCE = 20  # Attempts, after which there is one cut fewer: some sheets have no room for many.
_ON_EDGE = 1e-6
_LATTICE = np.array(list(product(range(-12, 13), repeat=2))) / 12  # Every crease passes through some of these.
_RIM = np.array([(math.cos(n * math.pi / 8), math.sin(n * math.pi / 8)) for n in range(16)])
_SAMPLED = 64  # Points each way, at which sheets are compared.
_SAMPLES = np.array(list(product(np.linspace(-0.987, 0.987, _SAMPLED), repeat=2)))
_PLAIN_PATCH = np.ones((4, 4), np.uint8)  # Of samples: two options differ in at least one patch of this size.
_TITLES = ("Fold and cut", "Open it out", "Paper cutting", "Snip, snip!")


class _Cut(NamedTuple):
    name: str
    at: tuple[float, float]
    degrees: int
    radius: float

    @property
    def shape(self) -> Geometry:
        return placed(cutout(self.name), self.radius, self.at, self.degrees)


class _Case(NamedTuple):
    folding: Folding
    cuts: Geometry


def paper_folding(rng: Generator, difficulty: int) -> Draft:
    style, sheet = random_style(rng), pick(rng, ("square", "square", "round"))
    cuts, attempts = pick(rng, _CUTS[difficulty - 1]), 0
    while not (cases := _cases(rng, sheet, difficulty, max(cuts - attempts // _PATIENCE, 1))):
        attempts += 1
    right, side = int(rng.integers(_OPTIONS)), 2 * int(rng.integers(76, 88))
    colour = under_ink(pick(rng, [paint for name, paint in style.named_paints.items() if name != "yellow"]))
    options = [Panel(style, (side + 6, side + 6)) for _ in cases]
    for panel, case in zip(options, cases, strict=True):
        print_shape(panel, placed(SHEETS[sheet], side / 2, panel.box.centre), colour)
        for hole in case.folding.holes(case.cuts):
            print_shape(panel, placed(hole, side / 2, panel.box.centre), style.paper)
    question, steps = draw_steps(style, *cases[right], side, colour)
    page, key, where, panels = multiple_choice(rng, question, options, [right], _TITLES)
    prompt = ask_for_rings(
        rng,
        (
            "A sheet of paper is folded as the arrows show, and then cut through all its layers.",
            "The steps show paper being folded along the dashed creases and then cut right through.",
            "Someone folds a sheet step by step, then snips pieces out of the folded paper.",
        ),
        (
            "the option that shows the sheet opened out again, without being turned",
            "the picture of the paper once it is unfolded where it lies",
            "the sheet that you get by undoing the folds, with no turning",
        ),
    )
    assert where
    landmarks = {"steps": [moved(box, where) for box in steps], "sheets": [box.grown(-3) for box in panels]}
    return Draft(page.picture(), key, prompt, {**landmarks, "colour": colour, "ink": style.ink})


def _cases(rng: Generator, sheet: str, difficulty: int, count: int) -> list[_Case]:
    """The options in random order, or none if this attempt fails."""
    radius, names = rng.uniform(*_RADII[difficulty - 1]) * (1 if count == 1 else 0.85), sample(rng, _SHAPES, 3)
    points = np.vstack([_LATTICE, _RIM]) if sheet == "round" else _LATTICE
    if rng.random() > _AT_THE_RIM:
        points = points[Folding(sheet, ()).depths(points).min(axis=1) > _ON_EDGE]
    if not (found := _ways_to_fold(rng, sheet, difficulty, points, radius, count)):
        return []
    ways, sites = found

    def cut(name: str, site: Array) -> _Cut:
        creases = [
            fold.degrees for way in ways for fold in way.folds if abs(fold.offset - site @ fold.normal) < _ON_EDGE
        ]
        return _Cut(name, (site[0], site[1]), pick(rng, creases or [0]) + 90 * int(rng.integers(4)), radius)

    def altered(cuts: tuple[_Cut, ...]) -> tuple[_Cut, ...]:
        old, *rest = sample(rng, cuts)
        here = np.array(old.at)
        return (cut(*pick(rng, ((old.name, here), (old.name, pick(rng, sites)), (pick(rng, names), here)))), *rest)

    on_sheet, layers = shapely.contains_xy(SHEETS[sheet], _SAMPLES), [way.folded(_SAMPLES) for way in ways]
    accepted: list[tuple[_Cut, ...]] = []
    seen: list[Array] = []
    for _ in range(_TRIES):
        cuts = (
            altered(pick(rng, accepted)) if accepted else tuple(cut(name, pick(rng, sites)) for name in names[:count])
        )
        if cuts in accepted or not _are_apart(cuts) or any(_is_nudged(cuts[0], other) for other in accepted):
            continue
        shapes = [each.shape for each in cuts]
        if any((shape & way.stages[-1]).area < _LEAST_CUT * radius**2 for shape, way in product(shapes, ways)):
            continue
        removed = shapely.MultiPolygon(shapes)
        papers = [(on_sheet & ~shapely.contains_xy(removed, each)).reshape(_SAMPLED, _SAMPLED) for each in layers]
        pairs = [*combinations(papers, 2), *product(papers, seen)]
        if all(map(_is_one_piece, papers)) and not any(_are_alike(*pair) for pair in pairs):
            accepted.append(cuts)
            seen += papers
        if len(seen) == _OPTIONS:
            sets = [shapely.MultiPolygon([each.shape for each in cuts]) for cuts in accepted]
            return sample(rng, [_Case(*each) for each in product(ways, sets)])
    return []


def _ways_to_fold(
    rng: Generator, sheet: str, difficulty: int, points: Array, radius: float, cuts: int
) -> tuple[list[Folding], list[Array]] | None:
    """Two or three that end in different outlines, and the places for a cut that suit them all."""
    ways: list[Folding] = []
    count, suits, on_edge = pick(rng, (2, 3)), np.ones(len(points), bool), np.zeros(len(points), bool)
    for _ in range(20):
        possible = foldings(sheet, pick(rng, _FOLDS[difficulty - 1]))
        # Creases through the middle are the usual ones.
        way = min(sample(rng, possible, 2), key=lambda each: any(fold.offset for fold in each.folds))
        depths = way.depths(points)
        edges = np.abs(depths) < _ON_EDGE
        left = suits & (edges | (depths > radius + _BRIDGE)).all(axis=1)
        if _has_room(points[left], radius, cuts) and all(way.end != each.end for each in ways):
            ways, suits, on_edge = [*ways, way], left, on_edge | edges.any(axis=1)
        if len(ways) == count:
            return ways, [*points[suits], *points[suits & on_edge]]
    return None


def _has_room(sites: Array, radius: float, cuts: int) -> bool:
    return len(sites) > 1 and np.ptp(sites, axis=0).max() > (cuts - 1) * (2 * radius + _BRIDGE)


def _are_apart(cuts: tuple[_Cut, ...]) -> bool:
    return all(math.dist(a.at, b.at) > a.radius + b.radius + _BRIDGE for a, b in combinations(cuts, 2))


def _is_nudged(cut: _Cut, others: tuple[_Cut, ...]) -> bool:
    """Whether it is one of the others moved so little that it would take a ruler to tell."""
    return any(cut.name == other.name and 0 < math.dist(cut.at, other.at) < _LEAST_MOVE for other in others)


def _are_alike(paper: Array, other: Array) -> bool:
    """Also if one is the other turned."""
    differences = ((np.rot90(paper, turns) ^ other).astype(np.uint8) for turns in range(4))
    return not all(cv2.erode(each, _PLAIN_PATCH, borderValue=(0,)).any() for each in differences)


def _is_one_piece(paper: Array) -> bool:
    return cv2.connectedComponents(paper.astype(np.uint8), connectivity=4)[0] == 2  # The ground counts too.
