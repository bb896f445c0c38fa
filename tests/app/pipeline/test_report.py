import json
import shutil
import subprocess
import sys

import pytest

from babygen_eval.pipeline.report import write_report
from babygen_eval.report.publish import publish
from babygen_eval.store.locks import lock_folder
from babygen_eval.store.results import open_results
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from tests.app.report.folders import dataset, official, ours
from tests.command import babygen, environment

MODELS = {"strong": ["1" * 9 + "0", "1" * 10], "weak": ["0" * 10, "0" * 9 + "?"]}


def leaves(value, path=()):
    if isinstance(value, dict | list):
        children = value.items() if isinstance(value, dict) else enumerate(value)
        return {key: leaf for name, child in children for key, leaf in leaves(child, (*path, name)).items()}
    return {path: value}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_published_figure_is_reproduced(shared, tmp_path):
    source, copy = shared / "published-results", tmp_path / "copy"
    for path in source.glob("*/*/eval.jsonl"):
        (copy / path.parent.relative_to(source)).mkdir(parents=True)
        shutil.copyfile(path, copy / path.relative_to(source))
    done = babygen("report", copy, "--data", shared / "babyvision-gen", "--no-charts")
    assert done.returncode == 0, done.stderr
    theirs, written = (leaves(json.loads((folder / "summary.json").read_text())) for folder in (source, copy))
    figures = {path: value for path, value in theirs.items() if not isinstance(value, str)}
    assert len(figures) > 1000
    assert {path: written[path] for path in figures} == pytest.approx(figures, abs=1e-12)
    for words in (
        *("18.33% ± 2.18", "9.76% ± 1.03", "8.45% ± 1.44", "4.76% ± 0.74"),
        "gpt-image-1.5 leads nanobanana by 1.31 points: not significant",
        "nanobanana-pro leads gpt-image-1.5 by 8.57 points: significant",
    ):
        assert words in done.stdout


def test_a_second_report_changes_only_the_date(tmp_path):
    official(tmp_path, {"a": ["110!"], "b": ["0-00"]})
    rows = contents(tmp_path)
    write_report([tmp_path], charts=False)
    first = contents(tmp_path)
    assert write_report([tmp_path], charts=False).notes == []
    assert [str(path) for path, data in contents(tmp_path).items() if first[path] != data] == ["summary.json"]
    assert rows.items() <= first.items()


@pytest.mark.parametrize("names", [["summary.json", "summary.txt"], ["summary.json"], ["summary.txt"]])
def test_official_summaries_are_kept_unless_asked(tmp_path, names):
    official(tmp_path, {"a": ["110"]})
    for name in names:
        (tmp_path / name).write_text('{"total_tasks": 3}')
    before = contents(tmp_path)
    assert "--overwrite" in write_report([tmp_path], charts=False).notes[0]
    assert before.items() <= contents(tmp_path).items()
    assert (tmp_path / "export/report.md").exists()
    write_report([tmp_path], charts=False, overwrite=True)
    assert [(tmp_path / f"{name}.official").read_text() for name in names] == ['{"total_tasks": 3}'] * len(names)
    assert json.loads((tmp_path / "summary.json").read_text())["models"]["a"]["mean_accuracy"] == 2 / 3


def test_the_dataset_is_the_denominator_of_official_results_only(tmp_path):
    data = load_dataset(dataset(tmp_path / "data", range(2, 12)))
    folders = [official(tmp_path / "theirs", {"a": ["1110"]}), ours(tmp_path / "ours", {"b": ["1110"]})]
    before = [contents(folder) for folder in folders]
    write_report(folders, data, tmp_path / "out", charts=False)
    models = json.loads((tmp_path / "out/summary.json").read_text())["models"]
    assert (models["a"]["mean_accuracy"], models["b"]["mean_accuracy"]) == (0.2, 0.75)
    assert [contents(folder) for folder in folders] == before


