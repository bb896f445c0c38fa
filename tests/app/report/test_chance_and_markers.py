"""What every table and chart must show beside the models."""

import pytest

from babygen_eval import compare
from babygen_eval.report.comparison import comparison_document, terminal_leaderboard
from babygen_eval.report.exports import text_exports
from babygen_eval.report.findings import terminal_lines
from tests.app.report.folders import analysed, official, ours, sheet

OPTIONS = {1: 2, 2: 4, 4: 4}  # Tasks 3 and 5 have no single right option.


@pytest.fixture
def folder(tmp_path):
    return ours(tmp_path / "results", {"a": ["11010", "1n?0-"], "b": ["00000"]}, options=OPTIONS)


def test_the_statistics_hold_chance_apart_from_the_models(folder):
    stored = compare(folder).statistics
    assert (stored["chance"]["overall"], stored["chance"]["by_type"]) == (0.2, {"Type": 0.2})
    assert stored["chance"]["by_subtype"] == {"Type/Subtype 0": 0, "Type/Subtype 1": 0.375, "Type/Subtype 2": 0.125}
    assert [each["model"] for each in stored["standings"]] == ["a", "b"]
    assert [(pair["ahead"], pair["behind"]) for pair in stored["pairs"]] == [("a", "b")]
    found = stored["standings"][0]["against_chance"]
    assert (found["tasks"], found["accuracy"], found["chance"]) == pytest.approx((3, 2 / 3, 1 / 3))
    assert stored["standings"][0]["failure_split"] == {"form": 2, "wrong": 3, "unexplained": 0, "undecided": 1}


def test_chance_is_in_every_table_of_accuracy(folder):
    analysis = analysed(folder)
    tables = {table.name: table.text_rows() for table in comparison_document(analysis).tables}
    for rows in (tables["accuracy"], tables["types"], tables["pass_at_k"], terminal_leaderboard(analysis).text_rows()):
        assert rows[-1][0] == "chance"
        assert "20.00%" in rows[-1]
    assert tables["pass_at_k"][-1][2] == f"{(0.75 + 2 * 0.4375) / 5:.2%}"
    assert [row[3] for row in tables["subtypes"] if row[1] == "chance"] == ["0.00%", "37.50%", "12.50%"]
    assert [tables["chance"][0][index] for index in (1, 3, 6)] == ["not distinguishable", "66.67%", "33.33%"]
    assert tables["failure_split"][0][1:] == ["all", "6", "2 (33%)", "3 (50%)", "0", "1 (17%)"]
    shares = [float(row["accuracy"]) for row in sheet(analysis, "accuracy") if row["model"] == "chance"]
    assert shares == [0.2, 0.2, 0, 0.375, 0.125]
    assert [float(row["accuracy"]) for row in sheet(analysis, "chance")] == pytest.approx([2 / 3, 0])
    assert [(row["form"], row["wrong"]) for row in sheet(analysis, "failure_split")[:2]] == [("2", "3"), ("1", "1")]
    for text in (repr(compare(folder)), "\n".join(terminal_lines(analysis))):
        assert "a is not distinguishable from chance on the 3 task(s)" in text


def test_other_tasks_have_their_own_chance(folder, tmp_path):
    analysis = analysed(folder, ours(tmp_path / "few", {"c": ["10"]}, options={1: 2}))
    shares = {each.model: each.overall.mean for each in analysis.chances}
    assert shares == {"chance (tasks of results)": 0.2, "chance (tasks of few)": 0.25}
    assert analysis.stored()["chance"]["by_folder"]["few"]["overall"] == 0.25
    assert len(analysed(folder, ours(tmp_path / "same", {"c": ["10000"]}, options=OPTIONS)).chances) == 1


def test_a_model_may_be_named_chance(tmp_path):
    analysis = analysed(ours(tmp_path / "r", {"chance": ["10"]}, options={1: 2}))
    shares = {row["model"]: row["accuracy"] for row in sheet(analysis, "accuracy") if row["level"] == "all"}
    assert shares == {"chance": "0.5", "chance (tasks of r)": "0.25"}


def test_chance_beats_three_of_the_published_models(shared):
    stored = compare(shared / "published-results").statistics
    assert round(100 * stored["chance"]["overall"], 1) == 13.2
    assert (stored["chance"]["tasks"], len(stored["chance"]["by_subtype"])) == (155, 21)
    assert [each["against_chance"]["finding"] for each in stored["standings"]] == ["not distinguishable"] + [
        "below"
    ] * 3


def test_every_export_marks_a_model_whose_outputs_are_gone(tmp_path):
    first = ours(tmp_path / "cv", {"old": ["110"], "new": ["100"]}, options={1: 2}, gone=["old"])
    analysis = analysed(first, official(tmp_path / "vlm", {"old": ["000"]}), baseline="new")
    assert [name for name, text in text_exports(analysis).items() if "outputs gone" not in text] == []
    assert "old (cv): outputs gone." in "".join(terminal_lines(analysis))


def test_every_chart_shows_chance_and_markers(tmp_path):
    pytest.importorskip("matplotlib")
    from babygen_eval.report.charts import draw_charts

    ours(tmp_path, {"step-1": ["100"], "step-2": ["110"]}, options={1: 2}, gone=["step-1"])
    charts = {name: svg.decode() for name, svg in draw_charts(analysed(tmp_path))[0].items() if name.endswith(".svg")}
    assert charts.keys() == {f"{name}.svg" for name in ("accuracy", "types", "radar", "steps", "steps_by_type")}
    assert [name for name, svg in charts.items() if "<!-- chance -->" not in svg or "outputs gone" not in svg] == []
