import pytest
from scipy.stats import binomtest

from babygen_eval.report.findings import judges_and_keys, pair_sentence
from babygen_eval.stats.agreement import Confusion
from babygen_eval.store.reviews import Review, record_review
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.keys.storage import BUNDLED
from tests.app.report.folders import analysed, official, ours

RUN = {"model": "fal:x", "prompt": "built-in", "promptHash": "p1", "settings": {"steps": 4}}


def test_a_models_figures(tmp_path):
    (model,) = analysed(ours(tmp_path, {"m": ["110?-", "10! 0"]})).models
    overall = model.overall
    assert (overall.mean, overall.upper_bound, overall.deviation) == pytest.approx((0.3, 0.6, 0.02**0.5))
    assert (overall.ambiguous, overall.error, overall.missing, overall.unscored) == (1, 1, 1, 1)
    assert model.pass_at == pytest.approx({1: 0.3, 2: 0.4})
    assert (model.solved_every_round, model.incomplete) == (0.2, True)
    reasons = {failure.reason: failure.rows for failure in model.failures}
    assert reasons == {"wrong_option": 3, "unclear": 1, "unreadable_output": 1, "missing_output": 1, "not_scored": 1}


def test_the_correction_can_take_significance_away(tmp_path):
    two = {"a": ["1" * 6 + "0" * 4], "b": ["0" * 10]}
    (alone,) = analysed(ours(tmp_path / "two", two)).pairs
    among = analysed(ours(tmp_path / "three", two | {"c": ["1" * 3 + "0" * 7]})).pairs
    assert (alone.p_holm, alone.significant) == (pytest.approx(binomtest(6, 6).pvalue), True)
    assert max(among, key=lambda pair: pair.difference).p_holm == pytest.approx(3 * alone.p)
    assert not any(pair.significant for pair in among)


@pytest.mark.parametrize(
    ("behind", "fragile", "words"),
    [
        ("0" * 12, None, "significant (Holm p = 0.008)."),
        ("?" + "0" * 11, None, "significant"),
        ("??!!" + "0" * 8, "significance", "would lose its significance if b's 4 ambiguous"),
        ("????!!  " + "0" * 4, "lead", "would vanish if b's 6 ambiguous"),
    ],
)
def test_a_lead_that_rests_on_undecided_rows_is_flagged(tmp_path, behind, fragile, words):
    (pair,) = analysed(ours(tmp_path, {"a": ["1" * 8 + "0" * 4], "b": [behind]})).pairs
    assert (pair.significant, pair.fragile) == (True, fragile)
    assert words in pair_sentence(pair)


def test_models_with_different_numbers_of_rounds(tmp_path):
    (pair,) = analysed(ours(tmp_path, {"one": ["1100"], "three": ["1110", "1?10", "1111"]})).pairs
    assert (pair.ahead, pair.difference, pair.undecided) == ("three", pytest.approx(0.25), 0)


def test_different_task_sets_are_tested_on_what_they_share(tmp_path):
    analysis = analysed(ours(tmp_path / "x", {"a": ["111100"]}), ours(tmp_path / "y", {"b": ["1100"]}, first_id=5))
    (pair,) = analysis.pairs
    assert (pair.ahead, pair.tasks, pair.difference, pair.tasks_left_out) == ("b", 2, 1, 6)
    assert [each.overall.tasks for each in analysis.models] == [6, 4]
    assert "on their 2 shared tasks" in pair_sentence(pair)
    assert any("hold different tasks" in note for note in analysis.notes)


def test_made_datasets_that_reuse_ids_are_not_joined(tmp_path):
    folders = [ours(tmp_path / name, {name: ["110"]}, key_source="dataset", key_hash=name) for name in "ab"]
    analysis = analysed(*folders)
    assert analysis.pairs == []
    assert "3 task id(s) stand for different puzzles" in analysis.notes[0]


def test_runs_join_by_task_whatever_a_subtype_is_called(tmp_path):
    first = ours(tmp_path / "x", {"a": ["110"]}, subtype="Reconstruction")
    second = official(tmp_path / "y", {"b": ["1001"]}, subtype=lambda task: "Find the same components")
    analysis = analysed(first, second)
    assert [[(group.subtype, group.tasks) for group in each.subtypes] for each in analysis.models] == [
        [("Reconstruction", 4)],
        [("Reconstruction", 3)],
    ]
    assert "Their judges differ" in pair_sentence(analysis.pairs[0])


