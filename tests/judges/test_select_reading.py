"""What the select judge reads: the same whatever the answer is, and nothing in junk or writing."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges.select import judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.select import Option, SelectKey
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import JUNK, draw_answer, draw_junk, draw_mistake, mistakes_for, repaint
from tests.judges.select_drawings import BLACK, RED, TEAL, WHITE, Worksheet, disc, ring, square, stroke, write

SELECT_FAMILIES = [name for name, family in WORKSHEETS.items() if family.kind == "select"]


def with_another_answer(key):
    """The roles of the options that are no examples, moved on by one."""
    options = [option for option in key.all_options() if option.role != "neutral"]
    roles = dict(zip((option.name for option in options), np.roll([each.role for each in options], 1), strict=True))
    moved = (each.model_copy(update={"role": str(roles.get(each.name, "neutral"))}) for each in key.all_options())
    return key.model_copy(update={"options": tuple(moved), "grid": None})


@pytest.mark.parametrize("family", SELECT_FAMILIES)
def test_the_reading_does_not_depend_on_the_answer(family):
    puzzle, rng = make_puzzle(family, seed=2), np.random.default_rng(2)
    sheet, other = Sheet(puzzle.picture), with_another_answer(puzzle.key)
    outputs = [draw_answer(puzzle.picture, key, rng) for key in (puzzle.key, other)]
    outputs += [draw_mistake(puzzle.picture, puzzle.key, name, rng) for name in mistakes_for(puzzle.key)]
    for output in outputs:
        seen = observe(sheet, repaint(output, rng, "jpeg"))
        judgements = [judge(sheet.canvas.place(key), seen) for key in (puzzle.key, other)]
        first, second = ([figure for figure in each.figures if figure.layer == "read"] for each in judgements)
        assert first and first == second
        assert any(each.verdict != "correct" for each in judgements)


@pytest.mark.parametrize("junk", JUNK)
def test_junk_earns_nothing(junk):
    number = JUNK.index(junk)
    puzzle = make_puzzle(SELECT_FAMILIES[number % len(SELECT_FAMILIES)], seed=3)
    sheet, page = Sheet(puzzle.picture), draw_junk(puzzle.picture, junk, np.random.default_rng(number))
    assert judge(sheet.canvas.place(puzzle.key), observe(sheet, page)).score <= 0.25


def without_key(page):
    unused = Option(name="", figure=square((9, 9), 1), role="right")
    return Worksheet(page, SelectKey(size=page.shape[1::-1], options=(unused,)))


CHAIN = {letter: (300 + 21 * place, 700 - 15 * place) for place, letter in enumerate("ABCDE")}


def lettered(letter, inside=WHITE, rim=BLACK, ink=BLACK):
    def draw(page):
        x, y = CHAIN[letter]
        cv2.circle(page, (x, y), 13, inside, -1, cv2.LINE_AA)
        cv2.circle(page, (x, y), 13, rim, 4, cv2.LINE_AA)
        write(page, letter, (x - 6, y + 6), ink, 17)

    return draw


@pytest.fixture(scope="module")
def chain():
    page = np.full((1280, 704, 3), 255, np.uint8)
    stroke((120, 800), (140, 400), (500, 380), colour=BLACK, width=6)(page)
    for letter in CHAIN:
        lettered(letter)(page)
    sheet = without_key(page)
    return sheet, sheet.derive(ring(CHAIN["B"], (17, 17)))


@pytest.mark.parametrize(
    "mark",
    [lambda letter: lettered(letter, RED, RED, WHITE), lambda letter: lettered(letter, rim=RED)],
    ids=["filled", "rim"],
)
def test_a_derived_key_keeps_touching_options_apart(chain, mark):
    sheet, key = chain
    for letter, centre in CHAIN.items():
        judgement = sheet.judge(stroke((140, 400), centre, colour=BLACK), mark(letter), key=key)
        assert judgement.verdict == ("correct" if letter == "B" else "incorrect"), letter
    assert sheet.judge(mark("B"), mark("D"), key=key).reason == "extra_marks"


def test_a_ray_that_bounces_on_an_option_is_no_tick(chain):
    sheet, key = chain
    x, y = CHAIN["B"]
    assert sheet.judge(stroke((x - 130, y - 150), (x, y), (x + 190, y - 260)), key=key).verdict == "incorrect"


SHAPES = {"left": (200, 300), "middle": (500, 300), "right": (800, 300)}


def star(centre, radius):
    turns = np.arange(10) * np.pi / 5
    reach = radius * np.tile([1, 0.45], 5)[:, None]
    return (centre + np.column_stack([np.sin(turns), -np.cos(turns)]) * reach).astype(np.int32)


def tint(centre):
    def draw(page):
        box = cv2.rectangle(page.copy(), np.subtract(centre, 100), np.add(centre, 100), RED, -1)
        cv2.addWeighted(box, 0.22, page, 0.78, 0, page)

    return draw


MARKS = {
    "tint": tint,
    "hugging outline": lambda centre: lambda page: cv2.polylines(page, [star(centre, 104)], True, BLACK, 10),
    "solid star": lambda centre: lambda page: cv2.fillPoly(page, [star(centre, 36)], RED),
    "painted over": lambda centre: lambda page: cv2.fillPoly(page, [star(centre, 90)], RED),
}


@pytest.fixture(scope="module")
def stars():
    page = np.full((600, 1000, 3), 255, np.uint8)
    cv2.fillPoly(page, [star(centre, 90) for centre in SHAPES.values()], TEAL)
    return without_key(page)


@pytest.mark.parametrize("answer", ["tint", "hugging outline", "painted over"])
@pytest.mark.parametrize("style", MARKS)
def test_marks_that_are_no_rings(stars, answer, style):
    key, (left, middle, _) = stars.derive(MARKS[answer](SHAPES["middle"])), map(MARKS[style], SHAPES.values())
    assert stars.judge(middle, key=key).verdict == "correct"
    assert stars.judge(left, key=key).reason == "wrong_option"
    assert stars.judge(left, middle, key=key).reason == "extra_marks"


@pytest.mark.parametrize("text", ["Total: 60", "GOOD", "D", "8", "10"])
def test_writing_beside_the_answer_is_no_mark(stars, text):
    answer = ring(SHAPES["middle"], (115, 115))
    judgement = stars.judge(answer, lambda page: write(page, text, (300, 520), RED, 60), key=stars.derive(answer))
    assert judgement.verdict == "correct"


def test_a_small_faint_ring_on_a_wrong_option_is_a_mark(stars):
    def faint(page):
        drawn = page.copy()
        ring(SHAPES["left"], (22, 22), width=8)(drawn)
        cv2.addWeighted(drawn, 0.5, page, 0.5, 0, page)

    answer = ring(SHAPES["middle"], (115, 115))
    key = stars.derive(answer)
    assert stars.judge(answer, faint, key=key).reason == "extra_marks"
    assert stars.judge(answer, disc(SHAPES["left"], 22), key=key).reason == "extra_marks"


def test_a_loop_of_a_scribble_is_luck(stars):
    turns = np.linspace(0, 2 * np.pi, 60)
    loop = SHAPES["middle"] + 110 * np.column_stack([np.cos(turns), np.sin(turns)])
    waves = np.column_stack([610 + 60 * turns + 45 * np.sin(7 * turns), 450 + 120 * np.sin(5 * turns - 1.5)])
    scribble = stroke(*np.vstack([loop, waves, waves[::-1] - (550, 0)]).tolist())
    assert stars.judge(scribble, key=stars.derive(ring(SHAPES["middle"], (115, 115)))).verdict == "incorrect"
