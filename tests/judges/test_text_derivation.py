"""Text keys that are derived from an answer image."""

import cv2
import numpy as np
import pytest

from babygen_eval.judges.judgement import UnusableAnswerError
from babygen_eval.judges.text import derive, judge
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.keys.storage import format_key, parse_key
from tests.judges.text_drawings import BLACK, MARKS, RED, draw, filled, worksheet, write


@pytest.mark.parametrize("frame", ["solid", "dashed", "round", "none"])
def test_a_key_is_derived_from_an_answer_image(frame):
    sheet = Sheet(worksheet(frame))
    answer = filled("3", "12", "8", page=worksheet(frame))
    key = derive(observe(sheet, answer), "Write the number of each shape.")
    assert (key.derived, key.alphabet, [blank.answer for blank in key.blanks]) == (True, "digits", ["3", "12", "8"])
    assert parse_key(format_key(key)) == key
    assert judge(key, observe(sheet, answer)).verdict == "correct"
    assert judge(key, observe(sheet, filled("8", "12", "3", page=worksheet(frame)))).reason == "wrong_text"


def test_a_derived_key_spells_letters_as_letters():
    key = derive(observe(Sheet(worksheet()), filled("O", "I", "W")), "Write the letters.")
    assert [blank.answer for blank in key.blanks] == ["O", "I", "W"]


def test_a_caption_in_an_answer_image_is_no_blank():
    answer = observe(Sheet(worksheet()), write(filled("G"), "Answer 1", (650, 710), RED, 26))
    assert [blank.answer for blank in derive(answer, "Write the letter or number.").blanks] == ["G"]


@pytest.mark.parametrize(("lines", "problem"), [([], "no writing"), (MARKS["cross"], "cannot be read")])
def test_no_key_is_guessed(lines, problem):
    with pytest.raises(UnusableAnswerError, match=problem):
        derive(observe(Sheet(worksheet()), draw(worksheet(), *lines)), "How many?")


def sudoku(*rows, weight=500):
    page = np.full((750, 1000, 3), 255, np.uint8)
    for (row, column), text in np.ndenumerate([list(row) for row in rows]):
        x, y = 275 + 150 * column, 150 + 150 * row
        cv2.rectangle(page, (x - 75, y - 75), (x + 75, y + 75), BLACK, 3)
        if text != " ":
            write(page, str(text), (x, y), height=70, weight=weight)
    return page


@pytest.mark.parametrize("weight", [500, 700], ids=["as printed", "givens drawn anew"])
def test_a_derived_key_keeps_the_givens_of_a_grid(weight):
    sheet = Sheet(sudoku("1 34", "3412", "21?3", "4321"))
    key = derive(observe(sheet, sudoku("1234", "3412", "2143", "4321", weight=weight)), "Solve the sudoku.")
    assert ([blank.answer for blank in key.blanks], len(key.givens)) == (["2", "4"], 14)
    assert parse_key(format_key(key)) == key
    solved, altered, erased = (
        judge(key, observe(sheet, sudoku("1234", "3412", "2143", last))) for last in ("4321", "4331", "43 1")
    )
    assert (solved.reason, altered.reason, erased.reason) == ("match", "wrong_text", "redrawn")
    assert altered.explanation == "The blanks are right, but a printed 2 was changed to 3."


def test_an_angle_replaces_its_question_mark():
    def figure(text, shift=0):
        return write(worksheet("none"), text, (500 + shift, 600), height=50)

    sheet = Sheet(figure("?"))
    key = derive(observe(sheet, figure("75°")), "Find the missing angle.")
    assert [blank.answer for blank in key.blanks] == ["75"]
    verdicts = [judge(key, observe(sheet, figure(text, 9))).verdict for text in ("75°", "75", "85°", "750", "?")]
    assert verdicts == ["correct", "correct", "incorrect", "incorrect", "incorrect"]
