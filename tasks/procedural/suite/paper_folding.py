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
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.choices import moved, multiple_choice
from babygen_eval.tasks.procedural.suite.cutouts import cutout, placed, print_shape, under_ink
from babygen_eval.tasks.procedural.suite.folds import SHEETS, Fold, Folding, foldings
from babygen_eval.tasks.procedural.suite.page import Panel
from babygen_eval.tasks.procedural.suite.style import Style, random_style
from babygen_eval.tasks.procedural.suite.wording import ask_for_rings
from babygen_eval.tasks.procedural.surface import Colour, lighter, oval, pick, sample, square

_OPTIONS = 6
# By difficulty.
_FOLDS = ((1,), (1, 2), (2,), (2, 3), (3, 3, 3, 2))
_CUTS = ((1,), (1,), (1, 2, 2), (2,), (2,))
_RADII = ((0.32, 0.42), (0.3, 0.4), (0.25, 0.35), (0.21, 0.28), (0.19, 0.24))  # Of a cut; the sheet's is 1.

_SHAPES = ("circle", "square", "triangle", "triangle", "diamond", "heart", "half disc", "drop", "set square")
_BRIDGE = 0.07  # The narrowest strip of paper that is left beside a cut.
_LEAST_CUT = 0.025  # The area of the smallest piece that is cut out.
_TRIES = 16  # Sets of cuts, for one choice of foldings.
_PATIENCE = 25  # Attempts, after which there is one cut fewer: some sheets have no room for many.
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
    question, steps = _draw_steps(style, cases[right], side, colour)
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
    radius, names = rng.uniform(*_RADII[difficulty - 1]), sample(rng, _SHAPES, 3)
    points = np.vstack([_LATTICE, _RIM]) if sheet == "round" else _LATTICE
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
        if cuts in accepted or not _are_apart(cuts):
            continue
        shapes = [each.shape for each in cuts]
        if any((shape & way.stages[-1]).area < _LEAST_CUT for shape, way in product(shapes, ways)):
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
    for _ in range(40):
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


def _are_alike(paper: Array, other: Array) -> bool:
    """Also if one is the other turned."""
    differences = ((np.rot90(paper, turns) ^ other).astype(np.uint8) for turns in range(4))
    return not all(cv2.erode(each, _PLAIN_PATCH, borderValue=(0,)).any() for each in differences)


def _is_one_piece(paper: Array) -> bool:
    return cv2.connectedComponents(paper.astype(np.uint8), connectivity=4)[0] == 2  # The ground counts too.


def _draw_steps(style: Style, case: _Case, side: int, colour: Colour) -> tuple[Panel, list[Box]]:
    """Each step keeps its place within a faint outline of the whole sheet."""
    folding, pitch = case.folding, side + 36
    panel = Panel(style, (pitch * len(folding.stages), side + 36))
    boxes = [square(Point(pitch * (n + 0.5), panel.box.centre.y), side) for n in range(len(folding.stages))]
    for box, paper in zip(boxes, folding.stages, strict=True):
        outline = placed(SHEETS[folding.sheet], side / 2, box.centre).exterior
        for spot in shapely.line_interpolate_point(outline, np.arange(80) / 80, normalized=True):
            panel.disc(Point(spot.x, spot.y), 1, lighter(style.ink, 0.5))
        print_shape(panel, placed(paper, side / 2, box.centre), colour)
    print_shape(panel, placed(case.cuts, side / 2, boxes[-1].centre), style.paper)
    for box, paper, fold in zip(boxes, folding.stages, folding.folds, strict=False):
        _draw_fold(panel, box, paper, fold)
    for box in boxes[:-1]:
        x, y = box.right + 18, box.centre.y
        panel.polygon(np.array([(x - 5, y - 8), (x + 6, y), (x - 5, y + 8)]), style.accent)
    free = _place_for_scissors(case)
    _draw_scissors(panel, free * side / 2 + boxes[-1].centre, np.subtract(case.cuts.centroid.coords[0], free))
    return panel, boxes


def _draw_fold(panel: Panel, box: Box, paper: Geometry, fold: Fold) -> None:
    ink, flap = panel.style.ink, paper - fold.kept
    start, end = shapely.get_coordinates(placed(fold.crease & paper, box.width / 2, box.centre))[[0, -1]].tolist()
    panel.dashes(Point(*start), Point(*end), ink, 1.5, 5)
    middle = np.array(flap.centroid.coords[0])
    reach = (middle @ fold.normal - fold.offset) * box.width / 2
    foot = middle * box.width / 2 + box.centre - reach * fold.normal
    along = np.linspace(1, -1, 21)[:, None]
    arc = foot + 1.3 * reach * (along * fold.normal + 0.36 * (0.6 - along**2) * fold.normal[::-1] * (1, -1))
    panel.line(arc[:-1], ink, 2)
    heading = (arc[-1] - arc[-3]) / math.dist(arc[-1], arc[-3])
    panel.arrow(Point(*(arc[-1] - 7 * heading)), Point(*(arc[-1] + 3 * heading)), ink, 3)


def _place_for_scissors(case: _Case) -> Array:
    """A little way off the folded paper, near the cuts. Rounded, so that the first of equals is the one taken."""
    spots = _LATTICE[np.abs(_LATTICE).max(axis=1) < 0.8]
    off_paper, off_cuts = (
        shapely.distance(each, shapely.points(spots)) for each in (case.folding.stages[-1], case.cuts)
    )
    return np.asarray(spots[(np.abs(off_paper - 0.34) + off_cuts / 20).round(4).argmin()])


def _draw_scissors(panel: Panel, centre: Array, heading: Array) -> None:
    frame = np.array([heading, heading[::-1] * (-1, 1)]) / np.hypot(*heading)
    for side in (1, -1):
        for part in (np.array([(15, 7 * side), (-7, -4 * side)]), oval(-11, -6.5 * side, 4.5)):
            panel.line(part @ frame + centre, panel.style.ink, 2)
