"""The select judge on puzzles with a few options to choose from."""

import json
from functools import partial

import cv2
import numpy as np
import pytest

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.select import derive, judge
from babygen_eval.judges.select.piece import piece_crops
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.keys.select import Option, SelectKey
from babygen_eval.tasks.keys.storage import bundled_key_file, format_key, load_key, parse_key
from babygen_eval.tasks.procedural import WORKSHEETS, make_puzzle
from babygen_eval.tasks.simulator import draw_answer, draw_mistake, mistakes_for, reference_answer, repaint
from tests.judges.checks import judge_observation
from tests.judges.select_drawings import (
    BLACK,
    BLUE,
    CLUE,
    EXAMPLE,
    FIGURES,
    GREY,
    HOLE,
    LABELS,
    PATTERNS,
    RED,
    SAND,
    TEAL,
    TICKS,
    A,
    B,
    C,
    Worksheet,
    arrow,
    disc,
    piece,
    ring,
    square,
    stroke,
    tick,
    tile,
    write,
)


@pytest.fixture(scope="module")
def choice():
    page = np.full((760, 800, 3), 255, np.uint8)
    tile(page, EXAMPLE, 0b010111010)
    tile(page, CLUE, 0b100010001)
    cv2.rectangle(page, (578, 118), (702, 242), BLACK, 2)
    write(page, "?", (630, 192))
    options = [Option(name="example", figure=square(EXAMPLE, 60), role="neutral")]
    for name, centre in FIGURES.items():
        tile(page, centre, PATTERNS[name])
        write(page, name, (centre[0] - 12, 602))
        cv2.rectangle(page, (centre[0] - 26, 644), (centre[0] + 26, 696), BLACK, 2)
        parts = {"figure": square(centre, 60), "label": square(LABELS[name], 13), "tick": square(TICKS[name], 27)}
        options.append(Option(name=name, role="right" if name == "B" else "wrong", **parts))
    return Worksheet(page, SelectKey(size=(800, 760), options=tuple(options), hole=square(HOLE, 60)))


