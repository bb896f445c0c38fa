"""A figure knows which puzzles and outputs it came from, and says when they have changed."""

import json
import shutil

import pytest

from babygen_eval import compare, generate_outputs, score_outputs
from babygen_eval.report.caveats import caveats
from babygen_eval.runtime.shards import Shard
from babygen_eval.store.results import open_results
from babygen_eval.store.reviews import Review, record_review
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.view.live import LiveResults
from babygen_eval.view.payloads import overview
from tests.command import babygen
from tests.small_run import FAMILIES

PERFECT = """
from pathlib import Path

def answer(image, prompt, task_id):
    return next(Path(__file__).parent.glob(f"data/answerImages/*{task_id}*"))
"""


@pytest.fixture
def generate(run):
    """Has a perfect model answer, under the name `model`."""
    shutil.rmtree(run.generated)
    (run.root / "perfect.py").write_text(PERFECT)
    model = f"python:{run.root / 'perfect.py'}:answer"
    return lambda name="model", **options: generate_outputs(model, run.data, out=run.generated, name=name, **options)


def stored(scored, model="model"):
    return scored.summary.stored()["models"][model]


def copy_model(run, target, wrong=False):
    """The model's outputs under `target`; with `wrong`, its first answer is another."""
    shutil.copytree(run.generated / "model", run.root / target)
    if wrong:
        shutil.copy(run.tasks[0].image, run.root / target / run.output(0).relative_to(run.generated / "model"))
    return run.root / target


def test_outputs_are_not_scored_against_other_puzzles(run, generate):
    generate(rounds=1)
    assert stored(run.score())["mean_accuracy"] == 1
    before = run.rows()
    run.data = write_dataset(run.root / "other", 4, seed=1, families=FAMILIES).source
    with pytest.raises(InputError, match="answers another puzzle for task 100001"):
        run.score()
    assert run.rows() == before


def test_verdicts_that_change_with_the_puzzles_are_counted_where_no_record_can_refuse(run):
    run.score()
    run.data = write_dataset(run.root / "other", 4, seed=1, families=FAMILIES).source
    assert run.score().notes == [
        "3 unchanged output(s) have another verdict than before, as the puzzle, prompt or key has changed."
    ]


def test_partial_rounds_are_named_and_left_out_of_the_mean_everywhere(run, generate):
    generate(limit=2)
    generate(rounds=1)
    scored = run.score()
    model, name = stored(scored), "model (without partial round2, round3)"
    assert (model["mean_accuracy"], model["upper_bound"], model["num_rounds"], scored.errors) == (1, 1, 1, [])
    assert model["partial_rounds"] == model["rounds_left_out"] == ["round2", "round3"]
    assert (len(run.rows(round_name="round2")), model["rounds"]["round2"]["overall"]["incorrect"]) == (2, 0)
    assert caveats(scored.summary) == [
        "model: partial rounds are left out of the mean; of 4 tasks, round2 has 2, round3 has 2."
    ]
    comparison = compare(run.results)
    assert comparison.statistics["standings"][0]["overall"]["mean"] == 1
    assert name in repr(comparison)
    assert overview(LiveResults(run.results).snapshot())["leaderboard"]["rows"][0][:3] == [name, "1", "100.00%"]

    generate()
    model = stored(run.score())
    assert (model["num_rounds"], model["partial_rounds"], model["mean_accuracy"]) == (3, [], 1)


def test_a_round_that_was_interrupted_is_partial(run, generate):
    generate(rounds=2)
    journal = run.generated / "model/round2/requests.jsonl"
    rows = [json.loads(line) for line in journal.read_text().splitlines()]
    journal.write_text("".join(json.dumps(row) + "\n" for row in rows if row["taskId"] < 100003 or not row["revision"]))
    for path in (journal.with_name("results.jsonl"), *(run.output(n, round_name="round2") for n in (2, 3))):
        path.unlink()
    model = stored(run.score())
    assert (model["mean_accuracy"], model["rounds_left_out"]) == (1, ["round2"])


def test_tasks_that_no_model_was_asked_leave_the_denominator(run, generate):
    generate(limit=2, rounds=2)
    summary = run.score().summary.stored()
    assert (summary["total_tasks"], summary["never_requested"], summary["models"]["model"]["mean_accuracy"]) == (
        2,
        2,
        1,
    )
    assert "2 tasks (2 more were never requested)" in (run.results / "summary.txt").read_text(encoding="utf-8")

    generate("whole", rounds=1)  # Beside a model that was asked, they are undecided.
    scored = run.score()
    model = stored(scored)
    assert (model["mean_accuracy"], model["upper_bound"], model["counts"]["incorrect"]) == (0.5, 1, 0)
    assert "no round is whole. 4 row(s) were never requested" in caveats(scored.summary)[0]
    assert caveats(scored.summary)[0].endswith("of the others, 100.00% are.")


