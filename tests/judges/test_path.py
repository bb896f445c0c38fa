"""Each rule of the path judge, on small puzzles that are drawn here."""

import re
from itertools import pairwise

import cv2
import numpy as np
import pytest

from babygen_eval.judges.dispatch import compile_key, judge_by_probes
from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.path.drawing import read_drawing
from babygen_eval.judges.strokes import nearest, resample
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import Box, outline, polyline
from tests.judges.path_drawings import BLACK, BLUE, CELL, RED, Puzzle, arrows, blank, cells, draw

# Down, round a hairpin, and then by either of two equal ways to the exit. One dead end leaves at the first fork.
HEAD = cells((0, 0), (0, 4), (1, 4), (1, 1), (3, 1))
NECK = cells((3, 1), (3, 5))
UPPER, LOWER = cells((3, 5), (6, 5), (6, 7)), cells((3, 5), (3, 7), (6, 7))
DEAD_END, TAIL = cells((3, 1), (7, 1)), cells((6, 7), (8, 7))
ROUTE = np.vstack([HEAD, NECK, UPPER, TAIL])
WAYS = [HEAD, NECK, DEAD_END, UPPER, LOWER, TAIL]


@pytest.fixture(scope="module")
def maze():
    page = blank()
    page[44:484, 44:484] = (90, 130, 170)
    for way in WAYS:
        for a, b in pairwise(way):
            (left, top), (right, bottom) = np.minimum(a, b).astype(int) - 20, np.maximum(a, b).astype(int) + 20
            page[top:bottom, left:right] = 255
    return Puzzle(page, "maze", CELL / 2, WAYS, "Draw the way out of the maze.")


@pytest.fixture(scope="module")
def letters():
    page, allowed = blank(), resample(ROUTE, 1)
    for place in np.ndindex(9, 9):
        centre = cells(place)
        letter = "A" if nearest(centre, allowed)[0][0] < 2 else "XOS"[(place[0] ** 2 + place[1]) % 3]
        cv2.putText(page, letter, (centre[0] + (-11, 11)).astype(int).tolist(), 0, 1, (40, 40, 40), 2)
    given = cells((0, 0), (0, 2))
    prompt = "Draw the path, which can only pass through the letter A."
    return Puzzle(draw(page, given), "cells", CELL / 2, [ROUTE], prompt, given=polyline(given))


TURN = np.linspace(0, 4 * np.pi, 300)
LOOPS = np.stack([50 + 32 * TURN + 75 * np.sin(TURN), 260 + 70 * np.cos(TURN)], axis=1).astype(np.float32)
OTHER = np.array([(400, 60), (400, 460)], np.float32)


@pytest.fixture(scope="module")
def tangle():
    page = draw(blank(), LOOPS, OTHER, [(40, 80), (250, 130), (470, 440)], colour=(110, 150, 110), width=3)
    return Puzzle(page, "line", 8, [LOOPS], "Trace the line from the left.")


TRACKS = [
    np.array(track, np.float32)
    for track in (
        [(60, 100), (200, 100)],
        [(200, 100), (200, 40)],
        [(420, 300), (420, 460)],
        [(200, 100), (200, 220)],
        [(200, 220), (340, 220)],
        [(340, 220), (420, 300)],
    )
]
RIDE = np.vstack([TRACKS[0], *TRACKS[3:]])


@pytest.fixture(scope="module")
def metro():
    page = draw(blank(), *TRACKS, colour=(240, 190, 40), width=7)
    page = draw(page, TRACKS[4], colour=BLACK, width=7)
    for track in TRACKS:
        cv2.putText(page, "Stop", (track[1] + (14, -14)).astype(int).tolist(), 0, 0.5, BLACK, 1)
    return Puzzle(page, "metro", 8, TRACKS, "Trace the way from station A to station B.")


def faults(judgement, form):
    figures = [each for each in judgement.figures if (each.layer, each.form) == ("fault", form)]
    return [outline(each.points) - 40 for each in figures]  # The canvas has a margin.


def dashes(line):
    dense = resample(line, 1)
    return [dense[first : first + 14] for first in range(0, len(dense) - 1, 26)] + [dense[-5:]]


def rounded(line):
    return cv2.blur(resample(line, 1), (1, 41), borderType=cv2.BORDER_REPLICATE)


def wobbly(line):
    dense = resample(line, 1)
    return dense + 7 * np.sin(np.arange(len(dense))[:, None] / (9, 13))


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


def test_a_shortcut_into_the_last_cell_is_wrong(letters):
    route = cells((0, 0), (0, 4), (5, 4), (5, 6), (7, 6), (7, 5))
    grid = Puzzle(letters.picture, "cells", CELL / 2, [route], letters.prompt, given=letters.key.given)
    assert grid.drawn(route).reason == "match"
    assert grid.drawn(route, cells((5, 5), (7, 5))).reason == "extra_marks"


