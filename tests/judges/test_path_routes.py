"""Which routes the path judge accepts, and that it reads a drawing without knowing them."""

from itertools import pairwise, product

import cv2
import numpy as np
import pytest

from babygen_eval.judges.path import PROBES, judge
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.rule import measure_one
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import outline
from babygen_eval.tasks.keys.path import MAX_ROUTES
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import draw_answer, draw_mistake
from tests.judges.path_drawings import BLACK, BLUE, CELL, RED, Puzzle, arrows, blank, cells, draw

PATH_FAMILIES = [name for name, family in WORKSHEETS.items() if family.kind == "path"]


def measured(key, seen):
    return measure_one(PROBES.measure, Aligned.of(seen), PROBES.compile(seen.canvas.place(key), seen.sheet)[1])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", PATH_FAMILIES)
def test_another_right_answer_changes_no_reading_and_shares_no_correct_output(family, seed):
    puzzle, rng = make_puzzle(family, seed), np.random.default_rng(seed)
    key, sheet = puzzle.key, Sheet(puzzle.picture)
    route = key.routes()[0].nodes
    ends = {"end": route[len(route) // 2]} if len(route) > 2 else {}
    ends = ends or next({"start": edge.a, "end": edge.b} for edge in key.edges if edge.a != key.start)
    keys = key, key.model_copy(update={**ends, "start_zone": None, "end_zone": None})
    outputs = [draw_answer(puzzle.picture, each, rng) for each in keys]
    for right, output in enumerate([*outputs, draw_mistake(puzzle.picture, key, "broken_line", rng)]):
        seen = observe(sheet, output)
        judgements = [judge(sheet.canvas.place(each), seen) for each in keys]
        np.testing.assert_equal(*(measured(each, seen) for each in keys))
        assert measured(key, seen).areas.any()
        assert [each.verdict == "correct" for each in judgements] == [right == 0, right == 1]


@pytest.mark.parametrize("deviation", [30, 40])
@pytest.mark.parametrize("family", PATH_FAMILIES)
def test_colour_noise_is_no_route(family, deviation):
    puzzle = make_puzzle(family, 1)
    noise = cv2.GaussianBlur(np.random.default_rng(deviation).normal(size=puzzle.picture.shape), (0, 0), 3)
    output = (puzzle.picture + noise * deviation / noise.std()).clip(0, 255).astype(np.uint8)
    sheet = Sheet(puzzle.picture)
    judgement = judge(sheet.canvas.place(puzzle.key), observe(sheet, output))
    assert judgement.verdict == "incorrect" and judgement.score < 0.05


def streets(**more):
    """Open streets between blocks, with more equally short routes than a key lists."""
    page, corners = blank(), list(product(range(8), repeat=2))
    for corner in product(range(7), repeat=2):
        (left, top), (right, bottom) = np.add(cells(corner, np.add(corner, 1)), [[14], [-14]]).astype(int)
        page[top:bottom, left:right] = (90, 130, 170)
    pairs = [(a, b) for a in corners for b in ((a[0] + 1, a[1]), (a[0], a[1] + 1)) if b in corners]
    return Puzzle(page, "maze", CELL / 2, [cells(*pair) for pair in pairs], "", **more)


def test_every_shortest_route_is_valid_however_many_there_are():
    town = streets()
    assert len(town.key.routes()) == MAX_ROUTES
    for middle in ([(7, 0)], [(0, 7)], [(3, 0), (3, 4), (6, 4), (6, 7)]):
        assert town.drawn(cells((0, 0), *middle, (7, 7))).verdict == "correct"


def test_a_detour_is_right_unless_the_shortest_way_is_wanted():
    detour = cells((0, 0), (4, 0), (4, 2), (3, 2), (3, 3), (4, 3), (4, 7), (7, 7))
    assert streets().drawn(detour).reason == "wrong_route"
    town = streets(shortest=False)
    assert town.drawn(detour).verdict == "correct"
    assert town.drawn(detour, cells((4, 2), (4, 3))).verdict == "incorrect"
    assert town.drawn(detour, cells((4, 5), (6, 5))).reason == "extra_marks"


def test_detours_must_fit_within_the_slack_together():
    nodes = {"a": (0, 0), "b": (10, 0), "c": (20, 0)}
    edges = [{"a": a, "b": b, "cost": cost} for a, b in pairwise("abc") for cost in (10, 13)]
    key = PathKey(size=(30, 30), terrain="metro", reach=2, start="a", end="c", slack=0.2, nodes=nodes, edges=edges)
    assert [step.edge for step in key.best_route([1, 0, 0, 1])] == [1, 2]
    assert sum(key.cost(key.edges[step.edge]) for step in key.best_route([1, 0, 1, 0])) <= 24


def test_a_bundled_key_wants_the_shortest_route_exactly_when_its_prompt_does(shared):
    for task in load_dataset(shared / "babyvision-gen").tasks:
        if task.kind == "path" and len((key := load_key(bundled_key_file(task.id))).edges) > 1:
            assert key.shortest == ("shortest" in task.prompt), task.id


SAFE = cells((0, 7), (5, 7), (5, 5), (6, 5))


@pytest.fixture(scope="module")
def lake():
    """Holes in a tiled floor, between a dark dot and one of the pen's colour."""
    tiles = [[(at, 0), (at, 512)] for at in range(0, 512, CELL)]
    page = draw(blank(), *tiles, *np.flip(tiles, axis=2), colour=(190, 200, 230), width=2)
    holes = [(place, BLUE, 20) for place in ((1, 6), (3, 6), (4, 3), (6, 4))]
    for place, colour, radius in [*holes, ((0, 7), BLACK, 12), ((6, 5), RED, 14)]:
        cv2.circle(page, cells(place)[0].astype(int).tolist(), radius, colour, -1)
    return Puzzle(page, "maze", CELL / 2, [SAFE], "Draw a line from dot to dot, crossing no hole.")


@pytest.mark.parametrize(
    ("lines", "pen"), [([SAFE], {"width": 1}), ([SAFE], {"colour": (255, 175, 175)}), (arrows(SAFE), {"width": 3})]
)
def test_a_thin_pale_or_broken_answer_gives_a_route_from_marker_to_marker(lake, lines, pen):
    key = lake.derive(draw(lake.picture, *lines, **pen))
    ends = sorted(outline(key.routes()[0].points)[[0, -1]].tolist())
    assert np.array(ends) == pytest.approx(SAFE[[0, -1]], abs=4)
    assert key.reach == pytest.approx(CELL / 2, abs=1)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (cells((0, 7), (2, 7), (2, 5), (6, 5)), "match"),
        (cells((0, 7), (0, 2), (5, 2), (5, 5), (6, 5)), "match"),
        (cells((0, 7), (3, 7), (3, 5), (6, 5)), "crosses_wall"),
        (cells((0, 7), (0, 6), (1, 6), (1, 5), (6, 5)), "crosses_wall"),
        (SAFE[:-1], "incomplete"),
        (np.vstack([SAFE, cells((8, 5))]), "extra_marks"),
    ],
)
def test_a_derived_key_takes_any_safe_way_that_ends_at_the_marker(lake, line, reason):
    assert lake.drawn(line, key=lake.derive(draw(lake.picture, SAFE))).reason == reason


