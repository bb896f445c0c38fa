"""Path keys that are derived from an answer image, and what they accept."""

import numpy as np
import pytest

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.strokes import nearest, resample
from babygen_eval.tasks.keys.geometry import outline
from tests.judges import path_puzzles
from tests.judges.path_drawings import BLACK, CELL, Puzzle, blank, cells, draw
from tests.judges.path_puzzles import DEAD_END, HEAD, LOOPS, LOWER, NECK, ROUTE, TAIL, WAYS, dashes, wobbly

maze, letters, tangle = path_puzzles.maze, path_puzzles.letters, path_puzzles.tangle  # Fixtures.


def test_a_derived_route_runs_in_order_through_its_crossings(tangle):
    key = tangle.derive(draw(tangle.picture, LOOPS, width=5))
    route, truth = (resample(line, 1) for line in (outline(key.routes()[0].points), LOOPS))
    shares = np.linspace(0, 1, 50)
    ours, theirs = (line[(shares * (len(line) - 1)).astype(int)] for line in (route, truth))
    assert (key.derived, key.terrain) == (True, "line")
    assert np.linalg.norm(ours - theirs, axis=1).max() < 15


def test_a_derived_reach_comes_from_the_puzzle_and_the_route_is_centred(maze, letters):
    key = maze.derive(draw(maze.picture, *dashes(np.add(ROUTE, (9, -9)))))
    assert key.reach == pytest.approx(CELL / 2, rel=0.15)
    assert np.median(nearest(resample(outline(key.routes()[0].points), 3), resample(ROUTE, 1))[0]) < 3
    assert letters.derive(draw(letters.picture, ROUTE)).reach == pytest.approx(CELL / 2, rel=0.05)


def test_a_derived_key_takes_another_legal_route_but_not_one_through_a_wall(maze):
    key = maze.derive(draw(maze.picture, ROUTE))
    assert maze.drawn(wobbly(ROUTE), key=key).verdict == "correct"
    assert maze.drawn(HEAD, NECK, LOWER, TAIL, key=key).verdict == "correct"
    assert maze.drawn(HEAD, NECK, LOWER, TAIL, DEAD_END, key=key).verdict == "incorrect"
    assert maze.drawn(HEAD, NECK, cells((3, 5), (3, 6), (6, 6), (6, 7)), TAIL, key=key).reason == "crosses_wall"
    assert maze.drawn(HEAD, NECK, LOWER, TAIL, key=key.model_copy(update={"shortest": True})).verdict == "ambiguous"


def test_a_derived_key_takes_no_route_along_the_outer_wall():
    page, route = blank(), cells((1, -0.5), (1, 5), (6, 5), (6, -0.5))
    inner, outer = (
        cells((1.5, -0.5), (1.5, 4.5), (5.5, 4.5), (5.5, -0.5)),
        cells((0.5, -0.5), (0.5, 5.5), (6.5, 5.5), (6.5, -0.5)),
    )
    maze = Puzzle(
        draw(page, inner, inner[[0, -1]], outer, colour=BLACK, width=6),
        "maze",
        CELL / 2,
        [route],
        "Draw the way out of the maze.",
    )
    key = maze.derive(draw(maze.picture, route))
    assert maze.drawn(route, key=key).verdict == "correct"
    assert maze.drawn(route[[0, -1]], key=key).verdict == "incorrect"


@pytest.mark.parametrize(
    ("lines", "clause"), [([], "no mark"), ([[(200, 200), (210, 210)]], "no single line"), (WAYS, "no single line")]
)
def test_no_key_is_guessed_from_a_useless_answer(maze, lines, clause):
    with pytest.raises(UnusableAnswerError, match=clause):
        maze.derive(draw(maze.picture, *lines))


def test_a_derived_key_doubts_a_line_that_runs_on_as_if_into_a_figure(tangle):
    key = tangle.derive(draw(tangle.picture, LOOPS))
    assert tangle.drawn(LOOPS, LOOPS[-1] + [(0, 0), (10, 70)], key=key).verdict == "ambiguous"
    assert tangle.drawn(LOOPS, LOOPS[-1] + [(0, 0), (10, 150)], key=key).verdict == "incorrect"
