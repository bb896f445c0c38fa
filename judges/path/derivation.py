"""A key from an answer image: the one line drawn on it, in order."""

import re
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.path.drawing import Drawing, is_a_row, read_drawing
from babygen_eval.judges.path.ordering import bridged, direct_line, farthest_ends, whole_line, without_arrowheads
from babygen_eval.judges.path.terrain import find_walls, inside_the_maze, into_a_marker, pitch, survey_corridors
from babygen_eval.judges.strokes import length, nearest, resample, simplify, stroke_graph, thin, values_at
from babygen_eval.judges.vision.geometry import window_around
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.judges.vision.pens import Pen
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import polyline
from babygen_eval.tasks.keys.path import Edge, Terrain

_USUAL_REACH, _LINE_REACH = 14.0, 8.0  # Pixels, where the print does not say: of a corridor or cell, and of a line.
_MOST_INK = 0.4  # Of the page. More is no drawn line.
_MOST_BRANCHES = 1500
_SHORTEST_ROUTE = 40.0  # Pixels. Less is a tick or a dot.
_LONGEST_GAP = 26.0  # Pixels between dashes, or under a label of the pen's colour.
_WORD_SPACE = np.ones((1, 9), np.uint8)  # Joins the letters of a caption.
_BARB = 16.0  # Pixels: the spurs that an arrowhead leaves.
_VIVID = 100  # Colour levels between a pen's channels, for it to be no grey.
_SAME_COLOUR = 75  # Colour levels. A printed red is duller than a pen's; brown and orange are farther off.
_RUN_ON = 5  # Reaches that a line may start before the printed beginning.
_GIVEN = 10  # Reaches from an end within which a printed beginning is looked for.
_MOST_PRINTED = 30  # The longest pieces of such print that are looked at.
_END_MARK = 40.0  # Pixels round an end, where the answer may add a ring or an arrowhead.
_EXPLAINED = 0.8  # The share of the line's ink that must lie on the route, or the answer shows something else.
_EXPLAINED_TANGLE = 0.96  # On a tangle, ink that is left over is a loop that was missed.

_MAZE = r"(?i)\b(maze|walls?|labyrinth|exit)\b|迷宫"
_OBSTACLES = r"(?i)\b(holes?|obstacles?)\b"
_SHORTEST = r"(?i)\b(shortest|quickest|fastest|fewest|optimal|minim\w+|least)\b|最[短快少]"
_BY_PROMPT: tuple[tuple[Terrain, str], ...] = (
    ("metro", r"(?i)\b(station|metro|subway)\b|地铁|站"),
    ("cells", r"(?i)\bonly (pass|go|step|move|cross)|\b(path of|through the) (letters|numbers)\b"),
    ("maze", _MAZE),
    ("maze", _OBSTACLES),
    ("cells", r"(?i)\b(diagonal(ly)?|row or column)\b"),
    ("line", r"(?i)\b(trace|follow)\b"),
)


def derive(answer: Observation, prompt: str) -> PathKey:
    if (drawing := read_drawing(answer)) is None:
        raise UnusableAnswerError("it shows no mark")
    if answer.ink.sum() > _MOST_INK * np.prod(answer.canvas.inner):
        raise UnusableAnswerError("most of it differs from the puzzle")
    terrain: Terrain = next((named for named, words in _BY_PROMPT if re.search(words, prompt)), "maze")
    if (line := read_line(answer, drawing, terrain)) is None:
        raise UnusableAnswerError("it shows no single line")
    route, reach, given, shortest = resample(line, 2), _LINE_REACH, None, True
    if terrain == "maze":
        route, reach, shortest = _survey_maze(answer, route, prompt)
    elif terrain == "cells":  # Elsewhere, a printed line of the pen's colour is a wall or a track.
        around = answer.puzzle[window_around(route)]
        reach = (pitch(around) or pitch(answer.puzzle[answer.canvas.inside])) / 2 or _USUAL_REACH
        route, given = _after_the_given(answer, drawing.pen, route, reach)
    return PathKey(
        size=answer.sheet.size,
        derived=True,
        terrain=terrain,
        reach=round(reach, 1),
        given=() if given is None else polyline(simplify(given)),
        shortest=shortest,
        **graph_of(route),
    )


def _survey_maze(answer: Observation, route: Array, prompt: str) -> tuple[Array, float, bool]:
    """The route from marker to marker, the reach, and whether only routes as short as it can be vouched for."""
    walls, maze, obstacles = find_walls(answer.puzzle, route), re.search(_MAZE, prompt), re.search(_OBSTACLES, prompt)
    if surveyed := survey_corridors(walls, route):
        route, reach = surveyed
    else:
        reach = (pitch(answer.puzzle[answer.canvas.inside]) / 2 if maze or obstacles else 0) or _USUAL_REACH
    inside = inside_the_maze(walls, route, reach)
    for _ in range(2):
        route = into_a_marker(answer.puzzle, walls if inside is None else walls & inside, route[::-1], reach)
    # Where a maze's walls were not found, any line would seem legal.
    return route, reach, bool(re.search(_SHORTEST, prompt) or not (obstacles or (maze and inside is not None)))


