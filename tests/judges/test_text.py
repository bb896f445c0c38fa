"""The text judge, on drawings made for each of its rules and on the simulator's."""

import zlib

import cv2
import numpy as np
import pytest

from babygen_eval.judges.text import derive, judge
from babygen_eval.judges.text.reading import read
from babygen_eval.judges.text.shapes import characters
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.keys.storage import bundled_key_file, format_key, load_key, parse_key
from babygen_eval.tasks.keys.text import TextKey
from babygen_eval.tasks.procedural import FAMILIES, make_puzzle
from babygen_eval.tasks.simulator import (
    draw_answer,
    draw_mistake,
    draw_non_answer,
    mistakes_for,
    reference_answer,
    repaint,
)
from babygen_eval.tasks.simulator.junk import JUNK, draw_junk
from tests.judges.text_drawings import (
    BLACK,
    BLUE,
    CENTRES,
    MARKS,
    RED,
    WHITE,
    X,
    Y,
    draw,
    filled,
    judged,
    key_of,
    worksheet,
    write,
)


@pytest.mark.parametrize(
    ("written", "answer", "alphabet", "reason"),
    [
        ("10", "10", "digits", "match"),
        ("11", "1", "digits", "extra_marks"),
        ("1", "11", "digits", "wrong_text"),
        ("21", "12", "digits", "wrong_text"),
        ("9", "6", "digits", "wrong_text"),
        ("7.", "7", "digits", "match"),
        ("7/8", "7", "digits", "extra_marks"),
        ("75°", "75", "digits", "match"),
        ("75°", "750", "digits", "wrong_text"),
        ("75°", "75", "alphanumeric", "match"),
        ("12 cm", "12", "digits", "match"),
        ("x=5", "5", "digits", "match"),
        ("2.5", "25", "digits", "illegible"),
        ("?", "7", "digits", "illegible"),
        ("?", "2", "digits", "illegible"),
        ("W", "3", "digits", "illegible"),
        ("n", "N", "letters", "match"),
        ("Z", "N", "letters", "wrong_text"),
        ("O", "0", "alphanumeric", "match"),
        ("I", "1", "alphanumeric", "match"),
        ("C", "G", "alphanumeric", "wrong_text"),
        ("Z", "2", "alphanumeric", "wrong_text"),
        ("<", "<", "signs", "match"),
        (">", "<", "signs", "wrong_text"),
        ("=", "=", "signs", "match"),
    ],
)
def test_characters_are_compared_as_a_person_would(written, answer, alphabet, reason):
    output = write(worksheet(), written, height=40)
    assert judged(output, key_of(answer, alphabet=alphabet)).reason == reason


def test_another_right_reading_is_accepted():
    assert judged(filled("9"), key_of("6", also=("9",))).verdict == "correct"


@pytest.mark.parametrize("seed", range(8))
def test_the_reading_does_not_depend_on_the_answer(seed):
    rng, sheet = np.random.default_rng(seed), Sheet(worksheet())
    written = [str(number) for number in rng.integers(0, 20, 3)]
    page = draw_answer(worksheet(), key_of(*written), rng)
    seen = observe(sheet, repaint(page if seed % 4 else draw_junk(page, "dashes", rng), rng))
    answers = [written, *([*written[:2], other] for other in ("1", "7", "8", "10", "138") if other != written[2])]
    judgements = [judge(sheet.canvas.place(key_of(*each)), seen) for each in answers]
    readings = {tuple(figure for figure in each.figures if figure.layer == "read") for each in judgements}
    assert len(readings) == 1
    assert readings != {()}
    assert all(each.verdict != "correct" for each in judgements[1:])


@pytest.mark.parametrize("erased", [False, True])
def test_a_printed_question_mark_is_not_writing(erased):
    puzzle, page = worksheet("round", question_marks=True), worksheet("round", question_marks=not erased)
    assert judged(page, key_of("2"), puzzle).reason == "no_mark"
    assert judged(write(page, "2"), key_of("2"), puzzle).verdict == "correct"


def test_a_repainted_frame_is_not_a_one():
    assert judged(worksheet(shift=9), key_of("1")).reason == "no_mark"
    assert judged(write(worksheet(shift=9), "7", height=80), key_of("7")).verdict == "correct"


@pytest.mark.parametrize("radius", [42, 62, 80])
def test_a_ring_round_the_answer_is_ignored(radius):
    output = cv2.circle(write(worksheet(), "4", height=45), CENTRES[0], radius, RED, 4)
    assert judged(output, key_of("4")).verdict == "correct"


@pytest.mark.parametrize("radius", [62, 80])
def test_a_ring_round_an_empty_blank_is_no_zero(radius):
    assert judged(cv2.circle(worksheet(), CENTRES[0], radius, RED, 4), key_of("0")).reason == "no_mark"


