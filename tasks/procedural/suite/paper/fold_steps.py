"""The strip of pictures that shows paper being folded and cut."""

import math
from itertools import product

import numpy as np
import shapely
from shapely import Geometry

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Point
from babygen_eval.tasks.procedural.suite.kit.cutouts import placed, print_shape
from babygen_eval.tasks.procedural.suite.kit.page import Panel
from babygen_eval.tasks.procedural.suite.kit.style import Style
from babygen_eval.tasks.procedural.suite.paper.folds import SHEETS, Fold, Folding
from babygen_eval.tasks.procedural.surface import Colour, lighter, oval, square


def draw_steps(style: Style, folding: Folding, cuts: Geometry, side: int, colour: Colour) -> tuple[Panel, list[Box]]:
    """Each step keeps its place within a faint outline of the whole sheet."""
    pitch = side + 36
    panel = Panel(style, (pitch * len(folding.stages), side + 36))
    boxes = [square(Point(pitch * (n + 0.5), panel.box.centre.y), side) for n in range(len(folding.stages))]
    for box, paper in zip(boxes, folding.stages, strict=True):
        outline = placed(SHEETS[folding.sheet], side / 2, box.centre).exterior
        for spot in shapely.line_interpolate_point(outline, np.arange(80) / 80, normalized=True):
            panel.disc(Point(spot.x, spot.y), 1, lighter(style.ink, 0.5))
        print_shape(panel, placed(paper, side / 2, box.centre), colour)
    print_shape(panel, placed(cuts, side / 2, boxes[-1].centre), style.paper)
    for box, paper, fold in zip(boxes, folding.stages, folding.folds, strict=False):
        _draw_fold(panel, box, paper, fold)
    for box in boxes[:-1]:
        x, y = box.right + 18, box.centre.y
        panel.polygon(np.array([(x - 5, y - 8), (x + 6, y), (x - 5, y + 8)]), style.accent)
    free = _place_for_scissors(folding, cuts)
    _draw_scissors(panel, free * side / 2 + boxes[-1].centre, np.subtract(cuts.centroid.coords[0], free))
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


def _place_for_scissors(folding: Folding, cuts: Geometry) -> Array:
    """A little way off the folded paper, near the cuts. Rounded, so that the first of equals is the one taken."""
    spots = np.array(list(product(range(-9, 10), repeat=2))) / 12
    off_paper, off_cuts = (shapely.distance(each, shapely.points(spots)) for each in (folding.stages[-1], cuts))
    return np.asarray(spots[(np.abs(off_paper - 0.34) + off_cuts / 20).round(4).argmin()])


def _draw_scissors(panel: Panel, centre: Array, heading: Array) -> None:
    frame = np.array([heading, heading[::-1] * (-1, 1)]) / np.hypot(*heading)
    for side in (1, -1):
        for part in (np.array([(15, 7 * side), (-7, -4 * side)]), oval(-11, -6.5 * side, 4.5)):
            panel.line(part @ frame + centre, panel.style.ink, 2)
