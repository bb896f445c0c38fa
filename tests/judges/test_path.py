"""Each rule of the path judge, on small puzzles."""

import re

import cv2
import numpy as np
import pytest

from babygen_eval.judges.dispatch import compile_key, judge_by_probes
from babygen_eval.judges.path.drawing import read_drawing
from babygen_eval.judges.strokes import resample
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import Box, outline
from tests.judges import path_puzzles
from tests.judges.path_drawings import BLACK, BLUE, CELL, RED, Puzzle, arrows, blank, cells, draw
from tests.judges.path_puzzles import (
    DEAD_END,
    HEAD,
    LOOPS,
    LOWER,
    NECK,
    OTHER,
    RIDE,
    ROUTE,
    TAIL,
    TRACKS,
    UPPER,
    WAYS,
    dashes,
    wobbly,
)

maze, letters, tangle, metro = (
    path_puzzles.maze,
    path_puzzles.letters,
    path_puzzles.tangle,
    path_puzzles.metro,
)  # Fixtures.


def faults(judgement, form):
    figures = [each for each in judgement.figures if (each.layer, each.form) == ("fault", form)]
    return [outline(each.points) - 40 for each in figures]  # The canvas has a margin.


def rounded(line):
    return cv2.blur(resample(line, 1), (1, 41), borderType=cv2.BORDER_REPLICATE)


RIGHT = {
    "plain": ([ROUTE], {}),
    "the other equal route": ([HEAD, NECK, LOWER, TAIL], {}),
    "thick": ([ROUTE], {"width": 30}),
    "hairline in blue": ([ROUTE], {"width": 1, "colour": (0, 0, 255)}),
    "off centre": ([np.add(ROUTE, (11, -11))], {}),
    "rounded": ([rounded(ROUTE)], {}),
    "wobbly": ([wobbly(ROUTE)], {}),
    "dashed": (dashes(ROUTE), {}),
    "a chain of arrows": (arrows(ROUTE), {"width": 3}),
    "arrowhead": ([ROUTE, ROUTE[-1] + [(-20, -14), (0, 0), (-20, 14)]], {}),
    "a glance into a dead end": ([ROUTE, cells((3, 1), (3.8, 1))], {}),
}


@pytest.mark.parametrize("style", RIGHT)
def test_a_whole_route_is_correct_in_any_style(maze, style):
    lines, pen = RIGHT[style]
    judgement = maze.drawn(*lines, **pen)
    assert (judgement.verdict, judgement.reason, judgement.score) == ("correct", "match", 1)
    assert {figure.layer for figure in judgement.figures} == {"read", "expected"}


def test_a_dot_in_every_cell_is_a_line_but_not_among_dots_everywhere(maze):
    assert maze.drawn(*([dot, dot] for dot in resample(ROUTE, CELL)), width=10).verdict == "correct"
    assert maze.drawn(*(cells(place, place) for place in np.ndindex(9, 9)), width=10).reason == "no_mark"


WRONG = {
    "stops short": ([HEAD, NECK, UPPER], "incomplete"),
    "begins late": ([NECK, UPPER, TAIL], "incomplete"),
    "has a gap": ([HEAD, cells((3, 2.5), (3, 5)), UPPER, TAIL], "incomplete"),
    "ends in a dead end": ([HEAD, DEAD_END], "wrong_route"),
    "cuts the hairpin": ([cells((0, 0), (0, 3), (1, 3), (1, 1), (3, 1)), NECK, UPPER, TAIL], "crosses_wall"),
    "adds a way through a wall": ([ROUTE, cells((0, 2), (1, 2))], "crosses_wall"),
    "adds a branch": ([ROUTE, DEAD_END], "extra_marks"),
    "adds a loose line": ([ROUTE, cells((4.5, 1), (7, 1))], "extra_marks"),
    "adds a dashed branch": ([*dashes(ROUTE), *dashes(DEAD_END)], "extra_marks"),
    "takes both equal routes": ([ROUTE, LOWER], "extra_marks"),
    "hatches the page": ([[(40, y), (480, y + 9)] for y in range(40, 480, 12)], "flooded"),
    "draws nothing": ([], "no_mark"),
}


@pytest.mark.parametrize("fault", WRONG)
def test_each_fault_has_its_reason(maze, fault):
    lines, reason = WRONG[fault]
    judgement = maze.drawn(*lines)
    assert (judgement.verdict, judgement.reason) == ("incorrect", reason)
    assert 0 <= judgement.score < 1


def test_faults_are_located(maze):
    assert faults(maze.drawn(*WRONG["cuts the hairpin"][0]), "spot")[0] == pytest.approx(cells((0.5, 3)), abs=5)
    assert faults(maze.drawn(HEAD, NECK), "spot")[0] == pytest.approx(NECK[-1:], abs=5)