def test_bad_usage_is_named(tmp_path):
    one, other = ours(tmp_path / "one", MODELS), ours(tmp_path / "other", MODELS)
    (tmp_path / "torn/m/round1").mkdir(parents=True)
    (tmp_path / "torn/m/round1/eval.jsonl").write_text('{"taskId": 1, "auto')
    for arguments, words in [
        (([one, other],), "need --out"),
        (([one, other], None, one), "holds results of its own"),
        (([one], None, other), "holds results of its own"),
        (([one, one], None, tmp_path / "out"), "named twice"),
        (([tmp_path / "absent"],), "no such folder"),
        (([one / "weak"],), "did you mean .*one"),
        (([tmp_path / "torn"],), "no readable row"),
        (([one], load_dataset(dataset(tmp_path / "data", [99]))), "none of its tasks"),
    ]:
        with pytest.raises(InputError, match=words):
            write_report(*arguments)
    with lock_folder(one), pytest.raises(InputError, match="wait"):
        write_report([one])
    assert not list(tmp_path.rglob("summary.*"))


def test_one_model_one_round_and_nothing_right(tmp_path):
    done = babygen("report", ours(tmp_path, {"\x1b[31m[red]m": ["000!"]}), "--no-charts")
    assert done.returncode == 1
    assert "[red]m 0.00% 0.0 to 49.0" in " ".join(done.stdout.split())
    assert "\x1b" not in done.stdout + done.stderr


def test_json_is_the_stored_statistics(tmp_path):
    done = babygen("report", ours(tmp_path, MODELS), "--json", "--no-charts")
    assert json.loads(done.stdout) == json.loads((tmp_path / "statistics.json").read_text())
    assert json.loads(done.stdout)["pairs"][0]["significant"]


def test_without_matplotlib_the_rest_is_written_and_no_old_chart_stays(tmp_path, monkeypatch):
    ours(tmp_path, MODELS)
    (tmp_path / "export").mkdir()
    (tmp_path / "export/radar.pdf").write_text("old")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    (note,) = write_report([tmp_path]).notes
    assert 'pip install ".[charts]"' in note
    assert {path.suffix for path in (tmp_path / "export").iterdir()} == {".md", ".csv", ".tex"}


def test_scoring_takes_old_statistics_off_the_page_and_loads_none(tmp_path):
    write_report([ours(tmp_path, MODELS)], charts=False)
    assert "Paired tests" in (tmp_path / "report.html").read_text()
    publish(open_results(tmp_path))
    assert "Paired tests" not in (tmp_path / "report.html").read_text()
    code = "import sys, babygen_eval.cli, babygen_eval.pipeline.score; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], env=environment(), capture_output=True, text=True, check=True)
    assert not {"scipy", "matplotlib", "babygen_eval.report.analysis"} & set(loaded.stdout.split())


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_in_a_browser(tmp_path):
    pytest.importorskip("matplotlib")
    browsing = pytest.importorskip("playwright.sync_api")
    name = "<img src=x onerror=alert(1)><!--"
    write_report([ours(tmp_path, {name: MODELS["strong"], "weak": MODELS["weak"]})])
    with browsing.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert f"{name} leads weak by 95.00 points: significant" in page.inner_text("#pairs")
        assert page.get_by_role("table", name="Accuracy on 10 tasks").count() == 1
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        assert page.locator(".card").count() == 40


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: "\r".join(map(json.dumps, rows)),
        lambda rows: "".join(f"\ufeff{json.dumps(row)}\r\n" for row in rows),
        lambda rows: "".join(json.dumps(row, indent=2) for row in rows),
        json.dumps,
    ],
)
def test_official_rows_are_read_however_they_were_saved(tmp_path, save):
    path = official(tmp_path, {"model": ["1101"]}) / "model/round1/eval.jsonl"
    path.write_bytes(save([json.loads(line) for line in path.read_text().splitlines()]).encode())
    assert [row.verdict for *_, row in open_results(tmp_path).rows()] == ["correct", "correct", "incorrect", "correct"]


def test_a_damaged_row_is_never_left_out_silently(tmp_path):
    path = official(tmp_path, {"model": ["1101"]}) / "model/round1/eval.jsonl"
    path.write_text(path.read_text().replace('"taskId": 2', '"id": 2')[:-9])
    notes = write_report([tmp_path], charts=False).analysis.notes
    assert f"{path}: 2 damaged row(s) could not be read, and are left out." in notes
