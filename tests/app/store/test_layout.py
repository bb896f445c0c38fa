import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from babygen_eval.report.caveats import caveats
from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks.errors import InputError


@pytest.mark.parametrize("inner", ["", "model", "model/round1", "model/round1/images"])
def test_any_level_of_the_layout_can_be_scored(run, inner):
    run.score(run.generated / inner)
    assert run.verdicts().count("correct") == 3


@pytest.mark.parametrize("start", ["flat", "."])
def test_a_flat_folder_is_one_round_of_a_model_named_after_it(run, start):
    shutil.copytree(run.output(0).parent, run.root / "loose" / "flat")
    run.score(run.root / "loose" / start)
    assert run.verdicts(model="flat").count("correct") == 3


def test_outputs_are_found_under_other_extensions_and_the_bare_stem(run):
    names = [f"{run.tasks[0].output_stem}.JPG", f"{run.tasks[1].output_stem.upper()}.jpeg"]
    for index, name in enumerate([*names, f"{run.tasks[2].image.stem}.webp"]):
        run.output(index).rename(run.output(index).with_name(name))
    run.score()
    assert run.verdicts().count("correct") == 3


def test_round10_sorts_after_round9(run):
    for name in ("round10", "round9"):
        run.put(0, run.right(0), round_name=name)
    assert list(run.score().summary.stored()["models"]["model"]["rounds"]) == ["round1", "round9", "round10"]


def test_strays_and_missing_outputs_are_named_and_clutter_is_not(run):
    images = run.output(0).parent
    run.output(1).rename(images / "holiday.png")
    for clutter in (f"._{run.output(0).name}", ".DS_Store", "Thumbs.db"):
        (images / clutter).write_bytes(b"x")
    shutil.copytree(run.generated / "model", run.generated / "__MACOSX" / "model")
    scored = run.score()
    assert caveats(scored.summary) == [
        "model/round1: no output for 1 task(s): 100002",
        "model/round1: 1 stray file(s) answer no task: images/holiday.png",
    ]


def test_two_files_for_one_task_are_both_named(run):
    shutil.copy(run.output(0), run.output(0, suffix=".jpg"))
    run.score()
    row = run.rows()[0]
    assert (row["verdict"], row["reason"]) == ("error", "duplicate_outputs")
    assert run.output(0).name in row["explanation"]
    assert run.output(0, suffix=".jpg").name in row["explanation"]


@pytest.mark.parametrize("inner", ["", "results", "model", "model/round1/images"])
def test_results_among_the_outputs_are_not_taken_for_outputs(run, inner):
    run.results = run.generated / inner
    for _ in range(2):
        scored = run.score()
    assert (scored.reused, scored.notes, list(scored.summary.stored()["models"])) == (4, [], ["model"])
    assert not any("stray" in note for note in caveats(scored.summary))


def test_a_model_may_be_named_like_the_folder_of_outputs(run):
    (run.generated / "model").rename(run.generated / "generated")
    run.results = run.root  # As `babygen run` lays them out.
    run.score()
    assert run.score().reused == 4


def test_a_model_named_like_a_results_file_is_refused_before_anything_is_written(run):
    (run.generated / "model").rename(run.generated / "summary.json")
    with pytest.raises(InputError, match="rename the model's folder"):
        run.score()
    assert not run.results.exists()


def test_a_mistyped_model_is_named(run):
    with pytest.raises(InputError, match="--only-model modle"):
        run.score(models=["model", "modle"])


def test_a_large_a_misnamed_and_a_transparent_output_give_the_clean_result(run):
    Image.fromarray(run.right(0)).resize((4096, 4096)).save(run.output(0), "JPEG")
    run.output(1).rename(run.output(1, suffix=".mp4"))
    hidden_red = np.array(Image.fromarray(run.right(2)).convert("RGBA"))
    hidden_red[(hidden_red == 255).all(axis=2)] = 255, 0, 0, 0
    Image.fromarray(hidden_red).save(run.output(2))
    run.score()
    assert run.verdicts() == ["correct"] * 3 + ["incorrect"]


def found(generated, run):
    return [(each.model, each.name, len(each.outputs)) for each in find_rounds(generated, run.tasks)]


@pytest.mark.parametrize("inner", ["", "model"])
@pytest.mark.parametrize("names", [("seed0", "seed1"), ("round1", "run2"), ("run_1", "Run 2")])
def test_seed_and_run_folders_are_rounds(run, names, inner):
    (run.generated / "model/round1").rename(run.generated / "model" / names[0])
    run.put(0, run.right(0), round_name=names[1])
    assert run.score(run.generated / inner).summary.stored()["models"]["model"]["round_accuracies"] in (
        [0.75, 0.25],
        [0.25, 0.75],
    )
    assert found(run.generated / "model" / names[1] / "images", run) == [("model", names[1], 1)]


def test_a_model_may_be_named_like_a_run(run):
    shutil.copytree(run.output(0).parent, run.root / "flat/run1")
    assert found(run.root / "flat/run1", run) == [("run1", "round1", 4)]
    shutil.copytree(run.output(0).parent, run.root / "flat/baseline")
    assert found(run.root / "flat", run)[1:] == [("baseline", "round1", 4), ("run1", "round1", 4)]
    (run.generated / "model").rename(run.generated / "run1")
    assert found(run.generated, run)[1:] == found(run.generated / "run1", run) == [("run1", "round1", 4)]


@pytest.mark.parametrize("inner", ["", "model"])
def test_folders_that_are_not_scored_are_named(run, inner):
    run.put(0, run.right(0), round_name="round3_retry")
    shutil.copytree(run.output(0).parent, run.output(0).parent / "old")
    shutil.copytree(run.output(0).parent, run.generated / "model/round1/drafts")
    (run.generated / "model/logs").mkdir()
    assert caveats(run.score(run.generated / inner).summary) == [
        "model: not scored, as a round is named like round1, seed0 or run1: round3_retry",
        "model/round1: 1 stray file(s) answer no task: images/old",
    ]


def test_a_model_that_lies_too_deep_is_named(run):
    shutil.copytree(run.generated / "model", run.generated / "experiment/other")
    assert run.score().notes == [f"{run.generated / 'experiment'} holds no output of this dataset and was not scored."]


def test_comfyui_numbers_are_understood_and_two_of_them_are_a_fault(run):
    def numbered(index, number):
        return run.output(index).with_stem(f"{run.tasks[index].output_stem}_{number:05}_")

    run.output(0).rename(numbered(0, 1))
    shutil.copy(run.output(1), numbered(1, 1))
    run.output(1).rename(numbered(1, 2))
    shutil.copy(run.tasks[2].image, numbered(2, 1))
    scored = run.score()
    assert [row["reason"] for row in run.rows()] == ["match", "duplicate_outputs", "match", "no_mark"]
    assert numbered(2, 1).name in caveats(scored.summary)[0]


@pytest.mark.parametrize("locked", ["lost+found", "model/round2/images"])
def test_an_unreadable_folder_is_named_and_passed_over(run, monkeypatch, locked):
    (run.generated / locked).mkdir(parents=True)
    list_folder = Path.iterdir

    def refuse(folder):  # No permission binds root, who runs CI.
        if folder == run.generated / locked:
            raise PermissionError(13, "Permission denied")
        return list_folder(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    scored = run.score()
    assert scored.summary.stored()["models"]["model"]["round_accuracies"] == [0.75]
    assert scored.notes == [f"{run.generated / locked.removesuffix('/images')} cannot be read, and was passed over."]
