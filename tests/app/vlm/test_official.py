"""Users' rubrics, the official protocol and token limits, and the two judges' figures side by side."""

import base64
import json
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

import babygen_eval as bg
from babygen_eval import cli
from babygen_eval.store.reviews import Review, record_review
from babygen_eval.tasks.io.pictures import load_picture
from tests.app.vlm.bench import CV, FIRST, SECOND, cut_off, pictures_in, says
from tests.loopback import Loopback, Response, chat_picture, chat_reply

RUBRIC = """
print("loading")
def words(task):
    return f"{task.pop('subtype')} {task['taskId']}: {task['generationPrompt']} {{prompt}} True or False?\\n"
if __name__ == "__main__":
    raise SystemExit("not for import")
"""
ONE_ROW = {"only_model": "right", "task": FIRST}


def write(bench, name, text):
    (bench.root / name).write_text(text)
    return str(bench.root / name)


def official(bench):
    return {"vlm_protocol": "official", "vlm_rubric": write(bench, "judge.py", RUBRIC) + ":words"}


def command(monkeypatch, capsys, *arguments):
    monkeypatch.setattr(sys, "argv", ["babygen", *map(str, arguments)])
    with pytest.raises(SystemExit) as ending:
        cli.main()
    return ending.value.code, *capsys.readouterr()


def urls_in(seen):
    return [part["image_url"]["url"] for part in seen.json["messages"][0]["content"] if part["type"] == "image_url"]


def data_url(kind, path):
    return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"


def test_the_official_request_has_the_files_bytes_the_functions_words_200_tokens_and_no_schema(bench, agreeable):
    task, output = bench.task(FIRST), bench.output("right", FIRST)
    Image.open(output).resize((1500, 1400)).save(output, "JPEG")
    results = bench.ask(agreeable, **official(bench), **ONE_ROW)
    bench.ask(agreeable, **ONE_ROW)
    theirs, ours = agreeable.posts
    (message,) = theirs.json["messages"]
    assert {name: value for name, value in theirs.json.items() if name != "messages"} == {
        "model": "eye",
        "temperature": 0,
        "max_tokens": 200,
    }
    assert [part["type"] for part in message["content"]] == ["text", "image_url"] * 3 + ["text"]
    assert message["content"][-1]["text"] == f"{task.subtype} {FIRST}: {task.prompt} {{prompt}} True or False?\n"
    files = [(Image.open(path).format.lower(), path) for path in (task.image, task.answer_image)]
    assert urls_in(theirs) == [data_url(*each) for each in (*files, ("jpeg", output))]
    assert (pictures_in(ours)[2].shape[1], "max_tokens" in ours.json) == (1280, False)
    assert [results.summary["vlm"][name] for name in ("protocol", "max_tokens", "rubric_file")] == [
        *("official", 200, "judge.py:words")
    ]
    assert "not quite" not in repr(results)


def test_what_is_no_file_that_endpoints_take_goes_as_a_whole_png_and_departures_are_named(bench, agreeable):
    output = bench.output("painter", FIRST)
    Image.open(output).resize((1400, 1400)).save(output, "BMP")
    bench.task(FIRST).answer_image.unlink()
    bench.ask(agreeable, "only", vlm_protocol="official", only_model="painter", task=FIRST)
    (seen,) = agreeable.posts
    assert all(url.startswith("data:image/png") for url in urls_in(seen)[1:])
    assert np.array_equal(pictures_in(seen)[2], load_picture(output))
    assert "rubric is ours (see --vlm-rubric); 1 output(s) were compared with a drawn key" in bench.text()
    bench.ask(agreeable, "ambiguous", **official(bench), vlm_max_tokens=50, task=SECOND)
    assert "protocol: only ambiguous outputs were sent (see --vlm-mode); the limit is 50 tokens." in bench.text()


def test_a_text_rubric_takes_the_tasks_words_and_keeps_the_schema(bench, agreeable):
    bench.ask(agreeable, vlm_rubric=write(bench, "mine.txt", 'Mark "{prompt}" as {"match": true}.\n'), **ONE_ROW)
    (seen,) = agreeable.posts
    words = seen.json["messages"][0]["content"][-1]["text"]
    assert words == f'Mark "{bench.task(FIRST).prompt}" as {{"match": true}}.'
    assert "response_format" in seen.json
    assert f"rubric {bench.summary()['vlm']['rubric']} from mine.txt" in bench.text()