RIGHT = {
    "ring": [ring(B)],
    "open ring": [ring(B, turn=290)],
    "doubled ring": [ring(B), ring((404, 476), (104, 90))],
    "ring inside the figure": [ring(B, (35, 35))],
    "loose ring that clips both neighbours": [ring(B, (215, 130))],
    "blue ring": [ring(B, colour=BLUE)],
    "black ring": [ring(B, colour=BLACK)],
    "ring on the label": [ring(LABELS["B"], (28, 28))],
    "rings on figure and label": [ring(B, (80, 75)), ring(LABELS["B"], (24, 24))],
    "box": [stroke((325, 405), (475, 405), (475, 555), (325, 555), (325, 405))],
    "disc": [disc((410, 470))],
    "tick in the box": [tick(TICKS["B"], BLACK)],
    "arrow": [arrow((470, 310), (420, 405))],
    "thick tick": [stroke((378, 670), (393, 688), (425, 648), width=11)],
    "example ringed too": [ring(B), ring(EXAMPLE)],
    "caption": [ring(B), lambda page: write(page, "Good: Option B, no doubt", (60, 350), RED, 40)],
    "bold caption beside a small ring": [
        ring(LABELS["B"], (18, 18)),
        lambda page: cv2.putText(page, "Good", (250, 340), cv2.FONT_HERSHEY_SIMPLEX, 0.9, RED, 8),
    ],
    "construction line": [ring(B), stroke((160, 480), (640, 180), width=3)],
    "arrow from the ring to the gap": [ring(B), arrow((470, 410), (610, 250))],
    "wrong option crossed out": [ring(B), stroke((120, 440), (200, 520)), stroke((200, 440), (120, 520))],
    "gap filled wrongly beside the ring": [piece("C"), ring(B)],
    "figures repainted": [lambda page: tile(page, A, 0b000101101), lambda page: tile(page, B, 0b110010), ring(B)],
}
WRONG = {
    "untouched": ([], "no_mark"),
    "hairline": ([stroke((300, 400), (500, 560), width=2)], "no_mark"),
    "only the example": ([ring(EXAMPLE)], "no_mark"),
    "only a caption": ([lambda page: write(page, "Good: Option B", (250, 350), RED, 40)], "no_mark"),
    "neighbour": ([ring(C)], "wrong_option"),
    "neighbour's label": ([ring(LABELS["A"], (28, 28))], "wrong_option"),
    "the question's figure": ([ring(CLUE)], "wrong_option"),
    "the question mark": ([ring(HOLE, (40, 40))], "wrong_option"),
    "hedged": ([ring(B), ring(C)], "extra_marks"),
    "hedged with rings that overlap": ([ring(B, (140, 95)), ring(C, (140, 95))], "extra_marks"),
    "hedged in another pen": ([ring(B), ring(A, colour=BLUE)], "extra_marks"),
    "hedged beside a caption": (
        [disc(B, 36), disc(C, 30), lambda page: write(page, "Answer: B", (560, 400), RED, 40)],
        "extra_marks",
    ),
    "hedged with a tick": ([ring(B), tick(TICKS["C"])], "extra_marks"),
    "one ring round two": ([ring((520, 480), (230, 110))], "extra_marks"),
    "second ring on nothing": ([ring(B), ring((280, 320), (45, 45))], "extra_marks"),
    "wrong piece": ([piece("A")], "wrong_piece"),
    "gap daubed": ([disc(HOLE, 45, BLUE)], "wrong_piece"),
    "scribble": ([ring(B), stroke(*[(40 + 60 * step, 60 + step % 2 * 640) for step in range(13)])], "flooded"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_accepts(choice, name):
    judgement = choice.judge(*RIGHT[name])
    assert (judgement.verdict, judgement.reason, judgement.score) == ("correct", "match", 1)


@pytest.mark.parametrize("name", WRONG)
def test_rejects(choice, name):
    drawings, reason = WRONG[name]
    judgement = choice.judge(*drawings)
    assert (judgement.verdict, judgement.reason, judgement.score) == ("incorrect", reason, 0)


def test_says_what_it_saw_and_where(choice):
    judgement = choice.judge(ring(C))
    assert judgement.explanation == "Ringed C; the answer is B."
    assert {(figure.layer, figure.text) for figure in judgement.figures} == {
        ("expected", "B"),
        ("read", "C"),
        ("fault", ""),
    }


@pytest.mark.parametrize(
    "drawings",
    [
        [stroke((360, 440), (440, 520)), stroke((440, 440), (360, 520))],
        [ring(B), ring(CLUE)],
        [ring((480, 480), (50, 50))],
    ],
    ids=["cross on the answer", "clue ringed too", "ring that grazes the answer"],
)
def test_leaves_open(choice, drawings):
    judgement = choice.judge(*drawings)
    assert (judgement.verdict, judgement.reason) == ("ambiguous", "unclear")


def test_a_recoloured_cell_is_no_mark(choice):
    assert choice.judge(lambda page: tile(page, B, PATTERNS["B"] | 0b100)).verdict != "correct"


def test_the_right_piece_is_ambiguous_and_can_be_cropped(choice):
    seen = choice.seen(piece("B"))
    judgement = judge(choice.key, seen)
    assert (judgement.verdict, judgement.reason) == ("ambiguous", "painted_piece")
    assert "matches B" in judgement.explanation
    errors = [np.abs(np.subtract(*piece_crops(choice.key, choice.seen(piece(n))), dtype=int)).mean() for n in "BA"]
    assert errors[0] < 10 < errors[1]
    assert piece_crops(choice.key, choice.seen(ring(B))) is None


@pytest.mark.parametrize("answer", [ring(B, (85, 85)), ring(LABELS["B"], (28, 28))], ids=["figure", "label"])
def test_a_derived_key_knows_labels_and_neighbours(choice, answer):
    key = choice.derive(answer)
    assert key.derived and parse_key(format_key(key)).all_options()[0].role == "right"
    for name in ("ring", "ring on the label"):
        assert choice.judge(*RIGHT[name], key=key).verdict == "correct"
    for name in ("neighbour", "neighbour's label", "hedged", "one ring round two"):
        assert choice.judge(*WRONG[name][0], key=key).verdict == "incorrect"


def test_no_key_is_derived_from_an_unmarked_page(choice):
    with pytest.raises(UnusableAnswerError, match="no mark"):
        choice.derive()


def test_a_derived_key_takes_a_whole_word_from_a_tight_ring():
    page = np.full((400, 600, 3), 255, np.uint8)
    for row, column in np.ndindex(4, 4):
        write(page, "HIT", (40 + 140 * column, 70 + 90 * row), size=44)
    sheet = Worksheet(page, SelectKey(size=(600, 400), options=(Option(name="", figure=square(A, 1), role="right"),)))
    key = sheet.derive(ring((213, 144), (35, 17), width=2))
    assert sheet.judge(ring((213, 144), (55, 35)), key=key).verdict == "correct"
    assert sheet.judge(ring((353, 144), (55, 35)), key=key).verdict == "incorrect"


def test_a_derived_key_allows_for_what_it_could_not_find():
    page = np.full((300, 700, 3), 255, np.uint8)
    for x, pattern in zip((150, 330, 510, 650), (*PATTERNS.values(), 0b111000111), strict=True):
        tile(page, (x, 120), pattern)
        cv2.circle(page, (x, 220), 16, (238, 238, 238), -1)  # A tick box too faint to find.
    page[:, 690:] = BLACK  # The last option merges with the frame.
    sheet = Worksheet(page, SelectKey(size=(700, 300), options=(Option(name="", figure=square(A, 1), role="right"),)))
    key = sheet.derive(ring((510, 120), (78, 78)))
    assert sheet.judge(ring((330, 220), (26, 26)), key=key).verdict == "incorrect"
    assert sheet.judge(ring((570, 120), (135, 78)), key=key).verdict != "correct"


def test_the_slit_between_a_rings_ends_is_no_second_ring(choice):
    def overshoot(page):
        cv2.ellipse(page, (400, 610), (215, 215), 0, 0, 360, RED, 5, cv2.LINE_AA)
        cv2.ellipse(page, (400, 610), (229, 229), 0, 255, 285, RED, 5, cv2.LINE_AA)

    assert choice.judge(overshoot).reason == "match"


def test_bridges_red_print_and_the_frame_but_ignores_a_printed_ring():
    page = np.full((400, 600, 3), 255, np.uint8)
    centres = {"A": (70, 330), "B": (300, 200), "C": (500, 100)}
    for name, centre in centres.items():
        tile(page, centre, PATTERNS[name])
    page[90:310, 270:330] = RED
    ring(centres["C"], (88, 88))(page)
    options = [Option(name=n, figure=square(c, 60), role="wrong" if n == "C" else "right") for n, c in centres.items()]
    sheet = Worksheet(page, SelectKey(size=(600, 400), options=tuple(options)))
    assert sheet.judge(ring(centres["A"], (100, 100)), ring(centres["B"], (90, 90))).verdict == "correct"
    assert sheet.judge().reason == "no_mark"


@pytest.mark.parametrize("family", [name for name, family in WORKSHEETS.items() if family.kind == "select"])
def test_procedural_puzzles(family):
    puzzle, rng = make_puzzle(family, seed=1), np.random.default_rng(1)
    picture, sheet = puzzle.picture, Sheet(puzzle.picture)
    keys = sheet.canvas.place(puzzle.key), derive(observe(sheet, reference_answer(picture, puzzle.key)), puzzle.prompt)
    outputs = [("correct", draw_answer(picture, puzzle.key, rng)) for _ in range(2)]
    outputs += [("incorrect", draw_mistake(picture, puzzle.key, name, rng)) for name in mistakes_for(puzzle.key)]
    for verdict, output in outputs:
        seen = observe(sheet, repaint(output, rng, "jpeg"))
        assert [judge(key, seen).verdict for key in keys] == [verdict, verdict]


def test_real_outputs(shared):
    root = shared / "cases" / "nanobanana"
    expected = {
        row["taskId"]: row["expect"] for row in map(json.loads, (root / "expected.jsonl").read_text().splitlines())
    }
    verdicts = {}
    for task in load_dataset(root / "data").tasks:
        if task.kind == "select":
            sheet = Sheet(load_picture(task.image))
            seen = observe(sheet, load_picture(next(root.glob(f"generated/*/*/images/*_task{task.id}.*"))))
            verdicts[task.id] = judge(sheet.canvas.place(load_key(bundled_key_file(task.id))), seen).verdict
    assert len(verdicts) == 3 and verdicts.items() <= expected.items()


def test_a_ring_on_a_label_that_touches_one_on_another_figure_is_a_hedge():
    page = np.full((512, 512, 3), 255, np.uint8)
    options = []
    for name, y in (("A", 110), ("B", 350)):
        cv2.circle(page, (256, y), 55, TEAL, -1)
        write(page, name, (250, y + 137), size=16)
        parts = {"figure": square((256, y), 55), "label": square((256, y + 131), 7)}
        options.append(Option(name=name, role="right" if name == "B" else "wrong", **parts))
    sheet = Worksheet(page, SelectKey(size=(512, 512), options=tuple(options)))
    answer = ring((256, 350), (80, 95), width=6)
    assert sheet.judge(answer).reason == "match"
    assert sheet.judge(answer, ring((256, 242), (9, 12), width=3)).reason == "extra_marks"


def test_a_tick_that_print_of_its_colour_cuts_up_still_counts(choice):
    page = choice.page.copy()
    for x, y in FIGURES.values():
        for across in (-30, 0, 30):
            cv2.line(page, (x + across, y - 60), (x + across, y + 60), BLACK, 2)
    lined = Worksheet(page, choice.sheet.canvas.lift(choice.key))
    x, y = B
    assert lined.judge(stroke((x - 48, y), (x - 15, y + 40), (x + 55, y - 50), colour=BLACK, width=7)).reason == "match"


def test_a_label_that_is_redrawn_darker_is_no_ring():
    page = np.full((512, 512, 3), 255, np.uint8)
    options = []
    for name, x in (("C", 140), ("D", 370)):
        tile(page, (x, 200), PATTERNS["A"])
        write(page, name, (x - 8, 350), GREY, size=24)
        parts = {"figure": square((x, 200), 60), "label": square((x, 341), 11)}
        options.append(Option(name=name, role="right" if name == "C" else "wrong", **parts))
    sheet = Worksheet(page, SelectKey(size=(512, 512), options=tuple(options)))
    assert sheet.judge(ring((140, 200)), lambda page: write(page, "D", (362, 350), size=24)).reason == "match"
    assert sheet.judge(ring((140, 200)), ring((370, 341), (14, 14), BLACK, width=3)).reason == "extra_marks"


def test_a_ring_on_the_rim_of_a_coloured_label_counts():
    page = np.full((512, 512, 3), 255, np.uint8)
    options = []
    for name, x in (("A", 140), ("B", 370)):
        tile(page, (x, 200), PATTERNS[name])
        disc((x, 340), 9, (250, 230, 0))(page)
        parts = {"figure": square((x, 200), 60), "label": square((x, 340), 10)}
        options.append(Option(name=name, role="right" if name == "A" else "wrong", **parts))
    sheet = Worksheet(page, SelectKey(size=(512, 512), options=tuple(options)))
    assert sheet.judge(ring((140, 340), (9, 9), width=2)).reason == "match"


def test_a_small_dull_ring_on_a_label_within_its_figures_box_is_a_hedge():
    page, dull = np.full((512, 512, 3), 255, np.uint8), (60, 150, 90)
    options = []
    for name, x in (("A", 140), ("B", 370)):
        disc((x, 250), 60, SAND)(page)
        write(page, name, (x - 60, 200), size=14)
        parts = {"figure": square((x, 250), 68), "label": square((x - 55, 195), 6)}
        options.append(Option(name=name, role="right" if name == "A" else "wrong", **parts))
    sheet = Worksheet(page, SelectKey(size=(512, 512), options=tuple(options)))
    hedged = sheet.judge(ring((140, 250), colour=dull), ring((315, 195), (10, 10), dull, width=2))
    assert hedged.reason == "extra_marks"


def test_a_printed_outline_in_a_stronger_shade_is_no_ring(choice):
    page = choice.page.copy()
    ring(A, (80, 80), (240, 130, 130))(page)
    outlined = Worksheet(page, choice.sheet.canvas.lift(choice.key))
    assert outlined.judge(ring(B), ring(A, (80, 80))).reason == "match"
    assert outlined.judge(ring(B), ring(A, (95, 95))).reason == "extra_marks"


def test_what_shows_of_a_second_tick_is_not_overlooked(choice):
    (x, y), (left, _) = B, A
    answer = stroke((x - 30, y), (x - 10, y + 25), (x + 35, y - 35))
    assert choice.judge(answer).verdict == "correct"
    assert choice.judge(answer, stroke((left - 5, y + 18), (left + 35, y - 35))).verdict == "ambiguous"


def test_a_box_that_the_page_cuts_off_takes_in_only_what_it_holds(choice):
    def box(right):
        return lambda page: cv2.rectangle(page, (-20, 400), (right, 560), BLACK, 6)

    assert choice.judge(box(490)).explanation.startswith("One mark takes in A and B;")
    assert choice.judge(box(250)).explanation.startswith("Ringed A;")


def test_a_sibling_with_other_options_is_not_accepted(choice):
    page = cv2.rectangle(choice.page.copy(), (20, 20), (780, 740), BLACK, 30)  # The template outweighs the options.
    framed = Worksheet(page, choice.sheet.canvas.lift(choice.key))
    swaps = [partial(tile, centre=centre, pattern=PATTERNS[name] ^ 0b011011011) for name, centre in FIGURES.items()]
    assert judge_observation(framed.key, framed.seen(ring(B))).verdict == "correct"
    assert judge_observation(framed.key, framed.seen(*swaps, ring(B))).reason == "redrawn"


def test_the_loop_of_an_overshoot_is_no_second_ring(choice):
    assert choice.judge(ring(B, (140, 140)), ring((B[0], B[1] - 140), (24, 11))).reason == "match"


def test_a_wide_ring_on_the_example_is_no_scribble(choice):
    assert choice.judge(ring(B, (70, 70)), ring(EXAMPLE, (150, 165))).reason == "match"


def test_a_second_turn_is_no_scribble(choice):
    turns = np.linspace(0, 4.2 * np.pi, 160)
    spiral = B + np.linspace(112, 132, 160)[:, None] * np.column_stack([np.cos(turns), np.sin(turns)])
    assert choice.judge(stroke(*spiral.tolist()), stroke((500, 400), (610, 250))).reason == "match"