def graph_of(route: Array) -> dict[str, Any]:
    first, *via, last = polyline(simplify(route, 0.8))
    edge = Edge(a="start", b="end", via=tuple(via))
    return {"start": edge.a, "end": edge.b, "nodes": {edge.a: first, edge.b: last}, "edges": (edge,)}


def read_line(seen: Observation, drawing: Drawing, terrain: Terrain) -> Array | None:
    """The drawing as one line from end to end, if it is one."""
    line = _line(_without_captions(drawing), terrain)
    # A broad pen covers thin walls and joins its own line in the next corridor.
    if terrain == "maze" and (off_walls := read_drawing(seen, find_walls(seen.puzzle, drawing.centres))):
        parted = _line(_without_captions(off_walls), terrain)
        if parted is not None and (line is None or length(parted) > length(line) + _BARB):
            return parted
    return line


def _without_captions(drawing: Drawing) -> Drawing:
    words = cv2.connectedComponents(cv2.dilate(drawing.ink.view(np.uint8), _WORD_SPACE))[1]
    owners = values_at(words, drawing.centres)
    pieces = values_at(cv2.connectedComponents(drawing.ink.view(np.uint8))[1], drawing.centres)
    rows = [word for word in np.unique(owners) if is_a_row(drawing.centres[owners == word])]
    written = [word for word in rows if len(set(pieces[owners == word])) > 1]  # One piece is a stretch of the line.
    rest = pieces[~np.isin(owners, written)]
    solid = 2 * np.bincount(rest, minlength=1).max() > len(rest)  # Else the words may be rows of dots.
    return replace(drawing, ink=drawing.ink & ~np.isin(words, written)) if written and solid else drawing


def _line(drawing: Drawing, terrain: Terrain) -> Array | None:
    if not 0 < len(drawing.graph.branches) <= _MOST_BRANCHES:
        return None
    graph = bridged(without_arrowheads(drawing.graph, _END_MARK), _LONGEST_GAP + 2 * drawing.radius).pieces()[0]
    start, end = farthest_ends(graph, free_only=terrain == "line")
    if start == end:
        return None
    line = (whole_line if terrain == "line" else direct_line)(graph, start, end)
    inked = np.vstack([branch.points for branch in graph.branches])
    explained = (nearest(inked, resample(line, 3))[0] < _BARB) | (nearest(inked, line[[0, -1]])[0] < _END_MARK)
    line = _ending_in_rings(drawing, line)
    needed = _EXPLAINED_TANGLE if terrain == "line" else _EXPLAINED
    return line if length(line) >= _SHORTEST_ROUTE and explained.mean() >= needed else None


def _ending_in_rings(drawing: Drawing, line: Array) -> Array:
    """Where an end is ringed, the line stops in the middle of the ring instead of going round it."""
    contours, nesting = cv2.findContours(drawing.ink.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [cv2.minEnclosingCircle(each) for index, each in enumerate(contours) if nesting[0, index, 3] >= 0]
    for centre, radius in holes:
        for _ in range(2):
            line = line[::-1]
            inside = np.hypot(*(line - centre).T) < radius + drawing.radius + _BARB / 2
            if _BARB / 2 < radius < _END_MARK and inside[0] and not inside.all():
                line = np.vstack([np.array(centre, np.float32), line[inside.argmin() :]])
    return line


def _after_the_given(answer: Observation, pen: Pen, route: Array, reach: float) -> tuple[Array, Array | None]:
    """The route, turned to begin where a line of the pen's colour is already printed, and that line."""
    ink = np.array(pen.colour)
    if np.ptp(ink) < _VIVID:  # Black or grey is the colour of every outline.
        return route, None
    printed = cv2.inRange(answer.puzzle, ink - _SAME_COLOUR, ink + _SAME_COLOUR)
    near_an_end = np.zeros_like(printed)
    for tip in route[[0, -1]].round().astype(int).tolist():
        cv2.circle(near_an_end, tip, round(_GIVEN * reach), 1, -1)
    graph = stroke_graph(thin(np.logical_and(printed, near_an_end)))
    if len(graph.branches) > _MOST_BRANCHES:
        return route, None
    for piece in bridged(graph, reach / 2).pieces()[:_MOST_PRINTED]:
        given = direct_line(piece, *farthest_ends(piece, free_only=False))
        whole = sum(branch.length for branch in piece.branches)
        if not 2 * reach < length(given) < length(route) / 3 or whole > 1.5 * length(given):
            continue
        for turned in (route, route[::-1]):
            if nearest(resample(turned, reach)[:_RUN_ON], given)[0].min() < reach:
                offsets, places = nearest(given[[0, -1]], turned[: len(turned) // 3])
                merit = places * (offsets < reach) - offsets  # The printed line ends where it is farthest along.
                return turned, given if merit[1] > merit[0] else given[::-1]
    return route, None
