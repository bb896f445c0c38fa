"""The region judge on figures and grids that are known only from an answer image, on junk, and under other keys."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges import region
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks import simulator
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator.typeface import print_text
from tests.judges.checks import assert_reading_ignores_the_key

BLACK, MINT, YELLOW, ORANGE = (0, 0, 0), (217, 234, 211), (255, 217, 102), (246, 178, 107)


def judge_by(puzzle, answer):
    """The reason that an output gets from the answer's key, once that has been stored."""
    sheet = Sheet(puzzle)
    key = parse_key(format_key(sheet.canvas.lift(region.derive(observe(sheet, answer), ""))))
    return lambda output: region.judge(sheet.canvas.place(key), observe(sheet, output)).reason


def polygon(page, centre, corners=5, radius=50, colour=MINT, turn=0.0):
    angles = 2 * np.pi * (np.arange(corners) / corners + turn)
    points = [np.int32(16 * (np.column_stack([np.sin(angles), -np.cos(angles)]) * radius + centre))]
    if colour:
        cv2.fillPoly(page, points, colour, cv2.LINE_AA, 4)
    return cv2.polylines(page, points, True, BLACK, 3, cv2.LINE_AA, 4)


def shapes():
    page = np.full((560, 1024, 3), 255, np.uint8)
    for centre, corners in (((300, 160), 4), ((500, 160), 3), ((300, 400), 4), ((500, 400), 3), ((700, 400), 5)):
        polygon(page, centre, corners)
    return page


def placeholder(page):
    for angle in range(0, 360, 24):
        cv2.ellipse(page, (700, 160), (56, 56), 0, angle, angle + 12, BLACK, 2, cv2.LINE_AA)
    print_text(page, "?", (688, 176), BLACK, 44, 400)
    return page


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"centre": (708, 153), "radius": 53}, "match"),
        ({"colour": (195, 234, 185)}, "match"),
        ({"centre": (750, 160)}, "wrong_pattern"),
        ({"radius": 34}, "wrong_pattern"),
        ({"corners": 6}, "wrong_pattern"),
        ({"turn": 0.5}, "wrong_pattern"),
        ({"colour": ORANGE}, "wrong_pattern"),
        ({"colour": None}, "wrong_pattern"),
    ],
)
def test_a_pale_figure_in_place_of_a_question_mark(change, reason):
    judge = judge_by(placeholder(shapes()), polygon(shapes(), (700, 160)))
    assert judge(polygon(shapes(), **{"centre": (700, 160)} | change)) == reason


def test_a_question_mark_may_show_through_the_figure():
    answer = polygon(shapes(), (700, 160))
    assert judge_by(placeholder(shapes()), answer)(placeholder(answer.copy())) == "match"


def test_a_speck_beside_a_figure_is_no_part_of_it():
    answer = polygon(shapes(), (700, 160))
    assert judge_by(shapes(), answer)(cv2.circle(answer.copy(), (760, 210), 4, BLACK, -1)) == "match"


def panels(*dots, hand=None):
    page = np.full((400, 960, 3), 255, np.uint8)
    for left in (30, 330, 630):
        cv2.rectangle(page, (left, 50), (left + 300, 350), BLACK, 3)
    for centre in ((120, 130), (240, 130), (120, 270), (420, 130), (540, 130), *dots):
        cv2.circle(page, centre, 32, BLACK, -1, cv2.LINE_AA)
    if hand:
        cv2.line(cv2.circle(page, (780, 200), 90, BLACK, 3, cv2.LINE_AA), (780, 200), hand, BLACK, 3, cv2.LINE_AA)
    return page


def test_a_figure_may_move_to_the_middle_of_its_box_but_not_to_the_other_side():
    judge = judge_by(panels(), panels((720, 130)))
    assert judge(panels((775, 130))) == "match"
    assert judge(panels((840, 130))) != "match"
    assert judge(panels((720, 130), (840, 270))) == "extra_marks"


def test_a_figure_of_lines_is_compared_line_by_line():
    judge = judge_by(panels(), panels(hand=(780, 115)))
    assert [judge(panels(hand=hand)) for hand in ((783, 116), (865, 200))] == ["match", "wrong_pattern"]


