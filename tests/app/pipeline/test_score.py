import json
import shutil

import pytest

from babygen_eval.report.pictures import row_overlay
from babygen_eval.scoring import plan
from babygen_eval.store.results import open_results
from babygen_eval.store.reviews import Review, record_review
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskFilter
from babygen_eval.tasks.io.pictures import load_picture
from tests.command import babygen

USUAL = ["correct", "correct", "correct", "incorrect"]


def test_the_command_writes_the_official_files_and_ends_with_a_table(run):
    done = babygen(*run.arguments, "--overlays", run.root / "overlays")
    assert done.returncode == 0, done.stderr
    assert "75.00%" in done.stdout
    assert "75.00%" in (run.results / "summary.txt").read_text(encoding="utf-8")
    first, *_, last = run.rows()
    assert (first["taskId"], first["autoEval"], first["response"], first["error"]) == (100001, True, "True", None)
    assert (first["decidedBy"], first["keySource"], first["score"], first["formatVersion"]) == ("cv", "dataset", 1, 1)
    assert (last["autoEval"], last["reason"], last["missing_generation"]) == (False, "no_mark", False)
    overall = json.loads((run.results / "summary.json").read_text())["models"]["model"]["rounds"]["round1"]["overall"]
    assert (overall["total"], overall["evaluated"], overall["correct"], overall["accuracy"]) == (4, 4, 3, 0.75)
    assert (run.results / "report.html").read_text(encoding="utf-8").count("data:image/jpeg") == 4
    assert [max(load_picture(path).shape) for path in (run.root / "overlays").rglob("*.png")] == [888] * 4


def test_json_output_is_only_json(run):
    assert json.loads(babygen(*run.arguments, "--json", "--no-report").stdout)["total_tasks"] == 4


def test_a_second_run_judges_only_what_changed(run, monkeypatch):
    assert run.score().judged == 4
    assert run.score().judged == 0
    run.put(0, run.wrong(0))
    assert (run.score().judged, run.verdicts()[0]) == (1, "incorrect")
    key = run.tasks[1].key_file
    key.write_text(key.read_text().replace('"format": 1,', '"format": 1, "note": "edited",'))
    assert run.score().judged == 1
    assert run.score(derive_keys=True).judged == 4
    monkeypatch.setattr(plan, "judge_version", lambda: "a later one")
    assert run.score(derive_keys=True).judged == 4


def test_derived_keys_give_the_same_verdicts(run):
    run.score(derive_keys=True)
    assert run.verdicts() == USUAL
    assert {row["keySource"] for row in run.rows()} == {"derived"}


def test_two_workers_write_the_same_rows_as_one(run):
    run.score()
    alone = run.rows()
    shutil.rmtree(run.results)
    run.score(workers=2)
    assert run.rows() == alone


def test_shards_add_up_to_the_whole(run):
    assert babygen(*run.arguments, "--shard", "0/2", "--no-report").returncode == 0
    model = json.loads((run.results / "summary.json").read_text())["models"]["model"]
    assert (model["incomplete_rounds"], model["counts"]["not_in_results"], model["upper_bound"]) == (["round1"], 2, 1)
    assert babygen(*run.arguments, "--shard", "1/2", "--no-report").returncode == 0
    assert run.verdicts() == USUAL


def test_a_filter_sets_the_denominator_and_drops_no_row(run):
    run.score()
    summary = run.score(filter=TaskFilter(subtypes=["MAZE"])).summary.stored()
    assert (summary["total_tasks"], summary["models"]["model"]["mean_accuracy"]) == (1, 1)
    assert '--subtype "MAZE"' in (run.results / "summary.txt").read_text(encoding="utf-8")
    assert run.verdicts() == USUAL


def test_one_unreadable_output_is_one_error_row(run):
    run.output(1).write_bytes(run.output(1).read_bytes()[:2000])
    done = babygen(*run.arguments, "--no-report")
    assert (done.returncode, run.verdicts()) == (1, ["correct", "error", "correct", "incorrect"])
    assert run.output(1).name in done.stderr
    assert run.rows()[1]["autoEval"] is None