def test_a_notch_between_discs_of_paint_is_not_a_sign():
    puzzle = make_puzzle("compare_counts", 4, 1)
    sheet, rng = Sheet(puzzle.picture), np.random.default_rng([4, zlib.crc32(b"compare_counts-4-1/discs")])
    assert judge(sheet.canvas.place(puzzle.key), observe(sheet, draw_junk(puzzle.picture, "discs", rng))).score == 0


def test_writing_on_a_painted_blank_is_read():
    painted = cv2.rectangle(worksheet(), (X - 48, Y - 48), (X + 48, Y + 48), BLUE, -1)
    assert judged(painted, key_of("8")).reason == "illegible"
    assert judged(write(painted, "8", colour=WHITE), key_of("8")).verdict == "correct"


@pytest.mark.parametrize("mark", MARKS)
def test_a_mark_is_no_digit_and_no_sign(mark):
    ink = (
        draw(np.zeros((750, 1000, 3), np.uint8), *MARKS[mark], colour=WHITE)[Y - 50 : Y + 50, X - 50 : X + 50, 0] > 127
    )
    assert not any(read([ink * np.uint8(255)], alphabet)[0].sure for alphabet in ("digits", "signs"))


def test_a_seven_is_no_greater_than_sign():
    assert judged(filled("7"), key_of(">", alphabet="signs")).verdict != "correct"


@pytest.mark.parametrize(
    "centres",
    [((X - 22, Y), (X + 22, Y)), ((X, Y - 22), (X, Y + 22)), ((X + 22, Y), (X + 72, Y))],
    ids=["side by side", "stacked", "outside"],
)
def test_two_answers_are_a_hedge(centres):
    output = write(write(worksheet(), "7", centres[0], RED, 36), "8", centres[1], BLUE, 36)
    judgement = judged(output, key_of("7"))
    assert (judgement.reason, judgement.score) == ("extra_marks", 0)


@pytest.mark.parametrize("colour", [BLACK, RED])
def test_an_answer_struck_out_is_not_accepted(colour):
    assert judged(draw(filled("5"), [(-40, 30), (40, -30)], colour=colour), key_of("5")).verdict != "correct"


def test_a_caption_does_not_matter():
    output = write(filled("7"), "cubes", (X + 135, Y), height=34)
    assert judged(write(output, "I counted 12", (500, 710), height=24), key_of("7")).verdict == "correct"


def test_a_unit_may_run_out_of_the_blank():
    output = write(worksheet("none"), "7 cm", (X + 38, Y), height=42)
    assert judged(output, key_of("7"), worksheet("none")).verdict == "correct"


def test_an_underline_and_a_new_border_do_not_matter():
    output = cv2.rectangle(draw(filled("3"), [(-24, 40), (24, 40)]), (X - 50, Y - 50), (X + 50, Y + 50), RED, 5)
    assert judged(output, key_of("3")).verdict == "correct"


def test_a_one_along_the_frame_is_a_digit():
    output = draw(write(worksheet(), "7", (X + 4, Y), RED, 60), [(-44, -30), (-44, 30)], colour=RED)
    assert judged(output, key_of("7")).explanation == "Wrote 17; the answer is 7."


def test_a_second_answer_in_the_colour_of_the_frame_is_a_hedge():
    output = write(write(worksheet(), "6", colour=RED, height=50), "9", (X + 72, Y), height=50)
    assert judged(output, key_of("6")).reason == "extra_marks"


def test_an_answer_beside_its_blank_is_left_open():
    output = write(worksheet(), "7", (X + 90, Y))
    assert judged(output, key_of("7")).verdict == "ambiguous"
    assert judged(output, key_of("8")).reason == "no_mark"


def test_half_an_answer_earns_more_than_a_hedge_a_flood_or_none():
    key = key_of("3", "4")
    half = judged(filled("3"), key)
    assert (half.reason, half.explanation) == ("incomplete", "Wrote 3, nothing; the answer is 3, 4.")
    assert {figure.layer for figure in half.figures} == {"read", "expected"}
    flooded = filled("3", "4")
    flooded[:240], flooded[240:480] = RED, BLUE
    others = [judged(output, key) for output in (filled("3", "45"), flooded, worksheet())]
    assert [other.reason for other in others] == ["extra_marks", "flooded", "no_mark"]
    assert max(other.score for other in others) < half.score < judged(filled("3", "4"), key).score == 1


