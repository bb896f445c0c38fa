import cv2
import numpy as np
import pytest

from babygen_eval.judges import region
from babygen_eval.judges.dispatch import judge_by_reading
from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.region.patterns import piece_crops
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks import simulator
from babygen_eval.tasks.keys import RegionKey
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.region import Area
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.tasks.procedural import make_puzzle
from babygen_eval.tasks.simulator.typeface import print_text
from tests.judges.checks import assert_probes_decide_as_the_reader, read_and_check_probes

RED, ORANGE, BLUE, WHITE = (208, 29, 22), (241, 133, 35), (38, 76, 157), (255, 255, 255)
BOXES = {name: (50 + 130 * n, 250, 130 + 130 * n, 330) for n, name in enumerate("abcd")}
RIGHT = {"a": RED, "b": ORANGE, "c": BLUE}
KEY = RegionKey(
    size=(600, 450),
    areas=[
        Area(name=name, shape=Box(*box), colour="#" + bytes(RIGHT[name]).hex() if name in RIGHT else None)
        for name, box in BOXES.items()
    ],
)


def page(paints=(), before=lambda picture: None, weight=400):
    picture = np.full((450, 600, 3), 255, np.uint8)
    before(picture)
    print_text(picture, "Colour the boxes", (150, 50), (40, 40, 40), 36, weight)
    cv2.rectangle(picture, (12, 8), (588, 440), (40, 40, 40), 3)
    for name, box in BOXES.items():
        if name in paints:
            cv2.rectangle(picture, box[:2], box[2:], paints[name], -1)
        cv2.rectangle(picture, box[:2], box[2:], (20, 20, 20), 2)
    return picture


SHEET = Sheet(page())


def derive(answer, sheet=SHEET):
    return parse_key(format_key(sheet.canvas.lift(region.derive(observe(sheet, answer), ""))))


def judge(output, key=KEY, sheet=SHEET):
    return read_and_check_probes(region.judge, sheet.canvas.place(key), observe(sheet, output))


def box(*corners, colour=RED):
    return lambda picture: cv2.rectangle(picture, corners[:2], corners[2:], colour, -1)


def hatching(picture):
    for x in range(-80, 80, 11):
        cv2.line(picture[250:330, 50:130], (x, 80), (x + 80, 0), RED, 2, cv2.LINE_AA)


def outline_only(picture):
    cv2.rectangle(picture, (55, 255), (125, 325), RED, 8)


def remarks(picture):
    print_text(picture, "All done!", (200, 400), RED, 26, 400)
    cv2.line(picture, (300, 80), (90, 250), RED, 4)


OTHERS = {"b": ORANGE, "c": BLUE}


@pytest.mark.parametrize("derived", [False, True])
@pytest.mark.parametrize(
    ("paints", "before", "reason"),
    [
        (RIGHT, remarks, "match"),
        ({"a": (255, 0, 0), "b": (255, 165, 0), "c": (135, 206, 235)}, None, "match"),
        ({"a": (140, 10, 20), "b": (210, 110, 10), "c": (0, 0, 128)}, None, "match"),
        (OTHERS, hatching, "match"),
        (OTHERS, box(43, 243, 137, 337), "match"),
        ({}, None, "no_mark"),
        (OTHERS, None, "missing_marks"),
        (OTHERS, box(50, 250, 90, 330), "incomplete"),
        (OTHERS, outline_only, "incomplete"),
        (OTHERS, box(50, 250, 105, 330), "unclear"),
        (RIGHT | {"a": ORANGE, "b": RED}, None, "wrong_colour"),
        (RIGHT | {"a": (255, 170, 190)}, None, "wrong_colour"),
        (RIGHT | {"b": (120, 72, 30)}, None, "wrong_colour"),
        (RIGHT | {"c": (130, 40, 170)}, None, "wrong_colour"),
        (RIGHT | {"c": (120, 120, 120)}, None, "wrong_colour"),
        (RIGHT | {"d": BLUE}, None, "extra_marks"),
        (RIGHT, box(260, 110, 330, 180), "extra_marks"),
        (RIGHT | {"d": WHITE}, box(12, 8, 588, 440, colour=(90, 200, 90)), "flooded"),
    ],
)
def test_reasons(paints, before, reason, derived):
    output = page(paints, before) if before else page(paints)
    assert judge(output, derive(page(RIGHT)) if derived else KEY).reason == reason


