"""Telling marks from the writing beside them, and from print that they cross or that has moved."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from babygen_eval.judges.select import judge
from babygen_eval.tasks.keys.select import Option, OptionGrid, SelectKey
from babygen_eval.tasks.procedural import make_puzzle
from tests.judges.select_drawings import (
    BLACK,
    FIGURES,
    PATTERNS,
    RED,
    TEAL,
    TICKS,
    A,
    B,
    C,
    Worksheet,
    disc,
    ring,
    square,
    stroke,
    tick,
    tile,
    write,
)


def worksheet(right="B", *printed):
    page = np.full((760, 800, 3), 255, np.uint8)
    for name, centre in FIGURES.items():
        tile(page, centre, PATTERNS[name])
        cv2.rectangle(page, np.subtract(TICKS[name], 28), np.add(TICKS[name], 28), (150, 150, 150), 2)
    for draw in printed:
        draw(page)
    options = tuple(
        Option(
            name=name,
            figure=square(centre, 60),
            tick=square(TICKS[name], 28),
            role="right" if name in right else "wrong",
        )
        for name, centre in FIGURES.items()
    )
    return Worksheet(page, SelectKey(size=(800, 760), options=options))


def bold(text, origin, size=34):
    def draw(page):
        for shift in np.ndindex(5, 5):
            write(page, text, np.add(origin, shift).tolist(), RED, size)

    return draw


@pytest.mark.parametrize("caption", ["Good", "Total: 60"])
def test_a_bold_caption_beside_a_small_disc_is_no_second_mark(caption):
    assert worksheet().judge(disc(TICKS["B"], 11), bold(caption, (300, 150))).reason == "match"


def test_a_letter_on_its_own_is_no_ring_beside_a_tick():
    assert worksheet().judge(tick(TICKS["B"]), bold("D", (300, 150), 44)).reason == "match"


def test_a_like_disc_on_nothing_is_still_an_extra_mark():
    assert worksheet().judge(disc(TICKS["B"], 16), disc((300, 150), 16)).reason == "extra_marks"


def test_a_number_beside_a_second_tick_does_not_hide_it():
    x, y = TICKS["C"]
    assert (
        worksheet().judge(tick(TICKS["B"]), tick(TICKS["C"]), bold("2", (x + 34, y + 10), 22)).reason == "extra_marks"
    )


def test_a_caption_just_below_a_disc_does_not_make_it_a_letter():
    x, y = B
    assert worksheet().judge(disc((x, y + 25), 30), bold("Answer: B", (x - 80, y + 92))).reason == "match"


def test_a_tick_that_busy_print_breaks_up_is_one_tick():
    puzzle = make_puzzle("mirroring_patterns", 48, 3)
    (box,) = (option.figure for option in puzzle.key.options if option.role == "right")
    corners = box.centre + np.array([(-0.8, 0), (-0.25, 0.65), (0.9, -0.8)]) * 0.35 * box.height
    assert (
        Worksheet(puzzle.picture, puzzle.key).judge(stroke(*corners, colour=(0, 190, 215), width=6)).reason == "match"
    )


def test_a_grey_daub_in_an_empty_tick_box_is_a_mark():
    x, y = TICKS["B"]
    daub = stroke((x - 2, y - 3), (x + 2, y - 3), (x + 2, y + 3), (x - 2, y + 3), colour=(70, 70, 70), width=18)
    assert worksheet().judge(daub).reason == "match"


def test_highlights_that_run_together_mark_each_of_their_options():
    def highlight(page):
        box = cv2.rectangle(page.copy(), np.subtract(B, 95), np.add(C, 95), RED, -1)
        cv2.addWeighted(box, 0.3, page, 0.7, 0, page)

    assert [worksheet(right).judge(highlight).reason for right in ("BC", "B")] == ["match", "extra_marks"]


def test_a_black_disc_across_black_lines_is_one_mark():
    rules = [
        stroke((x + step, y - 60), (x + step, y + 60), colour=BLACK, width=3)
        for x, y in (A, B, C)
        for step in (-20, 20)
    ]
    rules += [
        stroke((x - 60, y + step), (x + 60, y + step), colour=BLACK, width=3)
        for x, y in (A, B, C)
        for step in (-20, 20)
    ]
    sheet = worksheet("B", *rules)
    assert [sheet.judge(disc(centre, 44, BLACK)).reason for centre in (B, C)] == ["match", "wrong_option"]


def test_a_frame_that_comes_back_out_of_place_rings_nothing():
    def frame(inset, colour=TEAL):
        return lambda page: cv2.rectangle(page, (inset, inset), (800 - inset, 760 - inset), colour, 4)

    assert worksheet("B", frame(14)).judge(frame(14, (255, 255, 255)), frame(34), ring(B)).reason == "match"


@pytest.fixture(scope="module")
def cells():
    """Rows of dark cells, the centres of those, and that of a white one beside the first."""
    page, dark = np.full((640, 640, 3), 255, np.uint8), [(row, column) for row in (2, 4) for column in range(2, 7)]
    for row, column in np.ndindex(7, 7):
        corner = np.array([40 + 80 * column, 40 + 80 * row])
        cv2.rectangle(page, corner, corner + 80, (100, 60, 140) if (row + 1, column + 1) in dark else (255,) * 3, -1)
        cv2.rectangle(page, corner, corner + 80, BLACK, 2)
    grid = OptionGrid(rows=7, columns=7, first=square((80, 80), 40), last=square((560, 560), 40), right=dark)
    return Worksheet(page, SelectKey(size=(640, 640), grid=grid)), [(80 * c, 80 * r) for r, c in dark], (80, 160)


def test_a_translucent_pen_is_one_pen_on_dark_and_on_white(cells):
    sheet, dark, white = cells

    def marker(centres):
        def draw(page):
            inked = page.copy()
            for centre in centres:
                ring(centre, (40, 40), (255, 110, 0), width=6)(inked)
            cv2.addWeighted(inked, 0.6, page, 0.4, 0, page)

        return draw

    assert [sheet.judge(marker(each)).reason for each in (dark, [*dark, white])] == ["match", "extra_marks"]


def test_a_crowd_of_highlights_too_pale_to_be_ink_is_read():
    page, grid = np.full((500, 900, 3), 255, np.uint8), [(100 + 175 * (n % 5), 130 + 240 * (n // 5)) for n in range(10)]
    for number, centre in enumerate(grid):
        write(page, str(number), np.add(centre, (-14, 18)).tolist(), size=50)
    options = tuple(Option(name=str(at), figure=square(at, 40), role="right") for at in grid)

    def highlights(page):
        for x, y in grid:
            page[y - 50 : y + 50, x - 50 : x + 50] = page[y - 50 : y + 50, x - 50 : x + 50] * (1, 0.88, 0.88)

    sheet = Worksheet(page, SelectKey(size=(900, 500), options=options))
    seen = replace(sheet.seen(highlights), ink=np.zeros(sheet.sheet.canvas.shape, bool))
    assert judge(sheet.key, seen).reason == "match"


def test_a_derived_key_doubts_a_ring_round_a_dark_cell_and_an_empty_one(cells):
    sheet, dark, white = cells
    rings = [ring(centre, (30, 30)) for centre in dark]
    key, both = sheet.derive(*rings), ring((white[0] + 40, white[1]), (78, 36))
    assert [sheet.judge(*each, key=key).verdict for each in (rings, [both, *rings[1:]])] == ["correct", "ambiguous"]


def test_the_dots_of_a_frame_are_no_options_of_a_derived_key():
    edge = [(x, y) for x in range(12, 800, 18) for y in (12, 748)] + [
        (x, y) for y in range(12, 760, 18) for x in (12, 788)
    ]
    key = worksheet("B", *(disc(centre, 5, TEAL) for centre in edge)).derive(ring(B))
    assert [option.role for option in key.options] == ["right", "wrong", "wrong"]