def test_each_rubric_protocol_and_limit_has_its_own_cached_verdicts(bench, agreeable):
    def requests(**options):
        return bench.ask(agreeable, **options, **ONE_ROW).summary["vlm"]["requests"]

    setups = [
        {},
        {"vlm_max_tokens": 200},
        {"vlm_protocol": "official"},
        {"vlm_protocol": "official", "vlm_max_tokens": 201},
        {"vlm_rubric": write(bench, "mine.txt", "Same?")},
        official(bench),
    ]
    assert [requests(**each) for each in setups * 2] == [1] * 6 + [0] * 6
    assert requests(vlm_protocol="built-in") == 0
    write(bench, "judge.py", RUBRIC + "# Only a comment.")
    assert requests(**setups[-1]) == 0
    write(bench, "judge.py", RUBRIC.replace("True or False", "False or True") + "# Only a comment.")
    write(bench, "mine.txt", "Like?")
    assert [requests(**each) for each in setups[-2:]] == [1, 1]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"return 'Same?' if row['taskId'] == {FIRST} else row['level']", f"task {SECOND}: .* KeyError: 'level'"),
        ("pass", "must return text, not NoneType"),
        ("return ' '", "empty text"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("return 'Same?'\nraise SystemExit('no key')", "SystemExit: no key"),
        ("return 'Same?'\nimport not_installed", "No module named 'not_installed'"),
        ("return (", "SyntaxError"),
    ],
)
def test_a_faulty_function_is_told_before_any_request(bench, agreeable, body, cause):
    before = bench.summary()
    with pytest.raises(bg.InputError, match=f"--vlm-rubric .*bad.py:words.*{cause}"):
        bench.ask(agreeable, vlm_rubric=write(bench, "bad.py", f"def words(row):\n    {body}") + ":words")
    assert (agreeable.seen, bench.summary()) == ([], before)


def test_bad_options_are_named(bench, agreeable):
    script = write(bench, "judge.py", RUBRIC)
    for options, cause in (
        ({"vlm_rubric": script}, "name the function too"),
        ({"vlm_rubric": script + ":other"}, "no attribute 'other'"),
        ({"vlm_rubric": bench.root / "absent.py:words"}, "No such file"),
        ({"vlm_rubric": bench.root / "absent.txt"}, "no such file"),
        ({"vlm_rubric": write(bench, "blank.txt", "\n")}, "is empty"),
        ({"vlm_rubric": len}, "vlm_rubric must name"),
        ({"vlm_protocol": "theirs"}, "choose from"),
        ({"vlm_max_tokens": 0}, "1 or more"),
    ):
        with pytest.raises(bg.InputError, match=cause):
            bench.ask(agreeable, **options)
    for name, value in {"rubric": script + ":words", "protocol": "official", "max_tokens": 9}.items():
        with pytest.raises(bg.InputError, match=f"--vlm-{name.replace('_', '-')} needs --vlm MODEL"):
            bg.score_outputs(bench.root / "generated", bench.dataset, out=bench.out, **{f"vlm_{name}": value})
    assert not agreeable.seen


def test_a_limit_is_renamed_for_an_endpoint_that_asks_so_and_never_left_out(bench):
    def picky(seen):
        words = "'max_tokens' is not supported by this schema. Use 'max_completion_tokens' instead."
        return Response({"error": {"message": words}}, 400) if "max_tokens" in seen.json else says("True")

    with Loopback(picky) as server:
        vlm = bench.ask(server, vlm_protocol="official", only_model="right").summary["vlm"]
    assert [seen.json.get("max_completion_tokens") for seen in server.posts] == [None, 200, 200]
    assert (vlm["verdicts"], vlm["dropped"]) == (2, [])


