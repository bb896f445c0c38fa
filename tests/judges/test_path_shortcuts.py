"""A stroke that joins two distant stretches of a route."""

import cv2
import numpy as np

from babygen_eval.tasks.keys.geometry import Box
from tests.judges import path_puzzles
from tests.judges.path_drawings import BLACK, BLUE, CELL, Puzzle, blank, cells, draw
from tests.judges.path_puzzles import OTHER, RIDE

letters, metro = path_puzzles.letters, path_puzzles.metro  # Fixtures.


def test_a_shortcut_into_the_last_cell_is_wrong(letters):
    route = cells((0, 0), (0, 4), (5, 4), (5, 6), (7, 6), (7, 5))
    grid = Puzzle(letters.picture, "cells", CELL / 2, [route], letters.prompt, given=letters.key.given)
    assert grid.drawn(route).reason == "match"
    assert grid.drawn(route, cells((5, 5), (7, 5))).reason == "extra_marks"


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
