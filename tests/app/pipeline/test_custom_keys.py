"""``data keys`` and ``--key-dir``."""

import json
import pickle
import shutil

import pytest

import babygen_eval as bg
from babygen_eval.pipeline.data import open_dataset
from babygen_eval.pipeline.data_check import check_dataset
from babygen_eval.pipeline.keys import export_keys
from babygen_eval.report.analysis import analyse
from babygen_eval.report.examples import choose_examples
from babygen_eval.runtime.progress import no_progress
from babygen_eval.scoring.packed_job import PackedJob, judge_packed_job
from babygen_eval.scoring.plan import plan_scoring
from babygen_eval.stats.summary import Summary
from babygen_eval.store.layout import find_rounds
from babygen_eval.store.results import open_results
from babygen_eval.tasks.io.pictures import encode_picture
from babygen_eval.tasks.keys import storage
from babygen_eval.view.app import Viewer
from babygen_eval.view.live import LiveResults
from babygen_eval.view.sources import Sources
from babygen_eval.vlm.prompts import build_prompt
from babygen_eval.vlm.settings import Setup
from tests.command import babygen

FIRST = 100001
USUAL = ["correct", "correct", "correct", "incorrect"]


@pytest.fixture
def keys(run):
    """A folder with one key: the first task's, with another option right."""
    key = json.loads(run.tasks[0].key_file.read_bytes())
    roles = [option.get("role", "wrong") for option in key["options"]]
    key["options"][roles.index("right")]["role"], key["options"][roles.index("wrong")]["role"] = "wrong", "right"
    (run.root / "keys").mkdir()
    (run.root / f"keys/{FIRST}.json").write_text(json.dumps(key))
    return run.root / "keys"


def score(run, folder, **options):
    return bg.score_outputs(run.generated, run.data, out=run.results, key_dir=folder, report=False, **options)


def test_derived_keys_are_written_judge_alike_and_keep_a_persons_edits(run):
    run.edit_rows(lambda rows: [row.pop("answerKey") for row in rows])
    run.tasks[3].answer_image.unlink()
    folder = run.root / "keys"
    done = babygen("data", "keys", run.data, "--out", folder)
    assert (done.returncode, "Wrote 3 key(s)" in done.stdout) == (1, True) and "100004 has no key" in done.stderr
    done = babygen(*run.arguments, "--key-dir", folder, "--limit", 3, "--no-report")
    assert "3 task(s) have a custom key, from --key-dir ../keys" in done.stderr
    assert [(row["keySource"], row["verdict"]) for row in run.rows()] == [("custom", "correct")] * 3

    path, tasks = folder / f"{FIRST}.json", open_dataset(run.data).tasks[:1]
    written = path.read_text()
    path.write_text("edited")
    assert "--overwrite" in export_keys(tasks, folder, False, False, 1, no_progress).notes[0]
    assert path.read_text() == "edited"
    export_keys(tasks, folder, False, True, 1, no_progress)
    assert path.read_text() == written


def test_a_custom_key_outranks_all_and_only_its_task_is_judged_again(run, keys):
    run.score()
    summary = score(run, keys).summary
    assert run.verdicts() == ["incorrect", *USUAL[1:]]
    assert [summary[name] for name in ("key_dir", "custom_keys")] == ["../keys", [FIRST]]
    assert "1 custom, 3 dataset" in (run.results / "summary.txt").read_text("utf-8")
    analysis = analyse({"results": Summary(open_results(run.results))}, [], False, None)
    assert analysis.conditions["model"].keys.startswith("custom for 1 task(s) and")
    assert choose_examples(analysis, [str(FIRST)], None)[0].answers[0].verdict == "incorrect"

    again = run.score()
    assert (again.judged, run.verdicts()) == (1, USUAL) and f"{keys} were not used" in again.notes[0]
    score(run, keys, keys="derived", limit=2)
    assert [row["keySource"] for row in run.rows()[:2]] == ["custom", "derived"]


def test_it_reaches_the_reward_the_vlm_and_a_cluster(run, keys):
    tasks = bg.load_dataset(run.data, key_dir=keys).tasks
    assert bg.Reward(tasks[:1])(FIRST, [run.right(0)])[0].reason == "wrong_option"
    assert build_prompt(tasks[0], "custom", Setup()).answer.file is None
    assert build_prompt(tasks[0], "custom", Setup(protocol="official")).answer.file == tasks[0].answer_image
    job = plan_scoring(open_results(run.results), find_rounds(run.generated, tasks), tasks, derive=False).jobs[0]
    sent = pickle.dumps(PackedJob.pack(job))
    shutil.rmtree(run.root)
    assert [(row.key_source, row.verdict) for row in judge_packed_job(pickle.loads(sent))] == [("custom", "incorrect")]


@pytest.mark.parametrize(("choice", "verdict"), [({}, "correct"), ({"from_answer_image": True}, "incorrect")])
def test_a_conflict_is_settled_either_way(run, monkeypatch, choice, verdict):
    monkeypatch.setattr(storage, "BUNDLED", run.data / "keys")
    run.edit_rows(lambda rows: [row.pop("answerKey") for row in rows])
    run.tasks[0].answer_image.write_bytes(encode_picture(run.wrong(0)))
    run.score()
    assert run.verdicts()[0] == "ambiguous"
    live = LiveResults(run.results)
    client = Viewer(live, Sources(live.snapshot().results), write_back=None).app().test_client()
    shown = client.get(f"/api/tasks/{FIRST}/key").json
    assert shown["conflict"] and shown["hasRival"]
    assert client.post(f"/api/tasks/{FIRST}/key", json={"revision": shown["revision"], **choice}).status_code == 200
    assert score(run, run.results / "keys").summary["key_conflicts"] == []
    assert run.verdicts()[0] == verdict
    checked = check_dataset(run.data, 1, no_progress, run.results / "keys")
    assert (checked.problems, checked.counts["answer_images_overruled"]) == ([], verdict == "correct")


def test_a_slip_is_named_and_costs_no_row(run, keys):
    run.score()
    before, path = run.rows(), keys / f"{FIRST}.json"
    mended = path.read_text()
    blank = {"name": "1", "box": [0, 0, 9, 9], "answer": "B"}
    text = json.dumps({"format": 1, "kind": "text", "size": [9, 9], "alphabet": "digits", "blanks": [blank]})
    slips = {
        mended[:-1]: "not valid JSON",
        mended.replace('"right"', '"wrong"'): "no option is right",
        text: "alphabet",
    }
    for content, message in slips.items():
        path.write_text(content)
        with pytest.raises(bg.InputError, match=f"{FIRST}.json: .*{message}"):
            score(run, keys)
    with pytest.raises(bg.InputError, match="no such folder"):
        score(run, run.root / "absent")
    assert run.rows() == before

    path.rename(keys / f"task{FIRST}.json")
    (keys / "100004.JSON").write_text(mended)
    found = check_dataset(run.data, 1, no_progress, keys)
    assert f"such as task{FIRST}.json" in found.notes[0] and "another picture" in found.tasks[3].notes[0]
