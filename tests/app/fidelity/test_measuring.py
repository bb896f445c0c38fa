import json

import cv2
import numpy as np
import pytest

from babygen_eval import InputError, score_outputs
from babygen_eval.fidelity import measuring
from babygen_eval.fidelity.settings import choose_lpips
from babygen_eval.generate.media import encode_output
from babygen_eval.tasks.keys.geometry import bounds
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.procedural import write_dataset
from babygen_eval.tasks.simulator import Pen, draw_mistake, reference_answer
from tests.command import babygen
from tests.small_run import SmallRun


@pytest.fixture
def run(tmp_path):
    return SmallRun.write(tmp_path)


@pytest.fixture
def settings(backbone):
    return choose_lpips(True, file=backbone())


def crop(picture, shape):
    left, top, right, bottom = map(round, bounds(shape))
    return picture[top:bottom, left:right]


def test_adding_lpips_judges_nothing_and_changes_no_verdict(run, backbone):
    run.score(report=True)
    before = run.rows()
    done = babygen(*run.arguments, "--lpips", "--lpips-weights", backbone())
    assert "Judged 0 outputs" in done.stdout and "on 4 of 4 output(s)" in done.stderr
    after = run.rows()
    distances = [row.pop("fidelity")["repaint"] for row in after]
    assert after == before
    fidelity = json.loads((run.results / "summary.json").read_text())["fidelity"]
    assert fidelity["models"]["model"]["repaint"] == pytest.approx(np.mean(distances))
    page = (run.results / "report.html").read_text()
    assert page.count("LPIPS (alex) ") == 4 and "LPIPS repaint" in page
    assert "only if they equal torchvision's" in (run.results / "summary.txt").read_text()


def test_only_new_outputs_are_measured(run, settings, monkeypatch):
    run.score(lpips=settings)
    before = run.rows()
    with monkeypatch.context() as patch:
        patch.delattr(measuring, "Lpips")
        run.score(lpips=settings)
    run.put(0, run.wrong(0))
    assert run.score().summary.fidelity["models"]["model"]["measured"] == 3
    assert run.rows()[1:] == before[1:]
    assert run.score(lpips=settings).summary.fidelity["models"]["model"]["measured"] == 4


def test_distances_of_other_weights_are_never_averaged_together(run, settings, backbone):
    run.score(lpips=settings)
    run.put(0, run.right(0), model="other")
    other = choose_lpips(True, file=backbone(seed=1))
    fidelity = run.score(lpips=other, models=["other"]).summary.fidelity
    assert (fidelity["weights"], fidelity["measured_otherwise"]) == (settings.weights, 1)
    assert fidelity["models"]["other"]["repaint"] is None
    fidelity = run.score(lpips=other).summary.fidelity
    assert (fidelity["weights"], fidelity["measured_otherwise"]) == (other.weights, 0)


def test_repainting_counts_but_marks_and_framing_do_not(run, backbone):
    erased = run.right(0).copy()
    wrong = next(each for each in load_key(run.tasks[0].key_file).all_options() if each.role == "wrong")
    crop(erased, wrong.figure)[:] = 255
    # A plain ring: the simulator's own mistakes may come with a caption, which is no mark and so counts.
    misled = load_key(run.tasks[0].key_file).model_copy(
        update={"grid": None, "options": (wrong.model_copy(update={"role": "right"}),)}
    )
    outputs = {
        "wrong": reference_answer(run.puzzle(0), misled),
        "moved": cv2.copyMakeBorder(run.right(0), 40, 0, 90, 0, cv2.BORDER_REPLICATE),
        "erased": erased,
        "blurred": cv2.GaussianBlur(run.right(0), (0, 0), 5),
        "replaced": run.puzzle(1),
    }
    for name, picture in outputs.items():
        run.put(0, picture, model=name)
    run.output(0, model="video").parent.mkdir(parents=True)
    run.output(0, model="video", suffix=".mp4").write_bytes(encode_output([run.puzzle(0), *[run.right(0)] * 8], 8))
    options = {"limit": 1, "report": False, "lpips": True, "lpips_weights": backbone()}
    results = score_outputs(run.generated, run.data, out=run.results, **options)
    repaint = {row.model: row.lpips_repaint for row in results.rows()}
    faithful = max(repaint[name] for name in ("model", "wrong", "moved", "video"))
    assert 3 * faithful < min(repaint["erased"], repaint["blurred"]), repaint
    assert repaint["replaced"] is None
    ssim = {name: model["ssim"] for name, model in results.summary["fidelity"]["models"].items()}
    assert min(ssim[name] for name in ("model", "wrong", "moved", "video")) > max(ssim["erased"], ssim["blurred"]), ssim
    assert ssim["model"] > 0.99 and f"and SSIM {ssim['model']:.3f} outside the marks" in repr(results)
    assert "replaced: LPIPS n/a outside the marks, on 0 of 1 output(s)." in repr(results)


def test_the_right_piece_is_nearer_than_a_wrong_one(tmp_path, settings):
    run = SmallRun(
        tmp_path, write_dataset(tmp_path / "data", 2, families=["missing_piece", "pattern_completion"]).tasks
    )
    painted, chosen = (load_key(task.key_file) for task in run.tasks)
    run.put(0, run.right(0), model="right")
    run.put(0, draw_mistake(run.puzzle(0), painted, "wrong_colour", np.random.default_rng(0), Pen()), model="wrong")
    for role in ("right", "wrong"):
        page, option = run.puzzle(1).copy(), next(each for each in chosen.all_options() if each.role == role)
        hole = crop(page, chosen.hole)
        hole[:] = cv2.resize(crop(page, option.figure), hole.shape[1::-1])
        run.put(1, page, model=role)
    run.put(0, run.puzzle(0), model="unpainted")
    run.put(1, run.right(1), model="unpainted")
    run.score(lpips=settings)
    right, wrong, unpainted = (
        [row["fidelity"].get("piece") for row in run.rows(model)] for model in ("right", "wrong", "unpainted")
    )
    assert all(near < far for near, far in zip(right, wrong, strict=True)), (right, wrong)
    assert unpainted == [None, None]


def test_bad_weights_cost_no_verdict(run, backbone):
    (file := run.root / "page.pth").write_text("<html>")
    with pytest.raises(InputError, match="not a state dict"):
        run.score(lpips=choose_lpips(True, file=file))
    assert run.verdicts() == ["correct"] * 3 + ["incorrect"]
    assert json.loads((run.results / "summary.json").read_text())["fidelity"] is None