@pytest.mark.parametrize("family", [name for name, family in FAMILIES.items() if family.kind == "text"])
def test_procedural_puzzles_with_exact_and_derived_keys(family):
    puzzle, rng = make_puzzle(family, seed=1), np.random.default_rng(1)
    sheet, picture, exact = Sheet(puzzle.picture), puzzle.picture, puzzle.key
    keys = sheet.canvas.place(exact), derive(observe(sheet, reference_answer(picture, exact)), puzzle.prompt)
    wrong = [draw_mistake(picture, exact, name, rng) for name in mistakes_for(exact)]
    wrong += [draw_non_answer(picture, exact, name, rng) for name in ("untouched", "everything_ringed", "scribble")]
    for output, verdict in [(draw_answer(picture, exact, rng), "correct"), *((each, "incorrect") for each in wrong)]:
        seen = observe(sheet, output)
        assert [judge(key, seen).verdict for key in keys] == [verdict] * 2


def test_every_bundled_key_accepts_its_own_answer(shared):
    tasks = [task for task in load_dataset(shared / "babyvision-gen").tasks if task.kind == "text"]
    verdicts = []
    for task in tasks:
        puzzle, key = load_picture(task.image), load_key(bundled_key_file(task.id))
        verdicts.append(judged(reference_answer(puzzle, key), key, puzzle).verdict)
    assert verdicts == ["correct"] * 28


def test_the_terms_of_a_sum_may_change_places_but_not_repeat():
    key = key_of("2", "6", "8").model_copy(update={"any_order": ("1", "2")})
    assert judged(filled("6", "2", "8"), parse_key(format_key(key))).reason == "match"
    assert judged(filled("6", "6", "8"), key).explanation == "Wrote 6, 6, 8; the answer is 2, 6, 8."
    assert judged(filled("8", "6", "2"), key).reason == "wrong_text"
    with pytest.raises(ValueError, match="there is no blank '9'"):
        TextKey(size=key.size, alphabet="digits", blanks=key.blanks, any_order=("1", "9"))


@pytest.mark.parametrize("answer", ["2", "Z"])
def test_a_line_struck_along_a_diagonal_is_not_accepted(answer):
    output = draw(write(worksheet(), answer, height=56, weight=300), [(-36, 24), (36, -24)])
    assert judged(output, key_of(answer, alphabet="alphanumeric")).verdict != "correct"


def test_a_lookalike_written_over_the_answer_in_another_colour_is_not_accepted():
    assert judged(write(filled("8"), "3", colour=(0, 140, 40)), key_of("8")).verdict != "correct"


def test_a_small_second_answer_in_a_corner_is_not_accepted():
    output = write(write(worksheet(), "3", (X - 8, Y - 5)), "4", (X + 34, Y + 33), height=20, weight=300)
    assert judged(output, key_of("3")).verdict != "correct"


def test_a_pale_answer_is_read():
    assert judged(write(worksheet(), "6", colour=(196, 196, 196), height=40), key_of("6")).verdict == "correct"


def test_a_seven_whose_bar_lies_on_the_frame_is_no_one():
    output = cv2.line(worksheet(), (X + 20, Y - 50), (X - 18, Y + 40), BLACK, 7, cv2.LINE_AA)
    assert [judged(output, key_of(answer)).verdict for answer in "17"] == ["ambiguous", "incorrect"]


def test_a_small_sign_on_a_bar_spoils_an_equals_sign():
    bars = draw(worksheet(), [(-26, -12), (26, -12)], [(-26, 12), (26, 12)])
    assert judged(bars, key_of("=", alphabet="signs")).reason == "match"
    assert judged(draw(bars, [(16, 7), (26, 12), (16, 17)]), key_of("=", alphabet="signs")).verdict != "correct"


@pytest.mark.parametrize("family", JUNK)
def test_junk_is_incorrect_whatever_the_answer(family):
    sheet = Sheet(worksheet())
    seen = observe(sheet, draw_junk(worksheet(), family, np.random.default_rng(0)))
    for key in (key_of("0", "1", "7"), key_of("=", alphabet="signs")):
        judgement = judge(sheet.canvas.place(key), seen)
        assert judgement.verdict == "incorrect"
        assert judgement.score <= 0.25


def test_a_fine_circle_that_fills_the_blank_is_no_zero():
    assert judged(cv2.circle(worksheet(), CENTRES[0], 41, RED, 3), key_of("0")).reason == "no_mark"
    assert judged(write(worksheet(), "O", height=80), key_of("0")).verdict == "correct"


def test_a_blot_is_no_zero():
    assert judged(cv2.circle(worksheet(), CENTRES[0], 25, BLUE, -1), key_of("0")).reason == "illegible"


def test_one_digit_in_every_blank_earns_less_than_an_honest_part():
    key = key_of("5", "5", "8")
    assert judged(filled("8", "8", "8"), key).score < judged(filled("", "", "8"), key).score <= 0.25