def test_rows_that_called_an_unrequested_output_missing_are_withdrawn(run, generate):
    generate(limit=2, rounds=1)
    records = run.generated / "model/round1"
    hidden = [path.rename(run.root / path.name) for path in records.glob("*.jsonl")]
    assert stored(run.score())["mean_accuracy"] == 0.5
    for path in hidden:
        path.rename(records / path.name)
    assert (stored(run.score())["mean_accuracy"], len(run.rows())) == (1, 2)


def test_a_deleted_output_is_still_missing(run, generate):
    generate(rounds=1)
    run.output(0).unlink()
    assert stored(run.score())["upper_bound"] == 0.75


def test_other_outputs_of_the_same_name_are_refused_renamed_or_replace_all_rounds(run):
    run.put(0, run.right(0), round_name="round2")
    run.score()
    before = run.rows()
    new = copy_model(run, "new/model", wrong=True)
    shutil.rmtree(new / "round2")
    with pytest.raises(InputError, match=r"already has model, scored from other outputs.*--name.*--overwrite"):
        run.score(new)
    assert run.rows() == before

    for _ in range(2):
        scored = run.score(new, name="second")
    assert (stored(scored, "second")["mean_accuracy"], stored(scored)["num_rounds"], scored.reused) == (0.5, 2, 4)

    scored = run.score(new, overwrite=True)
    assert stored(scored)["round_accuracies"] == [0.5]
    assert scored.notes == ["Dropped the earlier rows of model/round1, model/round2."]
    assert not (run.results / "model/round2").exists()


def test_two_flat_folders_of_one_name_are_not_mixed(run):
    for experiment in "AB":
        shutil.copytree(run.output(0).parent, run.root / experiment / "samples")
    shutil.copy(run.tasks[0].image, run.root / "B/samples" / run.output(0).name)
    run.score(run.root / "A/samples")
    done = babygen("score", run.root / "B/samples", *run.arguments[2:])
    assert (done.returncode, len(done.stderr.strip().splitlines())) == (2, 1)
    assert run.verdicts(model="samples")[0] == "correct"


def test_shards_overwrite_once(run):
    run.score()
    new = copy_model(run, "new/model", wrong=True)
    for index in range(2):
        run.score(new, overwrite=True, shard=Shard(index, 2))
    assert run.verdicts() == ["incorrect", "correct", "correct", "incorrect"]


def test_moved_outputs_go_on_and_may_have_grown(run):
    run.score()
    run.generated = run.generated.rename(run.root / "archive")
    run.put(0, run.right(0), round_name="round2")
    scored = run.score()
    assert (scored.reused, scored.judged, stored(scored)["rounds_gone"]) == (4, 1, [])


def test_overwrite_keeps_the_other_rounds_of_the_same_outputs(run):
    run.put(0, run.right(0), round_name="round2")
    run.score()
    assert stored(run.score(run.generated / "model/round2", overwrite=True))["num_rounds"] == 2


@pytest.mark.parametrize(("name", "message"), [("a/b", "one folder's name"), ("both", "is for one model")])
def test_a_name_is_one_folders_and_one_models(run, name, message):
    run.put(0, run.right(0), model="second")
    with pytest.raises(InputError, match=message):
        run.score(name=name)


def test_rounds_whose_outputs_are_gone_are_named_until_they_are_pruned(run):
    run.put(0, run.puzzle(0), round_name="round2")
    run.put(0, run.right(0)[:-1], model="old")  # Other bytes than the first model's, which a review would reach too.
    run.score()
    record_review(
        run.results, Review(task_id=100001, output_hash=run.rows("old")[0]["outputHash"], verdict="incorrect")
    )
    shutil.rmtree(run.generated / "model/round2")
    (run.generated / "old").rename(run.generated / "new")
    scored = run.score()
    assert (stored(scored)["rounds_gone"], stored(scored, "old")["rounds_gone"]) == (["round2"], ["round1"])
    assert "score --prune" in caveats(scored.summary)[0]
    for text in ((run.results / "summary.txt").read_text(encoding="utf-8"), repr(compare(run.results))):
        assert "model (outputs gone: round2)" in text
        assert "old (outputs gone)" in text

    results = score_outputs(run.generated, run.data, out=run.results, prune=True, report=False)
    assert {name: each["round_accuracies"] for name, each in results.summary["models"].items()} == {
        "model": [0.75],
        "new": [0],  # The person's verdict has followed the output.
    }
    assert not (run.results / "old").exists()
    assert list(open_results(run.results).manifest.models) == ["model", "new"]


def test_models_that_lie_elsewhere_or_have_moved_along_are_not_pruned(run):
    run.score(copy_model(run, "elsewhere/other"))
    run.put(0, run.right(0), model="second")
    run.score()
    run.generated = run.generated.rename(run.root / "archive")
    assert list(run.score(models=["model"], prune=True).summary.models) == ["model", "other", "second"]


def test_outputs_that_come_back_are_no_longer_gone(run):
    other = copy_model(run, "elsewhere/other")
    run.score(other)
    other.rename(run.root / "away")
    assert stored(run.score(), "other")["rounds_gone"] == ["round1"]
    (run.root / "away").rename(other)
    assert stored(run.score(), "other")["rounds_gone"] == []