def test_walls_too_pale_to_be_found_do_not_make_every_line_legal():
    page = draw(blank(), cells((-0.5, 3), (6, 3)), cells((2, 5), (8.5, 5)), colour=(230, 230, 230), width=2)
    route = cells((0, 0), (7, 0), (7, 4), (1, 4), (1, 7))
    for end in route[[0, -1]].astype(int).tolist():
        cv2.circle(page, end, 12, BLACK, -1)
    maze = Puzzle(page, "maze", CELL / 2, [route], "Draw a line through the maze.")
    assert maze.drawn(route[[0, -1]], key=maze.derive(draw(page, route))).verdict == "incorrect"


def test_the_way_round_the_outside_of_a_maze_is_no_route():
    puzzle = make_puzzle("maze", 2)
    maze = Puzzle(puzzle.picture, "maze", 1, [SAFE], puzzle.prompt)
    key = maze.derive(draw(puzzle.picture, outline(puzzle.key.routes()[0].points)))
    (first, top), (last, bottom) = (puzzle.key.nodes[name] for name in ("start", "end"))
    outside = [(first, top), (first, top - 16), (54, top - 16), (54, bottom + 16), (last, bottom + 16), (last, bottom)]
    assert not key.shortest
    assert maze.drawn(outside, key=key).verdict == "incorrect"
