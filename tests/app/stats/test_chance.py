import shutil
from collections import Counter

import pytest

from babygen_eval.report.summary import summary_document
from babygen_eval.stats.chance import FailureSplit, against_chance, split_failures
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import open_results
from babygen_eval.store.rows import Opinion, Row
from babygen_eval.tasks.keys.storage import BUNDLED
from tests.app.report.folders import ours

BENCHMARK = sorted(int(path.stem) for path in BUNDLED.glob("*.json"))


def test_a_random_ring_earns_13_percent_of_the_benchmark(tmp_path):
    summary = Summary(open_results(ours(tmp_path, {"m": ["0" * 280]}, ids=BENCHMARK)))
    stored = summary.stored()
    chance, versus = stored["chance"], stored["models"]["m"]["against_chance"]
    assert (round(chance["overall"], 4), chance["tasks"], chance["unknown_tasks"]) == (0.132, 155, 0)
    assert (versus["tasks"], round(versus["chance"], 4), versus["finding"]) == (155, 0.2385, "below")
    assert list(stored["models"]) == ["m"]
    assert summary_document(summary).tables[0].text_rows()[-1][:4] == ["chance", "", "13.20%", ""]


def test_chance_follows_a_datasets_own_keys_and_outlives_them(run):
    options = {"Find the shadow": 4, "Find the different": 20}  # The figure that casts the shadow is no option.
    run.output(0).unlink()
    run.score(derive_keys=True)
    shutil.rmtree(run.data)
    chance = Summary(open_results(run.results)).stored()["chance"]
    assert chance["overall"] == pytest.approx(sum(1 / count for count in options.values()) / 4)
    by_subtype = {name.partition("/")[2]: share for name, share in chance["by_subtype"].items()}
    assert by_subtype == {task.subtype: 1 / options.get(task.subtype, float("inf")) for task in run.tasks}


def test_without_keys_chance_is_a_lower_bound(run):
    run.edit_rows(lambda rows: rows[0].pop("answerKey"))
    summary = run.score().summary
    assert (len(summary.chances), summary.unknown_chances) == (1, 1)
    assert summary_document(summary).tables[0].text_rows()[-1][0] == "chance (at least)"


def row(*said):
    opinions = [Opinion(by=by, verdict=verdict, reason=reason, explanation="") for by, verdict, reason in said]
    return Row(task_id=0, type="", subtype="", opinions=opinions)


def test_failures_are_split_by_what_the_cv_judge_saw():
    reasons = ["no_mark", "extra_marks", "wrong_option", "extra_marks", "crosses_wall", "refused"]
    rows = [row(("cv", "incorrect", reason)) for reason in reasons]
    rows += [row(("cv", "correct", "match"), ("human", "incorrect", "reviewed")), row(("cv", "correct", "match"))]
    rows += [row(("cv", "ambiguous", "unclear")), row(("vlm", "incorrect", "vlm_mismatch"))]
    rounds, chances = [dict(enumerate(rows))], dict.fromkeys(range(3), 0.25)
    assert split_failures(rounds, range(11), chances) == FailureSplit(form=3, wrong=3, unexplained=2, undecided=2)
    assert against_chance(rounds, chances).failures == FailureSplit(form=2, wrong=1)


@pytest.mark.parametrize(
    ("verdicts", "finding"),
    [
        ({"correct": 50, "incorrect": 50}, "above"),
        ({"correct": 30, "incorrect": 70}, "not distinguishable"),
        ({"correct": 5, "incorrect": 95}, "below"),
        ({"correct": 5, "ambiguous": 30, "incorrect": 65}, "not distinguishable"),
    ],
)
def test_a_model_against_chance(verdicts, finding):
    rows = [row(("cv", verdict, "")) for verdict in Counter(verdicts).elements()]
    versus = against_chance([dict(enumerate(rows))], dict.fromkeys(range(100), 0.25))
    assert (versus.accuracy, versus.chance, versus.finding) == (verdicts["correct"] / 100, 0.25, finding)
