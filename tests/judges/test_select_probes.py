"""What the select judge decides from measurements alone, and what it leaves to its reader."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges.dispatch import compile_key, judge_by_probes, judge_by_reading
from babygen_eval.judges.select import reading, verdict
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.geometry import polyline
from babygen_eval.tasks.keys.select import Option, SelectKey
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import TAMPERINGS, draw_answer, draw_junk, draw_mistake, mistakes_for, repaint, tamper
from tests.judges.select_drawings import (
    BLACK,
    BLUE,
    RED,
    SAND,
    WHITE,
    Worksheet,
    disc,
    ring,
    square,
    stroke,
    tick,
    write,
)

SELECT_FAMILIES = [name for name, family in WORKSHEETS.items() if family.kind == "select"]
PLACES = {"A": (160, 400), "B": (400, 400), "C": (640, 400)}
A, B, C = PLACES.values()


@pytest.fixture(scope="module")
def outlines():
    """Figures in thin lines, which leave no ink when they are erased."""
    page = np.full((600, 800, 3), 255, np.uint8)
    write(page, "Which has five corners?", (200, 80))
    for corners, centre in enumerate(PLACES.values(), 4):
        turns = np.arange(corners) * 2 * np.pi / corners
        for radius in (60, 35):
            points = centre + radius * np.column_stack((np.sin(turns), np.cos(turns)))
            cv2.polylines(page, [points.astype(np.int32)], True, BLACK, 2, cv2.LINE_AA)
    cv2.rectangle(page, (20, 20), (780, 580), BLACK, 4)
    options = (
        Option(name=name, figure=square(at, 62), role="right" if at == B else "wrong") for name, at in PLACES.items()
    )
    return Worksheet(page, SelectKey(size=(800, 600), options=tuple(options)))


def caption(text, origin):
    return lambda page: write(page, text, origin, RED)


def erased(centre):
    return lambda page: cv2.rectangle(page, np.subtract(centre, 66), np.add(centre, 66), WHITE, -1)


def highlighted(centre):
    def draw(page):
        window = page[centre[1] - 75 : centre[1] + 75, centre[0] - 75 : centre[0] + 75]
        window[:] = 0.6 * window + 0.4 * np.array(RED)

    return draw


def dashed_ring(centre):
    return lambda page: [
        cv2.ellipse(page, centre, (120, 120), at, 0, 15, RED, 4, cv2.LINE_AA) for at in range(0, 360, 24)
    ]


def broken_ring(centre):
    return lambda page: [cv2.ellipse(page, centre, (95, 95), at, 0, 105, RED, 5, cv2.LINE_AA) for at in (0, 120, 240)]


DECIDED = {
    "nothing": ([], "no_mark"),
    "a ring": ([ring(B)], "match"),
    "a blue ring": ([ring(B, colour=BLUE)], "match"),
    "a ring in three arcs": ([broken_ring(B)], "match"),
    "a ring and a caption": ([ring(B), caption("Good answer", (280, 200))], "match"),
    "a disc": ([disc(B, 22)], "match"),
    "a tick": ([tick(B)], "match"),
    "a highlight": ([highlighted(B)], "match"),
    "a ring on another": ([ring(A)], "wrong_option"),
    "a ring on nothing": ([ring((400, 190), (60, 60))], "wrong_option"),
    "two rings": ([ring(A), ring(B)], "extra_marks"),
    "two rings that cross": ([ring(A, (130, 100)), ring(B, (130, 100))], "extra_marks"),
    "one ring round two": ([ring((280, 400), (230, 120))], "extra_marks"),
}
LEFT_TO_THE_READER = {
    "the option is erased": [erased(B), ring(B)],
    "it is erased under a highlight": [erased(B), highlighted(B)],
    "its rivals are erased": [erased(A), erased(C), ring(B)],
    "a squiggle on a rival": [ring(B), stroke((620, 380), (660, 390), (625, 405), (665, 420))],
    "a small ring on a rival": [ring(B), ring(C, (12, 12), width=3)],
    "a small ring that touches the large one": [ring(B), ring((506, 400), (11, 11), width=3)],
    "a dashed ring round a rival": [ring(B), dashed_ring(C)],
    "a tick beside a rival": [ring(B), tick((640, 490))],
    "a ring midway between two": [ring((280, 400), (118, 90))],
}


@pytest.mark.parametrize("name", DECIDED)
def test_plain_marks_need_no_reader(outlines, name):
    drawings, reason = DECIDED[name]
    measured, read = outlines.measured(*drawings), outlines.judge(*drawings)
    assert (measured.reason, measured.explanation) == (reason, read.explanation)
    assert measured.score == pytest.approx(read.score, abs=0.02)
    assert [figure.layer for figure in measured.figures] == [figure.layer for figure in read.figures]


@pytest.mark.parametrize("name", LEFT_TO_THE_READER)
def test_anything_that_could_change_the_verdict_goes_to_the_reader(outlines, name):
    assert outlines.measured(*LEFT_TO_THE_READER[name]) is None


@pytest.mark.parametrize("family", SELECT_FAMILIES)
def test_probes_decide_most_simulated_outputs_as_the_reader_does(family):
    puzzle, rng = make_puzzle(family, 11, 2), np.random.default_rng(5)
    sheet = Sheet(puzzle.picture)
    key = sheet.canvas.place(puzzle.key)
    compiled = compile_key(key, sheet)
    pages = [puzzle.picture, *(draw_answer(puzzle.picture, puzzle.key, rng) for _ in range(4))]
    pages += [draw_mistake(puzzle.picture, puzzle.key, name, rng) for name in mistakes_for(puzzle.key)]
    outputs = [observe(sheet, repaint(page, rng)) for page in pages]
    decided = [(said, seen) for seen in outputs if (said := judge_by_probes(compiled, seen))]
    assert len(decided) > 0.6 * len(pages)
    assert [said.reason for said, _ in decided] == [judge_by_reading(key, seen).reason for _, seen in decided]
    for how in TAMPERINGS:
        page = draw_answer(tamper(puzzle.picture, puzzle.key, how, rng), puzzle.key, rng)
        assert judge_by_probes(compiled, observe(sheet, repaint(page, rng))) is None


def test_the_bowls_of_a_small_bold_caption_are_no_discs(outlines):
    def bold(page):
        for shift in np.ndindex(4, 4):
            write(page, "Good 80", tuple(np.add((300, 200), shift).tolist()), RED, size=26)

    assert outlines.judge(disc(B, 22), bold).reason == "match"


def test_a_ring_on_a_joint_gives_way_to_one_that_has_no_other_stick():
    page, options = np.full((300, 800, 3), 255, np.uint8), []
    write(page, "Ring each match", (260, 60))
    for number, left in enumerate(range(100, 700, 120)):
        corners = np.array([(left + 3, 177), (left + 117, 177), (left + 117, 183), (left + 3, 183)])
        cv2.fillPoly(page, [corners], SAND)
        options.append(Option(name=f"match {number}", figure=polyline(corners), role="right"))
    matches = Worksheet(page, SelectKey(size=(800, 300), options=tuple(options)))
    # The first ring is of the usual size, and nearer to the stick that the larger one needs.
    rings = [ring((216, 180), (18, 18), width=3), ring((150, 180), (21, 21), width=3)]
    rings += [ring((x, 180), (18, 18), width=3) for x in (400, 520, 640)]
    assert matches.measured(*rings).reason == matches.judge(*rings).reason == "match"


@pytest.mark.parametrize("junk", ["rings", "lines", "hatching", "characters"])
def test_junk_all_over_a_grid_is_not_searched_for_marks(junk, monkeypatch):
    puzzle = make_puzzle("odd_one_out", 3, 5)
    sheet = Sheet(puzzle.picture)
    seen = observe(sheet, draw_junk(puzzle.picture, junk, np.random.default_rng(1)))
    monkeypatch.setattr(reading, "find_marks", lambda *_: pytest.fail("the page was searched"))
    assert verdict.judge(sheet.canvas.place(puzzle.key), seen).reason == "flooded"


def test_generous_rings_round_dots_all_over_the_page_are_no_junk():
    page, dots = (
        np.full((600, 600, 3), 255, np.uint8),
        [(x, y) for x in range(90, 600, 140) for y in range(90, 600, 140)],
    )
    for dot in dots:
        cv2.circle(page, dot, 9, BLACK, -1)
    options = tuple(Option(name=str(dot), figure=square(dot, 9), role="right") for dot in dots)
    sheet = Worksheet(page, SelectKey(size=(600, 600), options=options))
    rings = [ring(dot, (62, 62), width=7) for dot in dots]
    assert sheet.judge(*rings).reason == "match"
