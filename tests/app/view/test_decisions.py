"""The review log under any order of verdicts, notes and undos; and keys under edits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.keys import SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.view import decisions
from babygen_eval.view.key_edits import with_answer, with_new_option, with_right_options

ROW = Row(task_id=1, type="T", subtype="S", opinions=(), output_hash="h")
VERDICTS = [("correct", False), ("incorrect", False), (None, False), ("correct", True), ("incorrect", True)]


def state(history):
    return [decisions.decision_id(view(history)) for view in (decisions.standing, decisions.audit_answer)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*VERDICTS, "undo", "undo", "note"]), max_size=14))
def test_each_undo_restores_the_verdict_and_the_audits_answer_and_no_step_loses_the_note(steps):
    history, made, note = [], [], ""
    for number, step in enumerate(steps):
        before = state(history)
        if step == "note":
            history += decisions.annotate(ROW, history, f"note {number}", was=note)
            note = f"note {number}"
            assert state(history) == before
        elif step != "undo":
            history += decisions.decide(ROW, history, step[0], None, blind=step[1])
            made.append((history[-1].id, before))
        elif made:
            decision, earlier = made.pop()
            history += decisions.undo(ROW, history, decision)
            assert state(history) == earlier
        assert decisions.note_of(history) == note


@pytest.mark.parametrize(("mine", "joined"), [("mine", "theirs / mine"), ("", "theirs"), ("theirs too", "theirs too")])
def test_a_note_keeps_one_that_it_has_not_seen(mine, joined):
    history = decisions.annotate(ROW, [], "theirs", was="")
    assert decisions.note_of(history + decisions.annotate(ROW, history, mine, was="old")) == joined


def right_ones(key):
    return [each.name for each in parse_key(format_key(key)).all_options() if each.role == "right"]


def test_options_of_a_grid_with_a_gap_are_mended():
    grid = {"rows": 2, "columns": 2, "first": (0, 0, 9, 9), "last": (20, 20, 29, 29), "right": [(1, 1)]}
    example = {"name": "example", "figure": (40, 0, 49, 9), "role": "neutral"}
    key = SelectKey(size=(50, 50), options=[example], grid=grid | {"absent": [(1, 2)]})
    mended = with_right_options(key, [2, 3])
    assert right_ones(mended) == ["row 2, column 1", "row 2, column 2"] and mended.options == key.options
    assert right_ones(with_new_option(key, Box(20, 0, 29, 9), alone=False)) == ["row 1, column 1", "added option 1"]
    assert right_ones(with_new_option(key, Box(2, 2, 6, 6), alone=False)) == ["added option 1"]
    for right in ([], [4]):
        with pytest.raises(InputError, match="option"):
            with_right_options(key, right)
    with pytest.raises(InputError, match="off the puzzle"):
        with_new_option(key, Box(60, 60, 70, 70), alone=True)


def test_a_blank_takes_what_the_judge_can_read():
    key = TextKey(
        size=(9, 9), alphabet="digits", blanks=[{"name": "1", "box": (0, 0, 9, 9), "answer": "6", "also": ["9"]}]
    )
    for text, answer, alphabet in ((" \uff11 2", "12", "digits"), ("b", "b", "alphanumeric"), ("<", "<", "signs")):
        mended = with_answer(key, "1", text)
        assert (mended.blanks[0].answer, mended.blanks[0].also, mended.alphabet) == (answer, (), alphabet)
    for text in (" ", "3.5", "七"):
        with pytest.raises(InputError):
            with_answer(key, "1", text)