def test_a_branch_past_the_end_figure_is_wrong_but_a_ring_round_it_is_not(letters):
    route = cells((0, 0), (0, 4), (4, 4), (4, 7), (5, 7))
    ends = {"given": letters.key.given, "end_zone": Box(335, 370, 500, 470)}
    grid = Puzzle(letters.picture, "cells", CELL / 2, [route], letters.prompt, **ends)
    assert grid.drawn(route, cells((4, 5), (7, 5))).reason == "extra_marks"
    assert grid.drawn(route, cv2.ellipse2Poly((417, 420), (90, 82), 0, 0, 360, 5)).reason == "match"


def test_a_short_cut_across_a_corner_of_a_whole_ride_is_wrong(metro):
    assert metro.drawn(RIDE, [(200, 186), (234, 220)]).reason == "extra_marks"


def test_a_shortcut_beside_the_end_is_no_ornament_but_a_ring_there_is():
    ride = np.array([(100, 400), (100, 200), (400, 200), (400, 330), (250, 330), (250, 236), (330, 236)], np.float32)
    hook = Puzzle(draw(blank(), ride, colour=(240, 190, 40), width=7), "metro", 10, [ride], "")
    assert hook.drawn(ride, cv2.ellipse2Poly((330, 236), (24, 24), 0, 0, 360, 5), colour=BLACK).reason == "match"
    for key in (hook.key, hook.key.model_copy(update={"derived": True, "terrain": "line"})):
        assert hook.drawn(ride, [(326, 236), (326, 200)], colour=BLACK, key=key).verdict != "correct"


def hairpin_maze(width, walls):
    route = np.array(
        [(60, 400), (220, 400), (220, 100), (220 + width, 100), (220 + width, 400), (450, 400)], np.float32
    )
    page = draw(draw(blank(), route, colour=walls, width=width + 8), route, colour=(255, 255, 255), width=width - 12)
    return Puzzle(page, "maze", width / 2, [route], ""), route


def test_a_rung_that_a_wall_of_its_colour_hides_is_not_accepted():
    maze, route = hairpin_maze(32, BLUE)
    assert maze.drawn(route, colour=BLUE).reason == "match"
    assert maze.drawn(route, [(220, 250), (252, 250)], colour=BLUE).reason == "crosses_wall"


def test_a_broken_rung_that_is_mostly_drawn_crosses_its_wall():
    maze, route = hairpin_maze(56, (120, 190, 210))
    assert maze.drawn(route, [(220, 250), (230, 250)]).reason == "match"
    assert maze.drawn(route, [(220, 250), (239, 250)], [(257, 250), (276, 250)]).reason == "crosses_wall"


def test_a_shortcut_into_the_end_figure_is_no_part_of_it():
    route = np.array([(450, 400), (450, 200), (200, 200), (200, 260), (280, 260)], np.float32)
    page = draw(blank(), route, colour=(200, 220, 200), width=26)
    grid = Puzzle(page, "cells", 16, [route], "", end_zone=Box(265, 242, 330, 300))
    assert grid.drawn(route).reason == "match"
    assert grid.drawn(route, [(280, 200), (280, 260)]).reason == "extra_marks"


def test_a_wobble_of_the_line_makes_no_word_of_a_shortcut():
    route = np.array([(60, 200), (300, 200), (300, 262), (262, 262), (262, 450)], np.float32)
    grid = Puzzle(draw(blank(), route, colour=(200, 220, 200), width=26), "cells", 15.5, [route], "")
    wobble = [(304, 225), (304, 231)]
    assert grid.drawn(route, wobble).reason == "match"
    assert grid.drawn(route, wobble, [(262, 200), (262, 262)]).reason == "extra_marks"


def test_a_rung_across_a_wall_of_a_fine_maze_is_not_accepted():
    route = np.array([(60, 400), (250, 400), (250, 100), (260, 100), (260, 400), (450, 400)], np.float32)
    page = draw(draw(blank(), route, colour=(120, 190, 210), width=11), route, colour=(255, 255, 255), width=6)
    cv2.circle(page, (256, 256), 230, (120, 190, 210), 5)
    fine = Puzzle(page, "maze", 5.5, [route], "Draw the way out of the maze.")
    assert fine.drawn(route, width=3).reason == "match"
    assert fine.drawn(route, [(250, 250), (260, 250)], width=3).verdict != "correct"


def test_a_rung_between_two_near_stretches_of_a_tangle_is_wrong():
    hairpin = np.array([(60, 400), (240, 400), (240, 100), (264, 100), (264, 400), (450, 400)], np.float32)
    narrow = Puzzle(draw(blank(), hairpin, OTHER, colour=(110, 150, 110), width=3), "line", 8, [hairpin], "")
    assert narrow.drawn(hairpin, width=3).reason == "match"
    assert narrow.drawn(hairpin, [(240, 250), (264, 250)], width=3).reason == "extra_marks"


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


def test_a_derived_key_doubts_a_line_that_runs_on_as_if_into_a_figure(tangle):
    key = tangle.derive(draw(tangle.picture, LOOPS))
    assert tangle.drawn(LOOPS, LOOPS[-1] + [(0, 0), (10, 70)], key=key).verdict == "ambiguous"
    assert tangle.drawn(LOOPS, LOOPS[-1] + [(0, 0), (10, 150)], key=key).verdict == "incorrect"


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
