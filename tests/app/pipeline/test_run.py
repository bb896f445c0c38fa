import json

from babygen_eval.tasks.procedural import write_dataset
from tests.command import babygen
from tests.loopback import Loopback, Response, chat_picture, chat_reply
from tests.small_run import SmallRun, read_lines

KEY = {"OPENROUTER_API_KEY": "not-a-real-key"}


def run_with(server, data, out, *more):
    model = "--model", "openrouter:some/model", "--name", "model", "--base-url", server.url + "/v1"
    return babygen("run", *model, "--data", data, "--out", out, "--rounds", 1, *more, env=KEY)


def echo(seen):
    return chat_reply(picture=chat_picture(seen))


def test_run_generates_scores_and_never_asks_twice(tmp_path):
    run = SmallRun.write(tmp_path)

    def answer(seen):
        index = next(n for n, task in enumerate(run.tasks) if task.prompt in json.dumps(seen.json, ensure_ascii=False))
        return chat_reply(picture=run.output(index).read_bytes())

    with Loopback(answer) as server:
        assert run_with(server, run.data, run.results, "--dry-run").returncode == 0
        assert not server.posts
        for _ in range(2):
            done = run_with(server, run.data, run.results, "--json")
            assert json.loads(done.stdout)["models"]["model"]["mean_accuracy"] == 0.75
    assert len(server.posts) == 4
    assert (run.results / "report.html").is_file()


def test_failed_requests_become_error_rows(tmp_path):
    run = SmallRun.write(tmp_path)
    with Loopback(lambda seen: Response({"error": {"message": "down"}}, 500)) as server:
        done = run_with(server, run.data, run.results, "--limit", 2)
    assert (done.returncode, run.verdicts()) == (1, ["error", "error"])
    assert "incomplete" in done.stdout


def test_real_puzzles_go_through_a_generator_to_a_report(shared, tmp_path):
    with Loopback(echo) as server:
        done = run_with(server, shared / "cases/drawn/data", tmp_path)
    assert done.returncode == 0, done.stderr
    assert [row["reason"] for row in read_lines(tmp_path / "model/round1/eval.jsonl")] == ["no_mark"] * 77
    assert (tmp_path / "report.html").read_text(encoding="utf-8").count("data:image/jpeg") == 77


def test_the_demo_ranks_its_players_by_skill_and_keeps_the_puzzles_of_an_earlier_demo(tmp_path):
    write_dataset(tmp_path / "babygen-demo/data", 13)
    done = babygen("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "report.html" in done.stdout
    models = json.loads((tmp_path / "babygen-demo/results/summary.json").read_text())["models"]
    beginner, learner, expert = (models[f"scripted-{name}"] for name in ("beginner", "learner", "expert"))
    assert beginner["upper_bound"] < learner["mean_accuracy"] < 0.75 < expert["mean_accuracy"]


def test_two_models_that_refuse_everything_are_both_scored_as_incorrect(tmp_path):
    run = SmallRun.write(tmp_path)
    with Loopback(lambda seen: chat_reply("I cannot draw.")) as server:
        done = run_with(server, run.data, run.results, "--model", "openrouter:some/other", "--limit", 1, "--json")
    assert done.returncode == 0
    reasons = [model["rounds"]["round1"]["reasons"] for model in json.loads(done.stdout)["models"].values()]
    assert reasons == [{"refused": 1}] * 2


def test_a_filtered_shard_scores_the_tasks_that_it_generated(tmp_path):
    run = SmallRun.write(tmp_path)
    with Loopback(echo) as server:
        done = run_with(server, run.data, run.results, "--task", "100002,100003", "--shard", "0/2", "--no-report")
    assert done.returncode == 0
    assert [(row["taskId"], row["reason"]) for row in run.rows()] == [(100003, "no_mark")]
