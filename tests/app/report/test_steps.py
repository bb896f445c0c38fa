"""Checkpoints' steps, their curves, and tests against a baseline."""

import json

import pytest
from scipy.stats import binomtest

from babygen_eval import InputError, compare
from babygen_eval.pipeline.report import write_report
from babygen_eval.report.exports import text_exports
from tests.app.report.folders import analysed, official, ours, sheet
from tests.command import babygen

RUN = {"model": "diffusers:base", "prompt": "built-in", "promptHash": "p1"}
TRAINING = {"base": ["111111" + "0" * 8], "step-100": ["0" * 14], "step-900": ["1" * 14]}


def named(folder, *names, **options):
    return ours(folder, {name: ["10"] for name in names}, **options)


def sweeps(*folders):
    return {sweep.name: sweep.models for sweep in analysed(*folders).sweeps}


def test_a_step_is_read_from_a_name_only_where_it_is_one(tmp_path):
    steps = {
        **{"step-500": 500, "checkpoint-1000": 1000, "sft_global_step_0020": 20, "Ckpt7-ema": 7, "step-1.5k": 1500},
        **{"epoch-3": 3, "step=800-epoch=2": 800, "iter_0": 0},
        **dict.fromkeys(["Step1X-Edit", "jupiter-2", "flux-steps-28", "gpt-image-1.5", "step-3.5-flash", "500"]),
    }
    analysis = analysed(named(tmp_path, *steps))
    assert {each["model"]: each["step"] for each in analysis.stored()["standings"]} == steps
    column = {row["model"]: row["step"] for row in sheet(analysis, "accuracy")}
    assert column == {name: "" if step is None else str(step) for name, step in steps.items()} | {"chance": ""}
    assert "read from the name" in analysis.notes[0]


def test_the_recorded_step_holds_over_the_name(tmp_path):
    analysis = analysed(named(tmp_path, "step-5", runs={"step-5": RUN | {"step": 7}}))
    assert (analysis.steps, analysis.notes) == ({"step-5": 7}, [])


def test_two_sweeps_in_one_folder_stay_apart_and_in_step_order(tmp_path):
    names = ["api", "a-step-900", "a-step-1000", "b-epoch=1-step=5-loss=0.4", "b-epoch=2-step=950-loss=0.25"]
    assert sweeps(named(tmp_path, *reversed(names))) == {"a-step-*": names[1:3], "b-epoch=*-step=*-loss=*": names[3:]}
    assert [each.model for each in analysed(tmp_path).models] == names


def test_each_folder_is_a_sweep_unless_each_is_one_step(tmp_path):
    a, b = (
        named(tmp_path / name, "step-1", last, output_hash=name) for name, last in (("a", "step-2"), ("b", "step-3"))
    )
    assert sweeps(a, b) == {"step-* (a)": ["step-1 (a)", "step-2"], "step-* (b)": ["step-1 (b)", "step-3"]}
    each = [named(tmp_path / f"step-{step}", "samples", output_hash=str(step)) for step in (20, 3)]
    assert sweeps(*each) == {"samples (step-*)": ["samples (step-3)", "samples (step-20)"]}
    assert sweeps(named(tmp_path / "x", "step-1"), named(tmp_path / "other-tasks", "step-2", first_id=2)) == {}


def test_the_base_begins_each_sweep_of_its_adapters(tmp_path):
    steps = {"base": 0, "r8_000100": 100, "r8_000200": 200, "r64_000100": 100}
    runs = {name: RUN | {"step": step} for name, step in steps.items()}
    found = sweeps(named(tmp_path, *steps, "step-1", "step-2", runs=runs))
    assert found == {
        "r8_*": ["base", "r8_000100", "r8_000200"],
        "r64_*": ["base", "r64_000100"],
        "step-*": ["step-1", "step-2"],
    }


def test_the_curves_hold_the_figures(tmp_path):
    pytest.importorskip("matplotlib")
    from babygen_eval.report.curves import overall_curve, type_curves

    models = {"base": ["1000"], "step-1000": ["1110"], "step-200": ["0011"]}
    ours(tmp_path, models, options={1: 2}, type=lambda task: "A" if task < 3 else "B")
    analysis = analysed(tmp_path, baseline="base")
    panels = [*overall_curve(analysis).axes, *type_curves(analysis).axes]
    assert [[list(line.get_ydata()) for line in axes.lines] for axes in panels] == [
        [[0.5, 0.75], [0.25, 0.25], [0.125, 0.125]],  # The sweep, the baseline and chance.
        [[0, 1], [0.5, 0.5], [0.25, 0.25]],
        [[1, 0.5], [0, 0], [0, 0]],
    ]
    assert list(panels[0].lines[0].get_xdata()) == [200, 1000]
    band = {y for x, y in panels[0].collections[0].get_paths()[0].vertices if x == 1000}
    assert sorted(band) == pytest.approx(tuple(binomtest(3, 4).proportion_ci(method="wilson")))


def test_a_baseline_gives_signed_differences_corrected_for_its_tests_only(tmp_path):
    done = babygen("report", ours(tmp_path, TRAINING), "--baseline", "base", "--no-charts", "--json")
    stored = json.loads(done.stdout)
    worse, better = stored["against_baseline"]
    assert (stored["baseline"], len(stored["pairs"]), worse["step"], better["step"]) == ("base", 2, 100, 900)
    assert (worse["difference"], better["difference"]) == pytest.approx((-6 / 14, 8 / 14))
    assert worse["interval"][0] < worse["difference"] < worse["interval"][1] < 0
    assert (worse["p_holm"], better["p_holm"]) == pytest.approx((binomtest(6, 6).pvalue, 2 * binomtest(8, 8).pvalue))
    assert compare(tmp_path, baseline="base").statistics == stored
    analysis = analysed(tmp_path, baseline="base")
    assert [float(row["difference"]) for row in sheet(analysis, "baseline")] == pytest.approx([-6 / 14, 8 / 14])
    assert all(figure in text_exports(analysis)["baseline.tex"] for figure in ("& $-$42.86 &", "& +57.14 &"))


def test_a_baseline_must_name_one_model_and_is_not_tested_against_itself(tmp_path):
    cv, vlm = ours(tmp_path / "cv", TRAINING), official(tmp_path / "vlm", {"base": ["0" * 14]})
    with pytest.raises(InputError, match="--baseline chance: no such model; the results have base, step-100, step-900"):
        write_report([cv], baseline="chance")
    assert not (cv / "summary.json").exists()
    with pytest.raises(InputError, match=r"name base \(cv\) or base \(vlm\)"):
        analysed(cv, vlm, baseline="base")
    assert [each.model for each in analysed(cv, vlm, baseline="base (cv)").changes] == ["step-100", "step-900"]
    assert "There is no other model to test against base." in analysed(vlm, baseline="base").notes


def test_curves_and_baseline_files_do_not_outlive_their_results(tmp_path):
    export = tmp_path / "out/export"
    write_report([ours(tmp_path / "sweep", TRAINING, options={1: 2})], out=export.parent, baseline="base", charts=False)
    for name in ("steps.pdf", "steps_by_type.png"):
        (export / name).write_text("old")
    before = {path.name for path in export.iterdir()}
    write_report([named(tmp_path / "plain", "a", "b")], out=export.parent, charts=False)
    gone = {"steps.pdf", "steps_by_type.png", "baseline.csv", "baseline.tex", "chance.csv", "chance.tex"}
    assert before - {path.name for path in export.iterdir()} == gone
