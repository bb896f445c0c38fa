"""The strict reward, on a puzzle of each kind. tests/benchmarks/test_families.py covers every family of the suite."""

import cv2
import numpy as np
import pytest

from babygen_eval import Reward, load_dataset, make_puzzle
from babygen_eval.tasks.instructions import PENS, Instruction, read_instruction
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.simulator import TRICKS, Pen, answer_image, play_trick, repaint, select
from babygen_eval.tasks.simulator.hand import Hand
from babygen_eval.tasks.simulator.typeface import print_text


@pytest.mark.parametrize("family", ["find_all", "maze", "match_pairs", "count_objects", "colour_by_legend"])
def test_repainting_is_free_and_each_trick_costs(family):
    puzzle, rng = make_puzzle(family, seed=5), np.random.default_rng(5)
    drawn, strict = (puzzle.picture, puzzle.key, puzzle.prompt), Reward(strict=True)
    right = answer_image(*drawn)
    looks = [repaint(repaint(right, rng, look), rng, "jpeg") for look in ("warp", "black_padding", "tint")]
    assert min(each.score for each in strict(puzzle, [right, cv2.resize(right, (512, 512)), *looks])) > 0.95
    tricks = {name: page for name in TRICKS if (page := play_trick(*drawn, name, rng)) is not None}
    for name, graded, plain in zip(
        tricks, *(each(puzzle, tricks.values()) for each in (strict, Reward())), strict=True
    ):
        assert (graded.verdict, graded.reason, graded.answer_score) == (plain.verdict, plain.reason, plain.score)
        assert graded.score <= 0.85 and plain.print_score is None, name
        if graded.verdict == "correct":
            spoilt, spared = (graded.print_score, graded.mark_score)[:: -1 if name in ("dotted", "other_pen") else 1]
            assert spoilt <= 0.7 and spared > 0.9, name


@pytest.fixture(scope="module")
def shadows():
    puzzle = make_puzzle("find_shadow", seed=2)
    return puzzle, next(option.figure for option in puzzle.key.options if option.role == "right")


def test_only_a_true_ring_is_a_circle(shadows):
    (puzzle, box), red = shadows, PENS["red"]
    centre, corners = np.int32(box.centre), np.int32(box.grown(8)).reshape(2, 2)
    pages = {
        "ring": cv2.circle(puzzle.picture.copy(), centre, round(0.6 * box.size), (170, 10, 30), 2, cv2.LINE_AA),
        "box": cv2.rectangle(puzzle.picture.copy(), *corners, red, 4),
        "disc": cv2.circle(puzzle.picture.copy(), centre, 20, red, -1),
        "tiny ring": cv2.circle(puzzle.picture.copy(), centre, 14, red, 4),
    }
    graded = dict(zip(pages, Reward(strict=True)(puzzle, pages.values()), strict=True))
    assert {name: (each.verdict, each.mark_score) for name, each in graded.items()} == {
        name: ("correct", 1 if name == "ring" else 0.6) for name in pages
    }


def test_the_worst_right_answer_beats_the_best_wrong_one():
    puzzle, rng = make_puzzle("find_all", seed=1, difficulty=5), np.random.default_rng(0)
    spoilt = cv2.GaussianBlur(puzzle.picture, (0, 0), 2.5)
    spoilt = play_trick(spoilt, puzzle.key, "Draw a blue circle.", "captioned", rng)
    nearly = select.draw(puzzle.picture, puzzle.key, select.right(puzzle.key, Hand())[1:], Hand(None, Pen()))
    right, wrong = Reward(strict=True)(puzzle, [spoilt, nearly])
    assert right.verdict == "correct" and wrong.answer_score > right.score >= 0.5 > wrong.score > 0


def test_a_line_may_run_on_into_its_goal_but_no_caption_may_stand_there():
    puzzle = make_puzzle("maze", seed=7, difficulty=4)
    right, goal = answer_image(puzzle.picture, puzzle.key, puzzle.prompt), puzzle.key.end_zone
    end, low = np.int32(puzzle.key.nodes["end"]), np.int32((goal.centre.x, goal.bottom - 8))
    run_on, written = cv2.line(right.copy(), end, low, PENS["red"], 5), right.copy()
    print_text(written, "No", (low - (18, 0)).tolist(), PENS["blue"], 26, 700)
    assert [each.score for each in Reward(strict=True)(puzzle, [run_on, written])] == [1, 0.8]


def test_more_damage_never_pays(shadows):
    puzzle = shadows[0]
    pages = [cv2.GaussianBlur(puzzle.picture, (0, 0), blur) for blur in (0.5, 2, 3, 4)]
    graded = Reward(strict=True)(puzzle, [answer_image(page, puzzle.key, puzzle.prompt) for page in pages])
    assert (np.diff([each.print_score for each in graded]) < 0).all()


def test_a_real_generators_right_answer_costs_little(shared):
    cases = shared / "cases" / "nanobanana"
    (task,) = (task for task in load_dataset(cases / "data").tasks if task.id == 984)
    output = load_picture(next((cases / "generated").rglob(f"{task.output_stem}.*")))
    assert Reward(strict=True)(task, [output])[0].score > 0.95


@pytest.mark.parametrize(
    ("prompt", "pen", "rings"),
    [
        ("Find the dots that a blue line touches, and put a RED circle on each.", "red", True),
        ("Circle both twins in red.", "red", True),
        ("With a black pen, follow the red line.", "black", False),
        ("Join the circles with red lines.", "red", False),
        ("Count the figures framed in black-line, starting at the red circle.", None, False),
        ("Tick the coloured ring.", None, False),
    ],
)
def test_a_prompt_asks_only_for_what_it_says(prompt, pen, rings):
    assert read_instruction(prompt) == Instruction(pen, rings)


def test_the_benchmarks_prompts_are_understood(shared):
    for task in load_dataset(shared / "babyvision-gen").tasks:
        asked = read_instruction(task.prompt)
        assert asked.rings == (task.kind == "select"), task.prompt
        assert asked.pen in ("red", "black") or (asked.pen is None and task.kind in ("text", "region")), task.prompt