def test_one_model_in_two_folders_shows_where_the_judges_disagree(tmp_path):
    first = ours(tmp_path / "cv", {"m": ["1110000?-"], "n": ["000000000"]})
    second = official(tmp_path / "vlm", {"m": ["11010001-"], "n": ["000000000"]})
    analysis = analysed(first, second)
    found = analysis.disagreements[0]
    assert (found.outputs, found.unverified, found.undecided, found.confusion) == (8, 8, 1, Confusion(2, 1, 1, 3))
    assert [dispute.task_id for dispute in found.disputes] == [3, 4, 8]
    assert {(pair.ahead, pair.behind) for pair in analysis.pairs} == {("m (cv)", "n (cv)"), ("m (vlm)", "n (vlm)")}


def test_outputs_that_changed_are_no_dispute(tmp_path):
    first = ours(tmp_path / "x/results", {"m": ["1111"]}, output_hash=str)
    second = ours(tmp_path / "y/results", {"m": ["0110"]}, output_hash=lambda task: "new" if task == 1 else str(task))
    (found,) = analysed(first, second).disagreements
    assert (found.first, found.outputs, found.unverified, found.changed) == ("x/results", 3, 0, 1)
    assert [dispute.task_id for dispute in found.disputes] == [4]


def test_one_name_with_other_outputs_is_two_models(tmp_path):
    analysis = analysed(*(ours(tmp_path / name, {"m": ["110"]}, output_hash=name) for name in "xy"))
    assert analysis.disagreements == []
    assert [(pair.ahead, pair.behind) for pair in analysis.pairs] == [("m (x)", "m (y)")]


def test_footnotes_name_what_differs_or_is_unknown(tmp_path):
    alike = analysed(ours(tmp_path / "x", {"a": ["1"], "b": ["0"]}, runs={"a": RUN, "b": RUN}))
    assert alike.footnotes == []
    runs = {"a": RUN, "b": RUN | {"promptHash": "p2"}}
    unlike = analysed(ours(tmp_path / "y", {"a": ["1"], "b": ["0"], "c": ["0"]}, runs=runs))
    assert {note.text: note.models for note in unlike.footnotes} == {
        "Prompt: built-in p1": ["a"],
        "Prompt: built-in p2": ["b"],
        "Prompt: unknown": ["c"],
        "Settings: image, steps=4": ["a", "b"],
        "Settings: unknown": ["c"],
    }


def test_checkpoints_stay_in_step_order(tmp_path):
    runs = {"late": RUN | {"step": 900}, "start": RUN | {"step": 0}}
    analysis = analysed(ours(tmp_path, {"late": ["1"], "start": ["0"]}, runs=runs))
    assert [each.model for each in analysis.models] == ["start", "late"]


def test_a_persons_verdict_counts_and_is_declared(tmp_path):
    ours(tmp_path, {"m": ["1?"]})
    record_review(tmp_path, Review(task_id=2, output_hash="m/round1/2", verdict="correct"))
    analysis = analysed(tmp_path)
    assert analysis.models[0].overall.mean == 1
    assert "Overrides by a person: 1 for m." in judges_and_keys(analysis)


def test_published_figures_stand_only_beside_the_280(tmp_path):
    ids = sorted(int(path.stem) for path in BUNDLED.glob("*.json"))
    analysis = analysed(ours(tmp_path / "all", {"m": ["0" * 280]}, ids=ids), published=True)
    assert ["VLM-judged" in each.model for each in analysis.models] == [False, True, True, True, True]
    assert analysis.pairs == []
    with pytest.raises(InputError, match="not a run of exactly"):
        analysed(ours(tmp_path / "some", {"m": ["0" * 279]}, ids=ids[1:]), published=True)


def test_the_published_figures_are_the_authors(shared):
    models = analysed(shared / "published-results", published=True).models
    for ours_, theirs in zip(models[:4], models[4:], strict=True):
        assert theirs.model.lower().startswith(ours_.model + " ")
        for one, other in zip(*([each.overall, *each.types, *each.subtypes] for each in (ours_, theirs)), strict=True):
            assert vars(other) == pytest.approx(vars(one) | {"interval": None}, abs=1e-6)
