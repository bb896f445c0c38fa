"""What a derived key cannot know: other routes than the answer image's, and exactly where its own one ends."""

import numpy as np

from babygen_eval.judges.path.derivation import graph_of, read_line
from babygen_eval.judges.path.drawing import Drawing
from babygen_eval.judges.path.network import STEP, in_pixels
from babygen_eval.judges.path.route import Break, Match
from babygen_eval.judges.path.terrain import CONTRAST, crosses_a_wall, same_pictures
from babygen_eval.judges.strokes import length, nearest, resample, simplify, values_at
from babygen_eval.judges.vision.colour import gradient
from babygen_eval.judges.vision.components import grown
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys import PathKey

# By what share two drawn routes may differ in length and still be equally short. A metro counts stops, not length.
_ABOUT_EQUAL = {"maze": 0.08, "cells": 0.06, "metro": 0.25}
_NEAR_AN_END = (3, 30)  # Either line may run on, or begin after a printed beginning.
_MOST_BRANCHES = 300  # More is no single line, and would take long to put in order.
_BARE = 3  # Probes in a row with no print round them: the line has left the tracks or the maze.
_RUN_ON = (4.5, 36)  # How far the answer's line may have run on into a figure.
_RUN_ON_SHARE = 0.12  # Of the route, at most.
_INTO_A_FIGURE = (8, 90)  # How far from the end of the answer's line the middle of a large figure may be.


def other_route(match: Match, seen: Observation, drawing: Drawing) -> PathKey | None:
    """The key with the drawn line as its route, if that joins both ends by a way that the puzzle allows."""
    key, ends = match.key, match.route.points[match.route.along >= 0][[0, -1]]
    close = in_pixels(_NEAR_AN_END, key)
    if key.terrain == "line" or nearest(ends, match.hits)[0].max() > close:
        return None
    if len(drawing.graph.branches) > _MOST_BRANCHES or (line := read_line(seen, drawing, key.terrain)) is None:
        return None
    line = resample(simplify(line, 2), STEP)
    missed_by, (first, last) = nearest(ends, line)
    line = line[first : last + 1] if first < last else line[last : first + 1][::-1]
    line = resample(np.vstack([ends[0], line, ends[1]]), STEP)
    aside = nearest(line, match.route.points)[0] > match.tolerance
    if missed_by.max() > close or not aside.any() or not _is_allowed(match, line, aside):
        return None
    excess = length(line) / length(simplify(match.route.points[match.route.along >= 0], 2)) - 1
    # A line that rounds its corners is shorter than the route that it follows.
    if key.shortest and not -2 <= excess / _ABOUT_EQUAL[key.terrain] <= 1:
        return None
    return key.model_copy(update=graph_of(np.vstack([match.route.points[match.route.along < 0], line])))


def _is_allowed(match: Match, line: Array, aside: Array) -> bool:
    puzzle, reach = match.network.sheet.picture, match.key.reach
    if match.key.terrain == "cells":
        return same_pictures(puzzle, line[aside], match.route.points, reach)
    if match.key.terrain == "maze":
        if crosses_a_wall(match.network.walls, resample(line, 0.5), match.route.points, reach):
            return False
        bare = ~values_at(match.network.maze, line)
    else:
        bare = ~values_at(grown(gradient(puzzle) > CONTRAST, reach / 2), line)
    return bool(np.convolve(bare & aside, np.ones(_BARE), "same").max() < _BARE)


def differs_only_at_the_ends(match: Match, breaks: list[Break], strays: list[Array]) -> bool:
    """Whether every fault is a short piece at an end, which either line may have drawn on into a figure."""
    key, ends = match.key, match.route.points[match.route.along >= 0][[0, -1]]
    if key.terrain in ("maze", "metro"):  # These end at a mouth, a marker or a station.
        return False
    longest = min(in_pixels(_RUN_ON, key), _RUN_ON_SHARE * match.route.along[-1])
    short = all(nearest(match.route.points[first : last + 1], ends)[0].max() <= longest for first, last, _ in breaks)
    return short and not strays if breaks else bool(strays) and all(_runs_on(match, each, ends) for each in strays)


def _runs_on(match: Match, stray: Array, ends: Array) -> bool:
    """Whether a stroke leads straight away from an end, and not far."""
    distances, drawn = nearest(match.hits[stray], ends)[0], match.areas[stray].sum() / (2 * match.measures.radius)
    beyond = match.on_line[stray].any() and (distances - match.offsets[stray]).min() < match.tolerance / 2
    return bool(beyond and drawn / 1.5 < distances.max() < in_pixels(_INTO_A_FIGURE, match.key))
