import pytest

from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import open_results
from tests.app.report.folders import analysed, official, ours


def stored_model(folder):
    return Summary(open_results(folder)).stored()["models"]["m"]


def test_each_kind_of_row_is_counted_in_its_round_and_its_subtype(tmp_path):
    model = stored_model(ours(tmp_path, {"m": ["110?-", "10! 0"]}))
    assert model["round_accuracies"] == [0.4, 0.2]
    assert (model["mean_accuracy"], model["std_accuracy"], model["upper_bound"]) == pytest.approx((0.3, 0.02**0.5, 0.6))
    assert model["counts"] == {
        **{"correct": 3, "incorrect": 4, "ambiguous": 1, "error": 1},
        **{"missing_gen": 1, "not_in_results": 1, "overridden": 0, "vlm_decided": 0, "vlm_failed": 0},
    }
    assert model["incomplete_rounds"] == ["round2"]
    second = model["rounds"]["round2"]
    assert (second["overall"]["evaluated"], second["overall"]["api_errors"]) == (4, 1)
    assert second["reasons"] == {"wrong_option": 2, "match": 1, "unreadable_output": 1}
    lacking = second["breakdown"]["by_subtype"]["Type/Subtype 1"]  # Tasks 1 and 4; only round 1 names task 4.
    assert (lacking["total"], lacking["not_in_results"], lacking["accuracy"], lacking["upper_bound"]) == (2, 1, 0.5, 1)


def test_the_summary_and_the_statistics_give_the_very_same_figures(tmp_path):
    folder = ours(tmp_path, {"m": ["1101?0-", "1000!01", "01 0111"]})
    summary, (model,) = stored_model(folder), analysed(folder).models
    assert (summary["mean_accuracy"], summary["upper_bound"]) == (model.overall.mean, model.overall.upper_bound)
    assert {name: (each["mean"], each["std"]) for name, each in summary["subtype_accuracies"].items()} == {
        f"{each.type}/{each.subtype}": (each.mean, each.deviation) for each in model.subtypes
    }


def test_a_subtype_that_was_renamed_between_rounds_is_one_subtype(tmp_path):
    official(tmp_path, {"m": ["10", "11"]}, subtype=lambda task: "Old")
    second = tmp_path / "m/round2/eval.jsonl"
    second.write_text(second.read_text().replace("Old", "New"))
    model = stored_model(tmp_path)
    assert {name: each["mean"] for name, each in model["subtype_accuracies"].items()} == {"Type/New": 0.75}
    assert list(model["rounds"]["round1"]["breakdown"]["by_subtype"]) == ["Type/Old"]


def test_a_folder_without_a_readable_row_has_a_summary(tmp_path):
    model = stored_model(official(tmp_path, {"m": [""]}))
    assert (model["num_rounds"], model["mean_accuracy"], model["type_accuracies"]) == (1, 0, {})
