"""Square and round mazes with walls, and arrows at their gates."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Point, enclosing, polyline
from babygen_eval.tasks.keys.path import Edge
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.kit.page import Page
from babygen_eval.tasks.procedural.suite.kit.style import darker, random_style
from babygen_eval.tasks.procedural.suite.routes.mascots import ANIMALS, draw_mascot
from babygen_eval.tasks.procedural.suite.routes.maze_digging import Maze, dig
from babygen_eval.tasks.procedural.suite.routes.maze_floors import Floor, disc_floor, ring_floor, square_floor
from babygen_eval.tasks.procedural.surface import OVERSAMPLING, Colour, pick, sample, square

_ACROSS = ((7, 9), (9, 12), (12, 18), (18, 21), (22, 25))  # Rooms.
_ARROW, _LETTER = 30, 26  # Pixels beyond the rim that each takes.
_ARROW_SHAPE = np.array([(-13, -5), (-3, -5), (-3, -12), (13, 0), (-3, 12), (-3, 5), (-13, 5)])
_SHIFT = 3  # Fractional bits of the coordinates that OpenCV is given.
_COMPASS = ("right", "bottom right", "bottom", "bottom left", "left", "top left", "top", "top right")
# Not orange with purple or pink, which would meet in the pen's red.
_FADES = (
    ("blue", "turquoise"), ("blue", "purple"), ("blue", "green"), ("blue", "pink"), ("green", "turquoise"),
    ("green", "yellow"), ("turquoise", "yellow"), ("orange", "yellow"), ("pink", "purple"), ("green", "orange"),
)  # fmt: skip
_TITLES = ("Find the way out", "Maze", "Which way in?", "Labyrinth", "Maze time")
_NAMED = (
    "Only {0} leads to the exit. Draw the way from there through the maze in red.",
    "Go in by {0} and leave by the arrow that points outwards. Show your path with a red line.",
    "Draw a red line through the maze from {0} to the exit.",
    "With a red pen, trace the route that takes you from {0} to the way out.",
)
_UNNAMED = (
    "Just one of the arrows that point into the maze leads to the arrow that points out. Draw that path in red.",
    "Find the only entrance from which the exit can be reached, and trace the way through the maze with a red line.",
)
_RULES = ("Do not cross a wall.", "Stay between the walls.", "Keep to the corridors.", "Walls cannot be crossed.")


def maze_with_walls(rng: Generator, difficulty: int) -> Draft:
    floor = _floor(rng, int(rng.integers(*_ACROSS[difficulty - 1], endpoint=True)))
    maze = dig(rng, floor, 2 if difficulty == 1 else pick(rng, (2, 3, 3, 3)))
    extent, letters = np.ptp(floor.rim, axis=0), sample(rng, pick(rng, ("ABC", "123"))[: len(maze.entrances)])
    pitch, is_lettered = rng.uniform(560, 660) / extent.max(), rng.random() < 0.5
    wall = float(np.clip(pitch * rng.uniform(0.14, 0.38), 4, 18))
    width, height = np.ceil(extent * pitch + wall + 2 * (_ARROW + 4 + _LETTER * is_lettered)).astype(int).tolist()
    page = Page(rng, random_style(rng), (width, height), _TITLES)
    middle = np.array(page.body.centre)
    _paint_walls(rng, page, _wall_mask(rng, page, floor, maze, pitch, wall))
    if floor.hub:
        animal = pick(rng, list(ANIMALS))
        draw_mascot(page, animal, page.body.centre, 1.35 * (floor.hub * pitch - wall), page.style.paints[4])

    nodes = dict(zip(map(str, range(len(floor.centres))), polyline(middle + floor.centres * pitch), strict=True))
    doorways = {frozenset(each.rooms): each.points[len(each.points) // 2] for each in floor.walls}
    edges = [
        Edge(a=str(a), b=str(b), via=polyline(middle + doorways[frozenset((a, b))] * pitch) if floor.hub else ())
        for a, b in maze.passages
    ]
    names, zones, signs = [*(f"entrance {letter}" for letter in letters), "exit"], [], []
    for name, gate in zip(names, [*maze.entrances, maze.exit], strict=True):
        mouth = middle + gate.mouth * pitch
        arrow, label = (Point(*(mouth + gate.outward * (wall / 2 + away))) for away in (18, _ARROW + 18))
        heading, colour = (gate.outward, page.style.ink) if name == "exit" else (-gate.outward, page.style.accent)
        page.polygon(_ARROW_SHAPE @ np.array([heading, heading[::-1] * (-1, 1)]) + arrow, colour)
        zones.append(square(arrow, _ARROW))
        if is_lettered and name != "exit":
            page.text(name[-1], label, 26)
            zones[-1] = enclosing([zones[-1], square(label, _LETTER)])
        nodes[name] = polyline(mouth)[0]
        edges.append(Edge(a=name, b=str(gate.room)))
        signs.append((nodes[name], arrow, label))
    key = PathKey(
        size=page.size,
        terrain="maze",
        reach=pitch / 2,
        start=names[maze.right],
        end="exit",
        start_zone=zones[maze.right],
        end_zone=zones[-1],
        shortest=False,
        nodes=nodes,
        edges=tuple(edges),
    )
    entrance = key.start if is_lettered else _by_compass(maze)
    request = pick(rng, _NAMED).format(entrance) if entrance and rng.random() < 0.85 else pick(rng, _UNNAMED)
    landmarks = {"rim": middle + floor.rim * pitch, "gates": sorted(signs), "paper": page.style.paper}
    return Draft(page.picture(), key, f"{request} {pick(rng, _RULES)}", landmarks)


def _floor(rng: Generator, across: int) -> Floor:
    match pick(rng, ("square", "square", "disc", "rings")):
        case "square":
            return square_floor(*sample(rng, (across, across - pick(rng, (0, 0, across // 6)))))
        case "disc":
            return disc_floor(across + 1, pick(rng, (0, rng.uniform(0, math.pi / 2))))
    return ring_floor(across + 3, rng.uniform(0.1, math.pi))


def _by_compass(maze: Maze) -> str | None:
    """The right entrance by its place, if that can mean no other."""
    eighths = [math.atan2(gate.mouth[1], gate.mouth[0]) * 4 / math.pi for gate in maze.entrances]
    point = round(eighths[maze.right])
    nearest, second, *_ = sorted(abs((each - point + 4) % 8 - 4) for each in eighths)
    return f"the entrance at the {_COMPASS[point % 8]}" if nearest < 0.41 and second > 1.19 else None


def _wall_mask(rng: Generator, page: Page, floor: Floor, maze: Maze, pitch: float, wall: float) -> Array:
    """As fine as the canvas."""
    mask, thickness = np.zeros(page.canvas.shape[:2], np.uint8), round(wall * OVERSAMPLING)

    def fixed(points: Array) -> Array:
        return np.asarray(np.round((points * pitch + page.body.centre) * OVERSAMPLING * 2**_SHIFT), np.int32)

    passages = {frozenset(pair) for pair in maze.passages}
    lines = [each.points for each in floor.walls if frozenset(each.rooms) not in passages]
    lines += [np.vstack([solid, solid[:1]]) for solid in floor.solids] + list(floor.fences)
    is_square, finish = len(floor.rim) == 4, pick(rng, ("sharp", "sharp", "round", "melted"))
    is_sharp = is_square and finish == "sharp"
    cv2.polylines(mask, list(map(fixed, lines)), False, 255, 1 if is_sharp else thickness, shift=_SHIFT)
    for solid in floor.solids:
        cv2.fillConvexPoly(mask, fixed(solid), 255, shift=_SHIFT)
    mask &= cv2.fillPoly(np.zeros_like(mask), [fixed(floor.rim)], 255, shift=_SHIFT)
    cv2.polylines(mask, [fixed(floor.rim)], True, 255, 1 if is_sharp else thickness, shift=_SHIFT)
    if is_sharp:
        mask = cv2.dilate(mask, np.ones((thickness | 1,) * 2, np.uint8))
    for gate in [*maze.entrances, maze.exit]:
        side = gate.outward[::-1] * (-1, 1) * (1 - wall / pitch) / 2
        inner, outer = floor.centres[gate.room], gate.mouth + gate.outward * (wall + 6) / pitch
        opening = np.array([inner - side, inner + side, outer + side, outer - side])
        cv2.fillConvexPoly(mask, fixed(opening), 0, shift=_SHIFT)
    if finish == "melted":
        return cv2.threshold(cv2.blur(mask, (thickness * 3 // 2 | 1,) * 2), 120, 255, cv2.THRESH_BINARY)[1]
    return mask


def _paint_walls(rng: Generator, page: Page, mask: Array) -> None:
    """In one colour, or fading into another across the page or from its middle."""
    first, second = (_against_paper(page.style.named_paints[name]) for name in sample(rng, pick(rng, _FADES)))
    down, across = np.mgrid[-1:1:48j, -1:1:48j]
    fade = pick(rng, (0 * down, down / 2 + 0.5, (down + across) / 4 + 0.5, np.hypot(down, across).clip(0, 1)))
    colours = (first + fade[..., None] * np.subtract(second, first)).astype(np.uint8)
    cv2.copyTo(cv2.resize(colours, mask.shape[::-1]), mask, page.canvas)


def _against_paper(colour: Colour) -> Colour:
    return darker(colour, 0.12) if sum(colour) > 520 else colour
