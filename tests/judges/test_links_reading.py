"""The links judge on puzzles that are known only from an answer image, on junk, and under other keys."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges import links
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks import simulator
from babygen_eval.tasks.procedural import make_puzzle
from tests.judges.checks import assert_reading_ignores_the_key

BLUE, GREEN, RED = (0, 160, 255), (100, 210, 55), (235, 30, 12)
DISCS = [(x, y) for y in (118, 254) for x in (186, 322, 458)]
COLOURS = [BLUE, GREEN, RED, RED, BLUE, GREEN]
SAME_COLOUR = [(0, 4), (1, 5), (2, 3)]
STOPS = [
    (40, 40),
    (200, 60),
    (228, 60),
    (460, 40),
    (470, 250),
    (480, 470),
    (300, 400),
    (180, 440),
    (40, 470),
    (14, 250),
]
TOUR = [(n, (n + 1) % len(STOPS)) for n in range(len(STOPS))]


def discs(pairs=(), radius=34, paper=255, under=False, halo=False, glow=False):
    """Each line has the colour of one end, then that of the other."""
    page = np.full((360, 640, 3), paper, np.uint8)
    lines = np.zeros_like(page)
    for a, b in pairs:
        for end in (a, b):
            cv2.line(lines, DISCS[end], np.add(DISCS[a], DISCS[b]) // 2, COLOURS[(end + under) % 6], 7)
    if glow:
        page = cv2.add(page, cv2.GaussianBlur(lines, (0, 0), 9))
    page = cv2.copyTo(lines, lines.max(axis=2), page)
    for centre, colour in zip(DISCS, COLOURS, strict=True):
        if halo:
            cv2.circle(page, centre, radius + 4, (255, 235, 60), 7)
        cv2.circle(page, centre, radius, colour, -1, cv2.LINE_AA)
    return page if under else cv2.copyTo(lines, lines.max(axis=2), page)


def tour(pairs=(), radius=9, under=False):
    page = np.full((512, 512, 3), 255, np.uint8)
    cv2.rectangle(page, (0, 0), (511, 511), (0, 0, 0), 5)
    for layer in ("lines", "dots") if under else ("dots", "lines"):
        for stop in STOPS if layer == "dots" else ():
            cv2.circle(page, stop, radius, (0, 0, 255), -1, cv2.LINE_AA)
        for a, b in pairs if layer == "lines" else ():
            cv2.line(page, STOPS[a], STOPS[b], (255, 0, 0), 3, cv2.LINE_AA)
    return page


def judge_by(puzzle, answer):
    sheet = Sheet(puzzle)
    key = links.derive(observe(sheet, answer), "")
    return key, lambda output: links.judge(key, observe(sheet, output))


@pytest.mark.parametrize(
    ("page", "style"),
    [
        ({}, {}),
        ({}, {"under": True, "halo": True}),
        ({"paper": 0}, {"glow": True}),
        ({"radius": 60}, {"under": True}),
        ({"radius": 68}, {}),  # The discs touch.
    ],
)
def test_discs_are_joined_by_lines_in_their_own_colours(page, style):
    key, judge = judge_by(discs(**page), discs(SAME_COLOUR, **page))
    assert sorted(key.pairs) == [("#1", "#5"), ("#2", "#6"), ("#3", "#4")]
    assert judge(discs(SAME_COLOUR, **page, **style)).verdict == "correct"
    assert judge(discs([(0, 5), (2, 3)], **page, **style)).reason == "wrong_link"
    assert judge(discs([*SAME_COLOUR, (0, 5)], **page, **style)).verdict == "incorrect"


@pytest.mark.parametrize("under", [False, True])
def test_a_tour_joins_each_dot_and_a_gap_in_it_is_only_missing(under):
    key, judge = judge_by(tour(), tour(TOUR, under=under))
    assert len(key.anchors) == len(key.pairs) == len(STOPS)
    assert judge(tour(TOUR, radius=10, under=True)).verdict == "correct"
    judgement = judge(tour([pair for pair in TOUR if pair != (1, 2)], radius=10, under=True))
    assert judgement.reason == "missing_marks"
    assert "fault" not in {figure.layer for figure in judgement.figures}


def test_right_lines_among_many_that_join_nothing_are_rejected():
    _, judge = judge_by(discs(), discs(SAME_COLOUR))
    output = discs(SAME_COLOUR)
    for y in (20, 45, 320, 345):
        cv2.line(output, (30, y), (610, y), (90, 90, 90), 2)
    assert judge(output).reason == "extra_marks"


@pytest.mark.parametrize("seed", range(4))
def test_another_right_answer_changes_no_reading(seed):
    puzzle, rng = make_puzzle("match_pairs", seed, 2), np.random.default_rng(seed)
    starts, ends = zip(*puzzle.key.pairs, strict=True)
    others = zip(starts, np.roll(ends, 1).tolist(), strict=True), [(starts[0], end) for end in ends]
    keys = [puzzle.key, *(puzzle.key.model_copy(update={"pairs": tuple(pairs)}) for pairs in others)]
    assert_reading_ignores_the_key(links.judge, puzzle.picture, keys, rng)


@pytest.mark.parametrize("family", simulator.JUNK)
def test_junk_earns_next_to_nothing(family):
    puzzle = make_puzzle("match_pairs", 1, 1)
    sheet, page = Sheet(puzzle.picture), simulator.draw_junk(puzzle.picture, family, np.random.default_rng(1))
    assert links.judge(sheet.canvas.place(puzzle.key), observe(sheet, page)).score <= 0.25


def test_a_scribble_from_one_anchor_to_its_partner_joins_nothing():
    _, judge = judge_by(discs(), discs([(0, 3)]))
    zigzag = [(x, y) for y in range(30, 340, 50) for x in (20, 130)]
    output = cv2.polylines(discs(), [np.int32([DISCS[0], *zigzag, DISCS[3]])], False, (20, 20, 20), 3, cv2.LINE_AA)
    assert judge(output).score == 0