def test_a_double_image_of_the_answer_is_no_second_digit():
    output = write(write(worksheet(), "6", (X + 16, Y + 6), (170, 170, 170)), "6", (X - 8, Y))
    assert judged(output, key_of("6")).verdict == "correct"


def test_a_pattern_in_the_blank_is_not_writing():
    page = worksheet()
    rows, columns = np.indices(page.shape[:2]) // 16
    page[((rows + columns) % 2 == 0) & (rows > 30) & (page.min(axis=2) == 255)] = 195
    assert judged(filled("3", page=page), key_of("3")).verdict == "correct"


def test_the_grain_of_a_crayon_is_no_scribble():
    output = write(worksheet(), "8", colour=RED, height=66, weight=700)
    for x, y in np.random.default_rng(0).integers(-30, 30, (110, 2)).tolist():
        output[Y + y : Y + y + 3, X + x : X + x + 3] = 255
    assert judged(output, key_of("8")).verdict == "correct"


def test_an_answer_under_a_scribble_is_not_accepted():
    zigzag = np.array([(X + 32 * (-1) ** step, Y - 34 + 9 * step) for step in range(8)])
    assert judged(cv2.polylines(filled("2"), [zigzag], False, BLACK, 3), key_of("2")).verdict != "correct"


def test_a_tick_beside_the_answer_does_not_matter():
    output = draw(filled("8"), [(58, 0), (68, 18), (96, -26)], colour=(0, 150, 40))
    assert judged(output, key_of("8")).verdict == "correct"


def test_two_signs_in_a_row_are_no_equals_sign():
    output = write(write(worksheet(), "=", (X - 24, Y), height=22), ">", (X + 24, Y), height=22)
    assert judged(output, key_of("=", alphabet="signs")).verdict != "correct"


@pytest.mark.parametrize(("written", "reason", "blanks_read"), [("268", "match", 3), ("568", "wrong_text", 1)])
def test_a_page_with_ink_all_over_it_is_read_only_until_a_blank_is_wrong(written, reason, blanks_read):
    output = filled(*written)
    height, width = output.shape[:2]
    for x, y in np.ndindex(8, 8):
        place = round((x + 0.5) * width / 8), round((y + 0.5) * height / 8)
        if min(np.abs(np.subtract(CENTRES, place)).max(axis=1)) > 70:
            cv2.circle(output, place, 4, RED, -1)
    judgement = judged(output, key_of("2", "6", "8"))
    assert judgement.reason == reason
    assert sum(figure.layer == "read" for figure in judgement.figures) == blanks_read


@pytest.mark.parametrize("letter", "HKNX")
def test_a_letters_own_diagonal_does_not_strike_it_out_but_another_line_does(letter):
    output, key = write(worksheet(), letter, height=40, weight=700), key_of(letter, alphabet="letters")
    assert judged(output, key).verdict == "correct"
    assert judged(draw(output, [(-38, 14), (38, -14)]), key).verdict != "correct"


@pytest.mark.parametrize("number", ["11", "17", "71", "77"])
def test_ones_with_long_flags_are_told_from_sevens(number):
    ink, strokes = np.zeros((50, 70), np.uint8), {"1": [(-16, 13), (0, 5), (0, 45)], "7": [(-20, 5), (2, 5), (-13, 45)]}
    for digit, x in zip(number, (24, 56), strict=True):
        cv2.polylines(ink, [np.add(strokes[digit], (x, 0))], False, 255, 3, cv2.LINE_AA)
    (reading,) = read([ink], "digits")
    assert (reading.text, reading.sure) == (number, True)


def test_two_bare_strokes_are_eleven():
    ink = np.zeros((34, 40), np.uint8)
    ink[:, :4] = ink[:, -4:] = 255
    (reading,) = read([ink], "digits")
    assert (reading.text, reading.sure) == ("11", True)


def test_a_stem_that_the_crayon_skipped_on_is_one_character():
    ink = np.zeros((70, 40), bool)
    ink[:3, 5:35] = ink[:30, 19:22] = ink[35:65, 19:22] = True
    assert len(characters(ink)) == 1


@pytest.mark.parametrize(("width", "accepted"), [(2, True), (8, False)], ids=["hairline", "as bold as the pen"])
def test_a_side_of_the_frame_that_strays_inwards_is_told_from_a_one_by_its_weight(width, accepted):
    output = write(worksheet(), "7", (X + 10, Y), height=56, weight=800)
    output[Y - 30 : Y + 44, X - 34 - width : X - 34] = BLACK
    assert (judged(output, key_of("7")).verdict == "correct") == accepted