def test_one_wrong_cell_fails_in_a_fine_grid_that_is_open_on_two_sides():
    colours = np.uint8([BLACK, BLACK, (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)])
    cells = np.random.default_rng(0).integers(0, 5, (4, 14, 14))

    def page(last):
        picture = np.full((1024, 600, 3), 244, np.uint8)
        for (left, top), grid in zip(((40, 60), (340, 60), (40, 400), (340, 400)), (*cells[:3], last), strict=True):
            part = picture[top : top + 210, left : left + 210]
            part[:] = colours[grid].repeat(15, axis=0).repeat(15, axis=1)
            part[::15] = part[:, ::15] = part[::15].mean() // 2
        return picture

    judge = judge_by(page(np.full((14, 14), 5)), page(cells[3]))
    assert judge(cv2.GaussianBlur(page(cells[3]), (3, 3), 0)) == "match"
    for place in ((6, 6), (13, 4), (13, 13)):
        wrong = cells[3].copy()
        wrong[place] = 2 if wrong[place] != 2 else 0
        assert judge(page(wrong)) == "wrong_colour"


def row(*colours):
    page = np.full((400, 900, 3), 255, np.uint8)
    for index, colour in enumerate(colours):
        polygon(page, (150 + 150 * index, 200), 6, 60, colour)
    return page


def test_a_fill_may_be_more_vivid_than_the_print_but_not_its_neighbour_in_hue():
    printed = YELLOW, ORANGE, YELLOW, ORANGE
    judge = judge_by(row(*printed, None), row(*printed, YELLOW))
    reasons = [judge(row(*printed, colour)) for colour in ((255, 205, 0), (255, 255, 0), ORANGE, (255, 140, 0))]
    assert reasons == ["match", "match", "wrong_colour", "wrong_colour"]
    assert judge_by(row(*printed, None), row(*printed, ORANGE))(row(*printed, (255, 165, 0))) == "match"


def test_shades_are_told_apart_where_the_puzzle_has_a_scale_of_them():
    *printed, last = (205, 225, 250), (140, 180, 235), (50, 120, 215), (10, 45, 110)
    judge = judge_by(row(*printed, None), row(*printed, last))
    assert [judge(row(*printed, colour)) for colour in ((0, 30, 120), printed[-1])] == ["match", "wrong_colour"]


def test_a_bar_that_is_hardly_darker_than_the_page_is_found_and_measured():
    def chart(height):
        page = np.full((600, 800, 3), (178, 207, 189), np.uint8)
        for left, top, colour in ((80, 250, (205, 130, 200)), (260, 90, (50, 130, 235)), (440, 160, (75, 100, 65))):
            page[top:550, left : left + 140] = colour
        page[550 - height : 550, 620:760] = (228, 200, 150)
        return cv2.rectangle(page, (50, 50), (780, 550), (20, 60, 30), 1)

    judge = judge_by(chart(0), chart(340))
    assert [judge(chart(height)) for height in (345, 300, 0)] == ["match", "wrong_pattern", "no_mark"]


@pytest.mark.parametrize("family", ["colour_by_legend", "missing_piece"])
@pytest.mark.parametrize("seed", range(3))
def test_another_right_answer_changes_no_reading(family, seed):
    puzzle, rng = make_puzzle(family, seed, 3), np.random.default_rng(seed)
    areas = puzzle.key.areas
    paints = [
        {"colour": each.colour, "pattern": each.pattern[len(each.pattern) // 3 :]} for each in (*areas[1:], areas[0])
    ]
    other = tuple(each.model_copy(update=paint) for each, paint in zip(areas, paints, strict=True))
    keys = puzzle.key, puzzle.key.model_copy(update={"areas": other})
    assert_reading_ignores_the_key(region.judge, puzzle.picture, keys, rng)


@pytest.mark.parametrize("family", simulator.JUNK)
def test_junk_earns_next_to_nothing(family):
    puzzle = make_puzzle("colour_by_legend", 1, 1)
    sheet, page = Sheet(puzzle.picture), simulator.draw_junk(puzzle.picture, family, np.random.default_rng(1))
    assert region.judge(sheet.canvas.place(puzzle.key), observe(sheet, page)).score <= 0.25


def test_a_printed_colour_of_the_same_name_is_another_paint_only_if_it_is_clearly_another():
    red, maroon, dull = (255, 0, 0), (150, 35, 35), (225, 70, 70)
    assert judge_by(row(maroon, MINT, None), row(maroon, MINT, red))(row(maroon, MINT, maroon)) == "wrong_colour"
    assert judge_by(row(dull, MINT, None), row(dull, MINT, red))(row(dull, MINT, dull)) == "match"