def test_a_missing_stretch_is_named_and_is_expected_not_a_fault(maze):
    dense = resample(ROUTE, 1)
    half, gap = maze.drawn(dense[: len(dense) // 2]), maze.drawn(dense[:200], dense[400:])
    assert re.fullmatch(r"The line stops 5\d% of the way along\.", half.explanation)
    assert re.fullmatch(r"The line is missing from 2\d% to 3\d% of the way\.", gap.explanation)
    assert not faults(half, "line") + faults(gap, "line")
    assert "whole route" not in maze.drawn(dense[:200], dense[400:], DEAD_END).explanation


def test_an_honest_half_earns_more_than_hedging_flooding_or_nothing(maze):
    dense = resample(ROUTE, 1)
    half, most = (maze.drawn(dense[: round(share * len(dense))]).score for share in (0.5, 0.8))
    pool = maze.drawn(ROUTE, width=110)
    assert pool.reason == "flooded"
    assert most > half > maze.drawn(*WAYS).score > pool.score == maze.drawn().score == 0


def test_a_caption_does_not_matter_but_a_second_colour_does(maze):
    answer = draw(maze.picture, ROUTE)
    assert maze.judge(cv2.putText(answer.copy(), "The way out", (150, 30), 0, 0.8, RED, 2)).verdict == "correct"
    assert maze.judge(draw(answer, DEAD_END, colour=(0, 170, 0))).reason == "extra_marks"


@pytest.mark.parametrize("first", [0, 2])
def test_a_printed_beginning_may_be_drawn_again_or_not(letters, first):
    lines = [np.vstack([cells((0, first)), ROUTE[1:]]), np.vstack([cells((0, 2 - first)), ROUTE[1:]])]
    derived = letters.derive(draw(letters.picture, lines[1], width=9))
    assert letters.drawn(lines[0], colour=BLUE).verdict == "correct"
    assert letters.drawn(lines[0], colour=BLUE, key=derived).verdict == "correct"


@pytest.mark.parametrize("middle", [[(5, 5), (5, 6), (6, 6)], [(5, 5), (6, 6)]])
def test_one_forbidden_cell_or_a_diagonal_step_is_wrong(letters, middle):
    assert letters.drawn(HEAD, NECK, cells((3, 5), *middle, (6, 7)), TAIL).reason == "wrong_route"


def test_the_last_cell_must_be_entered(letters):
    assert letters.drawn(HEAD, NECK, UPPER, cells((6, 7), (7, 7))).reason == "incomplete"


def test_a_tangled_line_needs_every_loop_and_no_change_of_line(tangle):
    apart = np.linalg.norm(LOOPS[:70, None] - LOOPS[None, 80:150], axis=2)
    before, after = np.unravel_index(apart.argmin(), apart.shape)
    crossing = int(np.flatnonzero(LOOPS[:, 0] > 400)[0])
    assert tangle.drawn(np.add(LOOPS, (4, 4))).verdict == "correct"
    assert tangle.drawn(np.vstack([LOOPS[: before + 1], LOOPS[80 + after :]])).reason == "wrong_route"
    assert tangle.drawn(np.vstack([LOOPS[:crossing], OTHER[:1]])).reason == "wrong_route"


def test_a_line_may_drift_a_little_from_the_print(tangle):
    drift = np.exp(-(((np.arange(len(LOOPS)) - 150) / 14) ** 2))[:, None] * (0, 1)
    assert tangle.drawn(LOOPS + 12 * drift).verdict == "correct"
    assert tangle.drawn(LOOPS + 25 * drift).verdict == "incorrect"


def test_a_ride_may_hug_its_track_ring_its_ends_and_vanish_on_black(metro):
    answer = draw(metro.picture, RIDE, colour=BLACK)
    assert metro.judge(answer).verdict == "correct"
    assert metro.drawn(np.add(RIDE, (5, -5)), width=2).verdict == "correct"
    for end in RIDE[[0, -1]].astype(int).tolist():
        cv2.circle(answer, end, 18, BLACK, 3)
    assert metro.judge(answer).verdict == "correct"


def test_a_ride_may_not_go_on_along_a_track_or_be_only_print(metro):
    assert metro.drawn(RIDE, [(420, 300), (420, 335)], colour=BLACK).reason == "extra_marks"
    assert metro.drawn(*TRACKS[:1], TRACKS[3], colour=BLACK).verdict == "incorrect"
    assert metro.drawn(TRACKS[4], colour=BLACK).reason == "no_mark"


def test_a_branch_past_the_end_figure_is_wrong_but_a_ring_round_it_is_not(letters):
    route = cells((0, 0), (0, 4), (4, 4), (4, 7), (5, 7))
    ends = {"given": letters.key.given, "end_zone": Box(335, 370, 500, 470)}
    grid = Puzzle(letters.picture, "cells", CELL / 2, [route], letters.prompt, **ends)
    assert grid.drawn(route, cells((4, 5), (7, 5))).reason == "extra_marks"
    assert grid.drawn(route, cv2.ellipse2Poly((417, 420), (90, 82), 0, 0, 360, 5)).reason == "match"


def test_a_thin_ride_that_each_track_tinges_is_one_line():
    page = draw(draw(blank(), RIDE[:4], colour=(20, 150, 50), width=7), RIDE[3:], colour=(170, 15, 100), width=7)
    page[470:] = (10, 70, 20)
    output = draw(draw(page, RIDE[:4], colour=(15, 55, 22), width=2), RIDE[3:], colour=(62, 10, 38), width=2)
    assert Puzzle(page, "metro", 8, [RIDE], "").judge(output).reason == "match"


def test_a_stretch_too_faint_to_count_as_ink_is_no_gap(metro):
    ends = draw(metro.picture, TRACKS[0], TRACKS[5], [(200, 190), (200, 220), (340, 220)], colour=BLUE)
    faint = cv2.addWeighted(ends, 0.8, draw(ends, [(200, 108), (200, 182)], colour=BLUE), 0.2, 0)
    assert (metro.judge(ends).reason, metro.judge(faint).reason) == ("incomplete", "match")


def test_a_pen_that_keeps_within_a_rope_is_seen():
    dark, white = (60, 60, 70), (255, 255, 255)
    lines = [LOOPS, OTHER, [(40, 80), (250, 130), (470, 440)]]
    ropes = Puzzle(
        draw(draw(blank(), *lines, colour=dark, width=5), *lines, colour=white, width=2), "line", 8, [LOOPS], ""
    )
    assert ropes.drawn(LOOPS, colour=dark, width=2).verdict == "correct"
    for traced in (lines, [LOOPS, OTHER], [LOOPS[:150]], [OTHER]):
        assert ropes.drawn(*traced, colour=dark, width=2).verdict != "correct"


def test_a_black_pen_on_a_black_tangle_must_make_one_line_heavier():
    lines = [LOOPS, OTHER, [(40, 80), (250, 130), (470, 440)]]
    dark = Puzzle(draw(blank(), *lines, colour=BLACK, width=2), "line", 8, [LOOPS], "")
    assert dark.drawn(LOOPS, colour=BLACK, width=4).verdict == "correct"
    for traced in (lines, [LOOPS[:150]], [OTHER], []):
        assert dark.drawn(*traced, colour=BLACK, width=4).verdict == "incorrect"


def test_a_dead_end_that_curls_up_is_a_side_branch():
    route = np.array([(60, 300), (250, 300)], np.float32), np.array([(250, 300), (450, 300)], np.float32)
    curl = np.array([(250, 300), (250, 277), (266, 277), (266, 290)], np.float32)
    page = draw(np.full((512, 512, 3), (250, 200, 40), np.uint8), *route, curl, colour=(255, 255, 255), width=7)
    fine = Puzzle(page, "maze", 6, [route[0], curl, route[1]], "Find the way through the maze.")
    assert fine.drawn(*route, width=2).reason == "match"
    assert fine.drawn(*route, curl, width=2).reason == "extra_marks"


def test_print_of_the_pens_colour_beside_a_stroke_is_not_part_of_it():
    page = draw(blank(), [(100, 207), (400, 207)], [(30, 30), (480, 40), (400, 480), (30, 400)], colour=BLACK, width=2)
    seen = observe(Sheet(page), draw(page, [(100, 200), (400, 200)], colour=BLACK, width=4))
    assert np.abs(read_drawing(seen).centres[:, 1] - 240).max() <= 2


def test_a_turn_at_the_last_fork_is_not_stopping_a_little_short():
    ways = [
        np.array(way, np.float32)
        for way in ([(60, 300), (430, 300)], [(430, 300), (430, 200)], [(430, 300), (442, 300)])
    ]
    page = draw(np.full((512, 512, 3), (250, 200, 40), np.uint8), *ways, colour=(255, 255, 255), width=7)
    fine = Puzzle(page, "maze", 6, ways, "Find the way through the maze.")
    assert fine.drawn(ways[0], width=2).verdict == "correct"
    assert fine.drawn(ways[0], [(430, 300), (430, 278)], width=2).verdict == "incorrect"


def test_a_gap_is_not_hidden_by_a_corridor_that_a_broad_pen_shows_on(maze):
    page = maze.picture.copy()
    page[(page == 255).all(axis=2)] = (0, 160, 150)
    teal, line = Puzzle(page, "maze", CELL / 2, WAYS, maze.prompt), resample(ROUTE, 1)
    parts = line[: len(line) * 2 // 5], line[len(line) * 3 // 5 :]
    assert teal.drawn(line, colour=BLUE, width=8).verdict == "correct"
    assert teal.drawn(*parts, colour=BLUE, width=8).reason == "incomplete"


def test_scraps_of_the_pen_beside_a_whole_route_are_left_to_the_reader(letters):
    compiled = compile_key(letters.sheet.canvas.place(letters.key), letters.sheet)
    whole = draw(letters.picture, ROUTE, colour=BLUE)
    assert judge_by_probes(compiled, observe(letters.sheet, whole)).verdict == "correct"
    scrap = draw(whole, cells((5, 5.8), (5, 6.2)), colour=BLUE)
    assert judge_by_probes(compiled, observe(letters.sheet, scrap)) is None
