"""Ways of judging, and checks, that the tests of several judges share."""

import pytest

from babygen_eval.judges.dispatch import compile_key, judge_by_probes, judge_by_reading
from babygen_eval.judges.vision.observation import observe
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.simulator import draw_answer, draw_mistake, mistakes_for, repaint


def judge_observation(key, seen):
    return judge_by_probes(compile_key(key, seen.sheet), seen) or judge_by_reading(key, seen)


def read_and_check_probes(judge, key, seen):
    """The reader's judgement. Whatever the probes decide must agree with it."""
    read, decided = judge(key, seen), judge_by_probes(compile_key(key, seen.sheet), seen)
    assert decided is None or (decided.verdict, decided.reason) == (read.verdict, read.reason)
    return read


def assert_probes_decide_as_the_reader(judge, puzzle, rng, *look, score_within):
    """On the bare puzzle, a right answer and each mistake. The probes may leave one of them undecided."""
    picture, key, sheet = puzzle.picture, puzzle.key, Sheet(puzzle.picture)
    compiled = compile_key(placed := sheet.canvas.place(key), sheet)
    mistakes = [draw_mistake(picture, key, name, rng) for name in mistakes_for(key)]
    undecided = 0
    for output in (picture, draw_answer(picture, key, rng), *mistakes):
        seen = observe(sheet, repaint(output, rng, *look))
        decided, read = judge_by_probes(compiled, seen), judge(placed, seen)
        undecided += decided is None
        if decided:
            assert (decided.verdict, decided.reason) == (read.verdict, read.reason)
            assert decided.score == pytest.approx(read.score, abs=score_within)
    assert undecided <= 1


def assert_reading_ignores_the_key(judge, picture, keys, rng):
    """Each key's answer is read alike under all of them, and is correct under its own alone."""
    sheet = Sheet(picture)
    for drawn in keys:
        seen = observe(sheet, repaint(draw_answer(picture, drawn, rng), rng))
        judgements = [judge(sheet.canvas.place(key), seen) for key in keys]
        readings = {tuple(figure for figure in each.figures if figure.layer == "read") for each in judgements}
        assert len(readings) == 1 and all(readings)
        assert [each.verdict == "correct" for each in judgements] == [key is drawn for key in keys]