def test_one_command_gives_both_judges_figures_and_where_they_differ(bench, monkeypatch, capsys):
    replies = {
        ("right", FIRST): says("True"),
        ("right", SECOND): says("Is it true? No.</think>False"),
        ("idle", FIRST): says("Not true."),
        ("painter", FIRST): says("True"),
        ("painter", SECOND): cut_off("True, since"),
    }
    record_review(
        bench.out, Review(task_id=FIRST, output_hash=bench.rows()["right", FIRST].output_hash, verdict="incorrect")
    )
    flags = "--vlm-mode", "audit", "--vlm-protocol", "official", "--vlm-rubric", official(bench)["vlm_rubric"]
    with Loopback(lambda seen: replies[bench.shown(seen)]) as server:
        arguments = *bench.arguments, "--vlm", "eye", "--vlm-url", server.url + "/v1", *flags
        status, table, notes = command(monkeypatch, capsys, *arguments)
        first = bench.summary()["vlm"]
        again = json.loads(command(monkeypatch, capsys, *arguments, "--json")[1])["vlm"]
    assert (status, again["cached"], again["requests"]) == (0, 3, 2)
    for vlm in (first, again):
        assert [vlm[name] for name in ("verdicts", "no_verdict", "failed", "read_otherwise")] == [3, 2, 2, 3]
        means = {
            model: [each["mean"] for each in judges.values()] for model, judges in vlm["comparison"]["accuracy"].items()
        }
        assert means == {"right": [1, 0.5, 1], "idle": [0, 0, 0.5], "painter": [0, 0.5, 1]}
    for text in (table, bench.text()):
        lines = [" ".join(line.split()) for line in text.splitlines()]
        assert {
            "idle 0.00% 0.00% 50.00% 0 0 0 / 1",
            "painter 0.00% 50.00% 100.00% 0 0 2 / 1",
            "right 100.00% 50.00% 100.00% 1 0 0 / 0",
        } <= set(lines)
    assert any(line.startswith(f"right round1 {SECOND} correct: ") and "incorrect: " in line for line in lines)
    assert "would read 3 of the VLM's replies otherwise" in notes
    assert f"right/round1 task {SECOND}" in notes
    assert "a larger --vlm-max-tokens" in bench.rows()["painter", SECOND].opinion("vlm").explanation
    assert bench.verdicts() == CV | {("right", FIRST): "incorrect"}


def test_an_output_that_the_vlm_never_saw_is_undecided_and_not_the_cv_judges(bench, agreeable):
    bench.ask(agreeable, only_model="right")
    shutil.copytree(bench.output("right", FIRST).parents[1], bench.output("right", FIRST, "round2").parents[1])
    bench.score()
    accuracy = bench.ask(agreeable, only_model="idle").summary["vlm"]["comparison"]["accuracy"]
    assert list(accuracy) == ["idle", "right"]
    assert accuracy["right"]["vlm"] == {"mean": 0.5, "std": pytest.approx(0.5**0.5), "upper_bound": 1, "undecided": 2}


def test_verdicts_under_another_rubric_are_another_judges(bench, agreeable):
    bench.ask(agreeable, "only", **official(bench), only_model="right")
    digest = bench.summary()["vlm"]["rubric"]
    assert bench.ask(agreeable, "only", **official(bench), **ONE_ROW).summary["vlm"]["rubric"] == digest
    vlm = bench.ask(agreeable, "only", only_model="painter").summary["vlm"]
    assert (vlm["verdicts"], list(vlm["comparison"]["accuracy"])) == (2, ["painter"])
    name = f"eye (rubric {digest}, official protocol, 200 tokens)"
    assert f"earlier scoring were decided by the VLM {name} at " in bench.text()
    standings = bg.compare(bench.out).statistics["standings"]
    judges = {each["model"]: each["conditions"]["judge"] for each in standings}
    assert (judges["right"], judges["painter"]) == (f"VLM {name}", "VLM eye")


def test_run_checks_the_rubric_before_it_generates_and_passes_the_options_on(bench, agreeable, monkeypatch, capsys):
    monkeypatch.setenv("OPENROUTER_API_KEY", "not-a-real-key")
    with Loopback(lambda seen: chat_reply(picture=chat_picture(seen))) as painter:
        arguments = (
            *(
                "run",
                "--model",
                "openrouter:some/model",
                "--base-url",
                painter.url + "/v1",
                "--rounds",
                1,
                "--limit",
                1,
            ),
            *("--data", bench.root / "data", "--out", bench.root / "ran", "--no-report", "--vlm-mode", "audit"),
            *("--vlm", "eye", "--vlm-url", agreeable.url + "/v1", "--vlm-protocol", "official", "--vlm-max-tokens", 64),
        )
        bad = write(bench, "bad.py", "words = lambda row: None") + ":words"
        assert (command(monkeypatch, capsys, *arguments, "--vlm-rubric", bad)[0], painter.seen) == (2, [])
        assert command(monkeypatch, capsys, *arguments, "--vlm-rubric", write(bench, "mine.txt", "Same?"))[0] == 0
    (seen,) = agreeable.posts
    sent = seen.json["max_tokens"], "response_format" in seen.json, seen.json["messages"][0]["content"][-1]["text"]
    assert sent == (64, False, "Same?")