def test_a_missing_output_is_incorrect_unless_its_request_failed(run):
    for index in range(3):
        run.output(index).unlink()
    records = [{"taskId": 100002, "status": "refused"}, {"taskId": 100003, "status": "error", "message": "HTTP 500"}]
    (run.generated / "model/round1/requests.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    model = run.score().summary.stored()["models"]["model"]
    assert [(row["verdict"], row["reason"]) for row in run.rows()[:3]] == [
        ("incorrect", "missing_output"),
        ("incorrect", "refused"),
        ("error", "generation_failed"),
    ]
    assert (model["incomplete_rounds"], model["upper_bound"], model["counts"]["missing_gen"]) == (["round1"], 0.25, 2)


def test_a_task_with_neither_key_nor_answer_image_is_an_error(run):
    run.edit_rows(lambda rows: [row.pop("answerKey") for row in rows[:2]])
    run.tasks[0].answer_image.unlink()
    shutil.copy(run.tasks[1].image, run.tasks[1].answer_image)
    run.score()
    assert [row["reason"] for row in run.rows()] == ["no_key", "no_key", "match", "no_mark"]
    assert "no such file" in run.rows()[0]["explanation"]


def test_a_bundled_id_on_another_picture_falls_back_to_derivation(run):
    def rename(rows):
        rows[0].update(taskId=445, answerKey=None)

    run.edit_rows(rename)
    run.output(0).rename(run.output(0).with_name(run.tasks[0].image.name))
    summary = run.score().summary.stored()
    assert (run.rows()[0]["keySource"], run.rows()[0]["verdict"]) == ("derived", "correct")
    assert "another picture" in summary["key_warnings"][0]["message"]


def test_an_answer_image_that_fails_the_bundled_key_makes_disputed_outputs_ambiguous(run, monkeypatch):
    from babygen_eval.tasks.io.pictures import encode_picture
    from babygen_eval.tasks.keys import storage

    monkeypatch.setattr(storage, "BUNDLED", run.data / "keys")
    run.edit_rows(lambda rows: [row.pop("answerKey") for row in rows])
    run.tasks[0].answer_image.write_bytes(encode_picture(run.wrong(0)))
    run.put(0, run.wrong(0), round_name="round2")
    run.put(0, run.puzzle(0), round_name="round3")
    summary = run.score().summary.stored()
    assert [run.rows(round_name=f"round{n}")[0]["reason"] for n in (1, 2, 3)] == [*["key_conflict"] * 2, "no_mark"]
    assert run.verdicts() == ["ambiguous", *USUAL[1:]]
    assert [each["taskId"] for each in summary["key_conflicts"]] == [100001]


def test_a_persons_verdict_holds_until_the_output_changes(run):
    run.score()
    record_review(run.results, Review(task_id=100004, output_hash=run.rows()[3]["outputHash"], verdict="correct"))
    run.score(derive_keys=True)
    assert [each["verdict"] for each in run.rows()[3]["opinions"]] == ["incorrect", "correct"]
    assert (run.rows()[3]["decidedBy"], run.rows()[3]["autoEval"]) == ("human", True)
    run.put(3, run.wrong(3))
    run.score()
    assert (run.rows()[3]["decidedBy"], run.rows()[3]["verdict"]) == ("cv", "incorrect")


def test_a_moved_folder_still_draws_its_overlays(run, tmp_path):
    run.put(0, run.right(0), round_name="round2")
    run.score(run.generated / "model/round1/images")
    run.score(run.generated / "model/round2")
    results = open_results(run.root.rename(tmp_path / "moved") / "results")
    drawn = [row_overlay(row, results.output_path(*place, row)) for *place, row in results.rows() if row.evidence]
    assert [max(each.shape) for each in drawn] == [888] * 5


def test_results_of_a_later_format_are_refused(run):
    run.score()
    manifest = run.results / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"formatVersion": 1', '"formatVersion": 2'))
    with pytest.raises(InputError, match="newer babygen-eval"):
        run.score()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda run: shutil.rmtree(run.generated), "generated: no such folder"),
        (lambda run: shutil.rmtree(run.data), "data: no such folder"),
        (lambda run: shutil.rmtree(run.generated / "model"), "no outputs found"),
        (lambda run: run.edit_rows(lambda rows: rows.append(rows[0])), "line 5: duplicate taskId 100001"),
        (lambda run: (run.data / "meta_data.jsonl").write_text("{oops"), "line 1: not valid JSON"),
        (lambda run: run.results.write_text(""), "results: cannot be written"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, spoil, message):
    spoil(run)
    done = babygen(*run.arguments)
    assert done.returncode == 2
    assert len(done.stderr.strip().splitlines()) == 1
    assert message in done.stderr


def test_chinese_and_control_characters_survive_a_c_locale(run):
    run.edit_rows(lambda rows: rows[0].update(generationPrompt="圈出正确的影子", subtype="影子\x1b[31m[bold]"))
    run.generated.joinpath("model").rename(run.generated / "模型[red]")
    done = babygen(*run.arguments, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert done.returncode == 0, done.stderr
    assert run.verdicts(model="模型[red]") == USUAL
    text = (run.results / "summary.txt").read_text(encoding="utf-8")
    assert "影子 [31m[bold]" in text
    assert "模型[red]" in text
    assert list(json.loads((run.results / "summary.json").read_bytes())["models"]) == ["模型[red]"]


def test_models_judged_with_different_keys_are_flagged_and_so_is_a_stale_page(run):
    run.put(0, run.right(0), model="second")
    run.score(report=True)
    notes = run.score(models=["second"], derive_keys=True).notes
    assert "different keys" in (run.results / "summary.txt").read_text(encoding="utf-8")
    assert notes == [f"{run.results / 'report.html'} is from an earlier scoring."]
