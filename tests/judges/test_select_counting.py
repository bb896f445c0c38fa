"""The select judge on puzzles with many things to mark: cells, dots and matchsticks."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
import pytest

from babygen_eval.judges.select.flooding import are_specks, is_traced
from babygen_eval.judges.select.search import find_marks
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.scoring.answers import prepare_puzzle
from babygen_eval.tasks.keys.geometry import Box, polyline
from babygen_eval.tasks.keys.select import Option, OptionGrid, SelectKey
from tests.judges.select_drawings import (
    BLACK,
    GREY,
    RED,
    SAND,
    TEAL,
    WHITE,
    A,
    Worksheet,
    disc,
    ring,
    square,
    stroke,
    tick,
    write,
)

DARK = [(row, column) for row in range(2, 6) for column in range(2, 7)] + [(1, 3), (6, 1)]


def cell(row, column):
    return 80 * column, 80 * row


@pytest.fixture(scope="module")
def cells():
    page = np.full((560, 640, 3), 255, np.uint8)
    for row, column in np.ndindex(6, 7):
        corner = np.array(cell(row + 1, column + 1)) - 40
        cv2.rectangle(page, corner, corner + 80, GREY if (row + 1, column + 1) in DARK else WHITE, -1)
        cv2.rectangle(page, corner, corner + 80, BLACK, 1)
    grid = OptionGrid(rows=6, columns=7, first=square(cell(1, 1), 40), last=square(cell(6, 7), 40), right=tuple(DARK))
    return Worksheet(page, SelectKey(size=(640, 560), grid=grid))


def rings_on(places, radius, width=3):
    return [ring(cell(*place), (radius, radius), width=width) for place in places]


CELL_RINGS = {
    "apart": (20, 3),
    "touching": (40, 3),
    "overlapping": (48, 3),
    "thick": (33, 13),
    "buried": (48, 13),
    "run together": (46, 14),
}


@pytest.mark.parametrize("style", CELL_RINGS)
def test_counts_rings_on_cells(cells, style):
    def reason(places):
        return cells.judge(*rings_on(places, *CELL_RINGS[style])).reason

    assert reason(DARK) == "match"
    assert reason(set(DARK) - {(3, 4)}) == "missing_marks"  # Its neighbours ring it in.
    assert reason([*DARK, (1, 4)]) == "extra_marks"


def test_a_fragment_of_the_grid_is_not_taken_for_a_cell():
    page = np.full((560, 640, 3), 255, np.uint8)
    cv2.rectangle(page, (40, 40), (200, 200), BLACK, 2)
    places = [(2, 2), (2, 3), *((row, column) for row in (3, 4) for column in range(2, 6))]
    for place in places:
        cv2.circle(page, cell(*place), 30, (225, 225, 225), -1)
    sheet = Worksheet(page, SelectKey(size=(640, 560), options=(Option(name="", figure=square(A, 1), role="right"),)))
    assert sheet.judge(*rings_on(places, 25), key=sheet.derive(*rings_on(places, 30))).verdict == "correct"


def test_an_honest_half_earns_more_than_marking_everything(cells):
    half = cells.judge(*rings_on(DARK[:11], 25))
    everything = cells.judge(*rings_on([(row + 1, column + 1) for row, column in np.ndindex(6, 7)], 25))
    assert (half.score, everything.score, everything.reason) == (0.5, 0, "flooded")


JOINTS = [
    (100 * x, 100 * y) for x, y in zip((1, 2, 3, 4, 4, 4, 3, 2, 2, 1), (1, 1, 1, 1, 2, 3, 3, 3, 2, 2), strict=True)
]
STICKS = list(pairwise(JOINTS))


def along(stick, share):
    return tuple((np.multiply(stick[0], 1 - share) + np.multiply(stick[1], share)).astype(int).tolist())


@pytest.fixture(scope="module")
def matches():
    page, options = np.full((400, 500, 3), 255, np.uint8), []
    for number, stick in enumerate(STICKS):
        cv2.line(page, along(stick, 0.06), along(stick, 0.9), SAND, 8)
        cv2.circle(page, along(stick, 0.9), 7, RED, -1)
        box = Box(*np.min(stick, axis=0).tolist(), *np.max(stick, axis=0).tolist()).grown(4)
        options.append(Option(name=f"match {number}", figure=box, role="right"))
    return Worksheet(page, SelectKey(size=(500, 400), options=tuple(options)), "Ring all the matches.")


SHAFTS = [(along(stick, 0.1), along(stick, 0.9)) for stick in STICKS]
MATCH_RINGS = {
    "middles": [ring(along(stick, 0.5), (20, 20), width=3) for stick in STICKS],
    "overlapping": [ring(along(stick, 0.5), (42, 42), width=3) for stick in STICKS],
    "heads": [ring(along(stick, 0.9), (17, 17), width=3) for stick in STICKS],
    "whole": [
        ring(along(stick, 0.5), (52, 13), width=3, angle=90 * int(stick[0][0] == stick[1][0])) for stick in STICKS
    ],
}


@pytest.mark.parametrize("derived", [False, True])
@pytest.mark.parametrize("style", MATCH_RINGS)
def test_counts_each_match_once(matches, style, derived):
    key, rings = matches.derive(*MATCH_RINGS["middles"]) if derived else None, MATCH_RINGS[style]
    assert matches.judge(*rings, key=key).verdict == "correct"
    assert matches.judge(*rings[:4], *rings[5:], key=key).reason == "missing_marks"
    assert matches.judge(*rings, ring((305, 200), (22, 22), width=3), key=key).reason == "extra_marks"


def test_a_ring_that_cannot_be_made_out_leaves_the_count_open(matches):
    rings, (x, y) = MATCH_RINGS["whole"], along(STICKS[1], 0.5)
    half = ring((x, y), (52, 13), width=3, turn=170)
    assert matches.judge(rings[0], *rings[2:], half).verdict == "ambiguous"


def test_slender_rings_in_a_chain_are_not_one_ring():
    page, rings, options = np.full((500, 900, 3), 255, np.uint8), [], []
    write(page, "How many matches?", (400, 260))
    for number, angle in enumerate(range(0, 360, 45)):
        across = np.array((np.cos(np.radians(angle)), np.sin(np.radians(angle))))
        middle, half = 110 * across + (200, 250), across[::-1] * (-42, 42)
        corners = np.array([middle + a * half + b * 2 * across for a, b in ((1, 1), (1, -1), (-1, -1), (-1, 1))])
        cv2.fillPoly(page, [corners.round().astype(np.int32)], SAND)
        options.append(Option(name=f"match {number}", figure=polyline(corners), role="right"))
        rings.append(ring(middle.round().astype(int).tolist(), (8, 48), angle=angle, width=4))
    assert Worksheet(page, SelectKey(size=(900, 500), options=tuple(options))).judge(*rings).verdict == "correct"


def test_a_derived_stick_reaches_its_free_end():
    page, middles, ends, options = np.full((500, 900, 3), 255, np.uint8), [], [], []
    for row, column in np.ndindex(2, 5):
        stick = (330 + 60 * column, 30 + 240 * row), (330 + 60 * column, 220 + 240 * row)
        cv2.line(page, *stick, TEAL, 8)
        options.append(Option(name=str(stick), figure=Box(*stick[0], *stick[1]).grown(4), role="right"))
        middles.append(ring(along(stick, 0.5), (20, 20), width=3))
        ends.append(ring(along(stick, 0.8), (20, 20), width=3))
    sheet = Worksheet(page, SelectKey(size=(900, 500), options=tuple(options)), "Ring all the matches.")
    assert sheet.judge(*ends, key=sheet.derive(*middles)).verdict == "correct"


def test_an_uneven_row_of_discs_is_no_caption():
    page = np.full((512, 512, 3), 255, np.uint8)
    for column in range(8):
        cv2.rectangle(page, (96 + 40 * column, 236), (136 + 40 * column, 276), BLACK, 2)
    write(page, "Mark every cell", (120, 120))
    drawn = page.copy()
    for column, radius in enumerate((18, 10, 17, 18, 10, 18, 17, 16)):
        cv2.circle(drawn, (116 + 40 * column, 256), radius, RED, -1, cv2.LINE_AA)
    assert [mark.form for mark in find_marks(observe(Sheet(page), drawn))] == ["fill"] * 8


def test_a_wrong_dot_under_a_bar_of_ink_is_not_overlooked():
    page = np.full((512, 512, 3), 255, np.uint8)
    for row, column in np.ndindex(4, 4):
        cv2.circle(page, (76 + 120 * column, 76 + 120 * row), 5, BLACK, -1)
    grid = OptionGrid(rows=4, columns=4, first=square((76, 76), 5), last=square((436, 436), 5), right=((1, 1),))
    dots = Worksheet(page, SelectKey(size=(512, 512), grid=grid))
    assert dots.judge(ring((76, 76), (18, 18))).verdict == "correct"
    assert dots.judge(ring((76, 76), (18, 18)), stroke((130, 76), (230, 76), width=14)).verdict != "correct"


@pytest.mark.parametrize("radius", [24, 40], ids=["touching their numbers", "touching each other"])
def test_numbered_rings_and_their_total(cells, radius):
    def numbered(page):
        for number, (x, y) in enumerate((cell(*place) for place in DARK), 80):
            ring((x, y), (radius, radius), width=4)(page)
            write(page, str(number), (x - 19, y + 11), RED, 31)
        write(page, "Total: 60", (230, 550), RED, 30)

    assert cells.judge(numbered).reason == "match"
    assert cells.judge(numbered, *rings_on([(1, 5)], radius, 4)).reason == "extra_marks"


def test_inking_over_the_matches_rings_none(matches):
    def traced(page):
        page[cv2.dilate(cv2.Canny(page, 80, 200), np.ones((3, 3), np.uint8)) > 0] = BLACK

    assert matches.judge(traced).reason == "flooded"


def test_a_missed_option_is_expected_and_no_fault(cells):
    layers = [figure.layer for figure in cells.judge(*rings_on(DARK[1:], 25)).figures]
    assert (layers.count("expected"), layers.count("read"), layers.count("fault")) == (len(DARK), len(DARK) - 1, 0)


def tight_box(place):
    x, y = cell(*place)
    return lambda page: cv2.rectangle(page, (x - 24, y - 24), (x + 24, y + 24), RED, 7)


def number(text, origin, size=20):
    return lambda page: write(page, text, origin, RED, size)


def test_a_box_that_its_number_fills_is_one_of_the_boxes(cells):
    x, y = cell(3, 4)
    others = [tight_box(place) for place in DARK if place != (3, 4)]
    blurred = [stroke((x - 16, y - 6), (x + 16, y - 6), (x - 16, y + 6), (x + 16, y + 6), width=6)]
    blurred.append(stroke((x, y - 16), (x, y + 16), width=6))
    assert cells.judge(*others, tight_box((3, 4)), *blurred).reason == "match"
    assert cells.judge(*others, *blurred).verdict != "correct"


def test_a_tick_that_runs_into_its_number_is_one_of_the_ticks(cells):
    x, y = cell(3, 4)
    others, digits = [tick(cell(*place)) for place in DARK if place != (3, 4)], number("14", (x - 32, y + 30), 26)
    assert cells.judge(*others, tick((x, y)), digits).reason == "match"
    assert cells.judge(*others, digits).verdict != "correct"


def test_numbers_beside_discs_mark_nothing_but_a_small_disc_does(cells):
    discs = [disc(cell(*place), 20) for place in DARK]
    blurred = [stroke((x, 108), (x + 3, 108), (x + 3, 100), (x, 100), width=9) for x in (160, 320, 400)]
    assert cells.judge(*discs, *blurred).reason == "match"
    assert cells.judge(*discs, *blurred, disc((480, 104), 10)).reason == "extra_marks"


def test_a_small_ring_on_a_match_is_no_digit(matches):
    small, digits = ring((150, 100), (22, 8), width=3), number("88", (135, 86), 24)
    assert matches.judge(*MATCH_RINGS["whole"][1:], small, digits).verdict == "correct"


def test_close_rings_in_the_colour_of_the_matches_do_not_trace_them(matches):
    boxes = [Box(*np.min(ends, axis=0).tolist(), *np.max(ends, axis=0).tolist()).grown(9) for ends in SHAFTS]
    seen = matches.seen(*(partial(cv2.rectangle, pt1=b[:2], pt2=b[2:], color=SAND, thickness=3) for b in boxes))
    assert not is_traced(seen)
    assert is_traced(matches.seen(*(stroke(*ends, colour=SAND, width=20) for ends in SHAFTS)))


def test_wide_rings_that_cross_at_sharp_joints():
    page, options, rings = np.full((400, 520, 3), 255, np.uint8), [], []
    corners = [(60 + 50 * n, 243 - 87 * (n % 2)) for n in range(9)]
    for a, b in [*pairwise(corners), *pairwise(corners[::2])]:
        cv2.line(page, along((a, b), 0.12), along((a, b), 0.88), TEAL, 7)
        middle, angle = along((a, b), 0.5), np.degrees(np.arctan2(b[1] - a[1], b[0] - a[0]))
        options.append(
            Option(name=str(middle), figure=polyline(cv2.boxPoints((middle, (100, 11), angle))), role="right")
        )
        rings.append(ring(middle, (72, 22), width=3, angle=angle))
    sheet = Worksheet(page, SelectKey(size=(520, 400), options=tuple(options)))
    assert sheet.judge(*rings).verdict == "correct"
    assert sheet.judge(*rings[:3], *rings[4:]).verdict != "correct"


def test_many_numbered_black_rings_are_drawn(cells):
    def numbered(page):
        for x, y in (cell(*place) for place in DARK):
            ring((x, y), (20, 20), (0, 0, 0), width=1)(page)
            write(page, "17", (x - 10, y + 6), BLACK, 18)

    assert cells.judge(numbered).reason == "match"


def test_slanted_boxes_that_overlap_count_once_each():
    page, options, boxes = np.full((400, 520, 3), 255, np.uint8), [], []
    for a, b in pairwise((60 + 50 * n, 243 - 87 * (n % 2)) for n in range(9)):
        cv2.line(page, along((a, b), 0.12), along((a, b), 0.88), TEAL, 7)
        middle, angle = along((a, b), 0.5), np.degrees(np.arctan2(b[1] - a[1], b[0] - a[0]))
        figure, box = (cv2.boxPoints((middle, sides, angle)) for sides in ((100, 11), (114, 28)))
        options.append(Option(name=str(middle), figure=polyline(figure), role="right"))
        boxes.append(stroke(*box, box[0], width=3))
    sheet = Worksheet(page, SelectKey(size=(520, 400), options=tuple(options)))
    assert sheet.judge(*boxes).reason == "match"
    assert sheet.judge(*boxes[:3], *boxes[4:]).reason == "missing_marks"
    assert sheet.judge(*boxes, ring((260, 330), (50, 14), width=3)).reason == "extra_marks"


def test_discs_of_many_colours_that_hit_matches_by_luck_earn_little(matches):
    hits = [disc(along(stick, 0.5), 16, (20, 60, 230)) for stick in STICKS[:6]]
    misses = [disc((x, y), 26, (30, 200, 60)) for x, y in ((60, 300), (130, 330), (300, 200), (460, 50), (40, 40))]
    assert matches.judge(*hits).score > 0.6
    assert matches.judge(*hits, *misses).score < 0.25


def test_a_speck_among_specks_is_no_sure_mark():
    page = np.full((512, 512, 3), 255, np.uint8)
    options = [
        Option(name=str(x), figure=square((x, 256), 40), role="wrong" if x > 100 else "right") for x in (100, 400)
    ]
    for option in options:
        cv2.rectangle(page, *np.reshape(option.figure, (2, 2)).astype(int), BLACK, 2)
    sheet = Worksheet(page, SelectKey(size=(512, 512), options=tuple(options)))
    specks = [stroke((x, x), (x + 3, x + 2), width=2) for x in (30, 90, 160, 220, 330, 400, 470)]
    assert sheet.judge(disc((100, 256), 5)).verdict == "correct"
    assert sheet.judge(disc((100, 256), 5), *specks).verdict == "ambiguous"
    assert sheet.judge(disc((100, 256), 12), *specks).verdict == "correct"


def test_a_speck_that_is_only_a_peak_of_the_grain_is_no_sure_mark():
    page = np.full((512, 512, 3), 255, np.uint8)
    options = [
        Option(name=str(x), figure=square((x, 256), 40), role=role) for x, role in ((100, "right"), (400, "wrong"))
    ]
    for option in options:
        cv2.rectangle(page, *np.reshape(option.figure, (2, 2)).astype(int), BLACK, 2)
    task = prepare_puzzle(page, SelectKey(size=(512, 512), options=tuple(options)))
    seen, _ = task.judge_picture(cv2.circle(page.copy(), (100, 256), 4, (255, 110, 110), -1))
    marks, rare = find_marks(seen, []), np.random.default_rng(0).random(seen.ink.shape) < 0.03
    assert marks and not are_specks(marks, seen)
    assert are_specks(marks, replace(seen, change=np.maximum(seen.change, rare * np.uint8(60))))


def test_a_derived_key_knows_the_empty_cells(cells):
    key = cells.derive(*rings_on(DARK, 34))
    assert sum(option.role == "wrong" for option in key.options) == 42 - len(DARK)
    assert cells.judge(*rings_on(DARK, 34), key=key).reason == "match"
    assert cells.judge(*rings_on(DARK, 34), *rings_on([(1, 4)], 20), key=key).reason == "extra_marks"


def test_tinted_lines_with_bare_paper_between_them_are_no_highlight():
    page = np.full((512, 512, 3), 255, np.uint8)
    write(page, "Which one is striped?", (80, 120))
    write(page, "Mark it with a pen", (80, 420))
    page[200:260:6, 200:260] = GREY
    drawn = page.copy()
    drawn[201:260:6, 200:260] = (255, 225, 190)
    assert "tint" not in [mark.form for mark in find_marks(observe(Sheet(page), drawn))]