def test_a_title_redrawn_in_bold_is_not_paint():
    assert judge(page(RIGHT, weight=800), derive(page(RIGHT))).verdict == "correct"


def test_an_area_in_two_colours_is_wrong():
    output = page(RIGHT)
    box(92, 252, 128, 328, colour=BLUE)(output)
    assert judge(output).explanation == "Painted a in several colours; the answer is red."


def test_a_wrong_colour_is_named_and_shown():
    judgement = judge(page(RIGHT | {"a": BLUE}))
    assert judgement.explanation == "Painted a blue; the answer is red."
    assert {figure.layer for figure in judgement.figures} == {"read", "expected", "fault"}


def test_painting_everything_earns_less_than_an_honest_part():
    assert judge(page(RIGHT | {"d": RED})).score < judge(page({"a": RED})).score < judge(page(OTHERS)).score < 1


def test_erasing_is_painting_in_the_colour_of_the_page():
    printed = page({"a": RED, "b": BLUE})
    sheet = Sheet(printed)
    key = derive(page({"b": BLUE}), sheet)
    outputs = page({"b": BLUE}), printed, page()
    assert [judge(output, key, sheet).reason for output in outputs] == ["match", "no_mark", "extra_marks"]


def test_no_key_is_derived_from_an_unmarked_answer():
    with pytest.raises(UnusableAnswerError, match="no mark"):
        derive(page())


@pytest.mark.parametrize("difficulty", [2, 5])
def test_a_piece_with_one_wrong_tile_fails(difficulty):
    puzzle = make_puzzle("missing_piece", 1, difficulty)
    sheet, answer = Sheet(puzzle.picture), simulator.reference_answer(puzzle.picture, puzzle.key)
    left, top, right, bottom = map(round, puzzle.key.areas[0].shape)
    keys, tried = (puzzle.key, derive(answer, sheet)), 0
    for y in range(top, bottom, 84):
        for x in range(left, right, 84):
            output, tile = answer.copy(), np.s_[y : y + 84, x : x + 84]
            output[tile] = answer[tile][:, ::-1]
            if (cv2.absdiff(output[tile], answer[tile]).max(axis=2) > 40).mean() > 0.3:
                tried += 1
                assert [judge(output, key, sheet).reason for key in keys] == ["wrong_pattern"] * 2
    assert tried


def test_the_crops_of_a_right_piece_are_alike():
    puzzle = make_puzzle("missing_piece", 1, 3)
    sheet = Sheet(puzzle.picture)
    outputs = simulator.reference_answer(puzzle.picture, puzzle.key), puzzle.picture
    (right,), (bare,) = (piece_crops(sheet.canvas.place(puzzle.key), observe(sheet, each), 64) for each in outputs)
    assert right[0].shape == right[1].shape == (64, 64, 3)
    assert cv2.absdiff(*right).mean() < 10 < 50 < cv2.absdiff(*bare).mean()


@pytest.mark.parametrize("family", ["missing_piece", "colour_by_legend"])
def test_simulated_outputs_with_exact_and_derived_keys(family):
    picture, key = (puzzle := make_puzzle(family, 3, 3)).picture, puzzle.key
    sheet, rng = Sheet(picture), np.random.default_rng(3)
    keys = key, derive(simulator.reference_answer(picture, key), sheet)
    outputs = [(simulator.draw_answer(picture, key, rng), "correct") for _ in range(3)]
    outputs += [(simulator.draw_mistake(picture, key, name, rng), "incorrect") for name in simulator.mistakes_for(key)]
    outputs += [(simulator.draw_non_answer(picture, key, name, rng), "incorrect") for name in simulator.NON_ANSWERS]
    for output, verdict in outputs:
        seen = observe(sheet, simulator.repaint(output, rng))
        assert [region.judge(sheet.canvas.place(each), seen).verdict for each in keys] == [verdict] * 2


@pytest.mark.parametrize("family", ["missing_piece", "colour_by_legend"])
def test_probes_decide_plain_answers_and_mistakes_as_the_reader_does(family):
    puzzle, rng = make_puzzle(family, 2, 3), np.random.default_rng(2)
    assert_probes_decide_as_the_reader(judge_by_reading, puzzle, rng, "jpeg", score_within=0.1)
