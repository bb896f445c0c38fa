"""What a user's function may return, and what becomes of a reply that cannot be judged."""

import sys
from types import ModuleType

import numpy as np
import pytest
from PIL import Image

from babygen_eval.generate.media import encode_output
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.tasks.io.pictures import load_picture
from babygen_eval.tasks.io.videos import all_frames
from tests.app.generate.services import CLIP, FalVideo
from tests.video_forms import AVIF, write_form

PICTURE = np.random.default_rng(0).integers(0, 256, (20, 24, 3), np.uint8)
PICTURE[0, :2] = [[0], [255]]
DARK, LIGHT = (np.full((32, 48, 3), level, np.uint8) for level in (40, 220))


@pytest.fixture
def ask(bench, monkeypatch):
    """Run a function that returns `reply` on one task. Gives the exit status, the record, and the outputs."""
    module = ModuleType("replier")
    monkeypatch.setitem(sys.modules, "replier", module)

    def run(reply):
        module.answer = lambda image, prompt: reply
        status = bench.generate("--limit", 1, model="python:replier:answer").status
        return status, bench.records()[1], list(bench.round().glob("images/*"))

    return run


def levels(path):
    return [round(frame.mean(), -1) for frame in all_frames(path)]


@pytest.mark.parametrize(
    "reply",
    [
        PICTURE / 255,
        PICTURE.transpose(2, 0, 1),
        (PICTURE / 255).astype(np.float16).transpose(2, 0, 1)[None],
        [Image.fromarray(PICTURE)],
    ],
    ids=["floats", "chw", "batch-of-one", "list-of-one"],
)
def test_a_picture_in_any_form_that_reward_takes_is_saved_exactly(ask, reply):
    status, _, (output,) = ask(reply)
    assert (status, output.suffix) == (0, ".png")
    np.testing.assert_array_equal(load_picture(output), PICTURE)


def test_tensors_are_pictures_and_videos(ask):
    torch = pytest.importorskip("torch")
    _, _, (output,) = ask((torch.from_numpy(PICTURE).permute(2, 0, 1) / 255).bfloat16().requires_grad_())
    np.testing.assert_array_equal(load_picture(output), PICTURE)
    output.unlink()
    _, _, (output,) = ask(torch.from_numpy(np.stack([DARK] * 4 + [LIGHT] * 4)).permute(0, 3, 1, 2) / 255)
    assert (output.suffix, levels(output)) == (".mp4", [40] * 3 + [220] * 3)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (PICTURE.astype(np.float32), "values run from 0 to 255, outside the range (0, 1); return uint8, or floats"),
        (PICTURE / 127.5 - 1, "values run from -1 to 1"),
        ([PICTURE / 255, PICTURE / 127.5 - 1], "frame 1 of the reply: values run from -1 to 1"),
        (PICTURE * np.nan, "holds NaN"),
        (PICTURE.astype(np.int64), "the type is int64; give uint8 or floats"),
        (np.zeros((1, 2, 20, 24, 3), np.uint8), "shape (1, 2, 20, 24, 3) is not one picture"),
        ([PICTURE, DARK], "its frames differ in size"),
        ([], "it holds no frames"),
        ({"image": PICTURE}, "not dict"),
        ("absent.png", "absent.png: no such file"),
    ],
    ids=lambda _: "",
)
def test_what_reward_refuses_is_an_error_that_the_next_run_mends(ask, reply, message):
    status, record, outputs = ask(reply)
    assert (status, record.status, outputs) == (1, "error", []) and message in record.message
    assert ask(PICTURE)[1].status == "done"


@pytest.mark.parametrize("form", ["WEBP", "PNG", AVIF, "avi", "late-mkv"])
def test_a_video_is_kept_as_it_came_unless_it_is_cut_off(ask, tmp_path, form):
    data = write_form(form, tmp_path / "made", DARK, LIGHT).read_bytes()
    status, record, outputs = ask(data[: len(data) * 9 // 10])
    assert (status, record.status, outputs) == (1, "error", []) and record.message.startswith("the reply: ")
    status, _, (output,) = ask(data)
    assert (status, output.read_bytes()) == (0, data)
    assert ask(None)[1].status == "done"  # It is found under the name that it was given.


@pytest.mark.parametrize("form", ["folder", "PNG"])
def test_a_folder_of_frames_or_an_open_animation_becomes_a_clip(ask, tmp_path, form):
    path = write_form(form, tmp_path / "made", DARK, LIGHT)
    _, _, (output,) = ask(path if form == "folder" else Image.open(path))
    assert levels(output) == [40] * 12 + [220] * 12


def test_a_providers_cut_off_clip_is_asked_for_again(bench):
    service = bench.serve(FalVideo())
    service.output = CLIP[:-100]
    assert (bench.generate("--limit", 1).status, bench.outputs()) == (1, {})
    assert "the reply: damaged video" in bench.records()[1].message
    service.output = CLIP
    assert (bench.generate("--limit", 1).status, bench.outputs()) == (0, {"p1_task1.mp4": CLIP})


def test_nan_from_a_pipeline_ends_the_run():
    with pytest.raises(RequestError, match="--dtype") as raised:
        encode_output(PICTURE * np.nan, 16)
    assert raised.value.kind == "fatal"
