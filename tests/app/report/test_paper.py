"""The paper's table and its figure."""

import shutil
import sys

import numpy as np
import pytest

from babygen_eval.pipeline.report import write_report
from babygen_eval.report.examples import choose_examples
from babygen_eval.report.exports import text_exports
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.files import write_atomically
from babygen_eval.tasks.io.pictures import encode_picture, fit, load_picture, resize
from babygen_eval.tasks.io.videos import encode_video
from tests.app.report.folders import analysed, official, ours
from tests.command import babygen
from tests.small_run import SmallRun


def markdown_rows(analysis):
    lines = [line for line in text_exports(analysis)["paper_table.md"].splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in (lines[0], *lines[2:])]


def test_subtypes_stand_under_their_types_with_the_best_models_in_bold(tmp_path):
    groups = {"type": lambda task: "AAAABB"[task - 1], "subtype": lambda task: "yyxxzz"[task - 1]}
    analysis = analysed(ours(tmp_path, {"a": ["111000"], "b": ["001000"]}, options={3: 1, 4: 2, 5: 2}, **groups))
    assert markdown_rows(analysis)[:-1] == [
        ["Type and subtype", "Tasks", "a", "b", "Chance"],
        ["*A*", "4", "**75.0**", "25.0", "37.5"],
        ["&emsp;x", "2", "**50.0**", "**50.0**", "75.0"],
        ["&emsp;y", "2", "**100.0**", "0.0", "0.0"],
        ["*B*", "2", "0.0", "0.0", "25.0"],
        ["&emsp;z", "2", "0.0", "0.0", "25.0"],
        ["*Overall*", "6", "**50.0**", "16.7", "33.3"],
    ]
    latex = text_exports(analysis)["paper_table.tex"]
    assert r"\quad x & 2 & \textbf{50.0} & \textbf{50.0} & 75.0 \\" in latex
    assert (latex.count(r"\footnotesize"), latex.count("textsuperscript")) == (1, 0)


def test_nothing_is_bold_among_models_on_different_tasks(tmp_path):
    analysis = analysed(ours(tmp_path / "x", {"a": ["110"]}), ours(tmp_path / "y", {"b": ["1?"]}))
    text = text_exports(analysis)["paper_table.md"]
    assert "**" not in text
    assert "scored on different tasks" in text
    assert markdown_rows(analysis)[-1][:4] == ["&emsp;At most", "", "66.7", "100.0"]


def test_published_subtypes_take_the_datasets_names(shared, tmp_path):
    tasks = {task.id: task for task in load_dataset(shared / "babyvision-gen").tasks}
    groups = {"type": lambda task: tasks[task].type, "subtype": lambda task: tasks[task].subtype}
    header, *rows = markdown_rows(analysed(ours(tmp_path, {"m": ["0" * 280]}, ids=tasks, **groups), published=True))
    assert header[2:4] == ["m", "NanoBanana-Pro (Published, VLM-judged)"]
    assert len(rows) == 4 + 21 + 3
    by_name = {row[0]: row[1:] for row in rows}
    assert by_name["&emsp;Reconstruction"][:4] == ["13", "0.0", "**30.8** ±7.7", "10.3 ±4.4"]
    assert by_name["*Overall*"] == ["280", "0.0", "**18.3** ±2.2", "9.8 ±1.0", "8.5 ±1.4", "4.8 ±0.7", "13.2"]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """Beside `model`, `film` answers the first task in a video, and has no other output."""
    run = SmallRun.write(tmp_path_factory.mktemp("figure"))
    video = encode_video([run.puzzle(0)] * 2 + [run.right(0)] * 4, 4)
    write_atomically(run.output(0, model="film", suffix=".mp4"), video)
    run.score()
    return run


def distance(picture, other):
    return np.abs(picture.astype(int) - resize(other, *picture.shape[1::-1])).mean()


def test_the_figure_shows_what_was_judged(scored):
    pytest.importorskip("matplotlib")
    from babygen_eval.report.paper_figure import paper_figure

    last, first = examples = choose_examples(analysed(scored.results), ["100004", "100001"], None)
    assert np.array_equal(last.puzzle, fit(scored.puzzle(3), 640))
    assert np.array_equal(first.answers[0].picture, fit(scored.right(0), 640))
    frame = first.answers[1].picture
    assert distance(frame, scored.right(0)) < distance(frame, scored.puzzle(0))
    cells = paper_figure(examples).axes
    assert [axes.get_title() for axes in cells[:3]] == ["Puzzle", "model", "film"]
    texts = [[text.get_text() for text in axes.texts] for axes in cells]
    assert texts[1:3] == [["✗ incorrect", "no mark"], ["no output", "✗ incorrect", "missing output"]]
    assert (texts[3][0], texts[4][0], texts[5][0]) == ("Task 100001", "✓ correct", "✓ correct")
    assert texts[5][1].startswith("video at ")


def test_the_figure_is_written_only_while_it_is_asked_for(scored, tmp_path):
    pytest.importorskip("matplotlib")
    done = babygen("report", scored.results, "--out", tmp_path, "--no-charts", "--figure", "100001, 100002")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "export/paper_figure.pdf").read_bytes().startswith(b"%PDF")
    assert load_picture(tmp_path / "export/paper_figure.png").shape[1] > 1500
    write_report([scored.results], out=tmp_path, charts=False)
    assert not list(tmp_path.glob("export/paper_figure.*"))


def test_the_figure_never_shows_another_output_or_puzzle(scored, tmp_path):
    copy = SmallRun(shutil.copytree(scored.root, tmp_path / "copy"), scored.tasks)
    copy.put(1, copy.puzzle(1))
    elsewhere = ours(tmp_path / "elsewhere", {"stale": ["1"]}, ids=[100002], key_hash="another")
    (example,) = choose_examples(analysed(copy.results, elsewhere), ["100002"], None)
    assert [(each.picture, each.verdict) for each in example.answers] == [
        ("output gone or changed since it was judged", "correct"),
        ("no output", "incorrect"),
        ("judged on another puzzle or key", None),
    ]
    (copy.data / "images" / copy.tasks[1].image.name).write_bytes(encode_picture(copy.puzzle(0)))
    with pytest.raises(InputError, match="is not the one that was judged"):
        choose_examples(analysed(copy.results), ["100002"], None)
    assert choose_examples(analysed(copy.results), ["100002"], load_dataset(scored.data))[0].task == scored.tasks[1]


def test_a_figure_that_cannot_be_drawn_is_refused_before_anything_is_written(scored, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    out, theirs = tmp_path / "out", official(tmp_path / "theirs", {f"m{index}": ["1" * 81] for index in range(3)})
    for folder, tasks, words in [
        (scored.results, ["7"], "--figure 7: the results have no such task"),
        (scored.results, [""], "--figure: taskId"),
        (theirs, ["1"], "pass --data"),
        (theirs, [str(task) for task in range(1, 82)], "over 240 pictures"),
    ]:
        with pytest.raises(InputError, match=words):
            write_report([folder], out=out, figure=tasks)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match="charts"):
        write_report([scored.results], out=out, figure=["100001"])
    assert not (out / "summary.json").exists()
