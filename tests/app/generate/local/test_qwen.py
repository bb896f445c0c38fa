"""Qwen-Image-Edit and Plus."""

import inspect

import pytest

from babygen_eval.store.generation import read_run_info

torch = pytest.importorskip("torch")
pytest.importorskip("torchvision")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")


@pytest.fixture
def seen(tiny, monkeypatch):
    """The arguments of each call to the text encoder, its language model and the transformer."""
    qwen, calls = tiny.transformers.models.qwen2_5_vl, {"encoder": [], "language": [], "transformer": []}
    kinds = qwen.Qwen2_5_VLModel, qwen.Qwen2_5_VLTextModel, tiny.diffusers.QwenImageTransformer2DModel
    for kind, log in zip(kinds, calls.values(), strict=True):

        def forward(model, *arguments, _forward=kind.forward, _log=log, **named):
            _log.append(named | {"config": model.config})
            return _forward(model, *arguments, **named)

        forward.__signature__ = inspect.signature(kind.forward)
        monkeypatch.setattr(kind, "forward", forward)
    return calls


@pytest.mark.parametrize("name", ["qwen", "qwen_plus"])
def test_the_puzzle_has_rows_and_columns_and_the_size_of_its_answer(paint, saved, seen, tiny, name):
    assert paint(saved(name), "--size", "104x64")[name].shape == (64, 96, 3)

    encoder, positions = seen["encoder"][0], seen["language"][0]["position_ids"][-3:, 0]
    is_picture = encoder["input_ids"][0] == encoder["config"].image_token_id
    rows, columns = (encoder["image_grid_thw"][0, 1:] // 2).tolist()
    start = int(is_picture.nonzero()[0])
    grid = [[start, start + row, start + column] for row in range(rows) for column in range(columns)]
    assert 1 < rows < columns and positions[:, is_picture].T.tolist() == grid
    assert positions[:, start + len(grid)].tolist() == [start + columns] * 3

    # Two steps, each with and without the prompt. A cell is 16 pixels.
    assert [call["img_shapes"] for call in seen["transformer"]] == [[[(1, 4, 6), (1, 4, 6)]]] * 4
    module = inspect.getmodule(tiny.diffusers.QwenImageEditPlusPipeline)
    assert module.calculate_dimensions(1024**2, 1) == (1024, 1024)


def test_guidance_is_true_guidance_under_either_name(paint, saved, seen):
    off = paint(saved("qwen_plus"), "--guidance", 1)["qwen_plus"]
    assert len(seen["transformer"]) == 2
    assert "true_cfg_scale" not in read_run_info(paint.bench.out / "qwen_plus").settings
    assert paint.gap(off, paint(saved("qwen_plus"), "--option", "true_cfg_scale=1")["qwen_plus"]) == 0
    paint.bench.out = paint.bench.folder / "both"
    assert "give only one" in paint.refusal(saved("qwen_plus"), "--guidance", 1, "--option", "true_cfg_scale=4")


def test_running_out_of_memory_does_not_recommend_another_size(paint, saved, tiny, monkeypatch):
    def forward(*arguments, **named):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(tiny.diffusers.QwenImageTransformer2DModel, "forward", forward)
    result = paint.command(saved("qwen"))
    assert result.status == 2 and "out of memory; try --quantize" in result.err and "--size" not in result.err


def test_a_run_of_the_first_release_keeps_its_flat_positions_and_says_so(paint, saved, seen, as_released):
    paint(saved("qwen"), "--steps", 1, "--guidance", 1)
    as_released(paint.bench.out / "qwen", "corrections")
    seen["language"].clear()
    result = paint.command(saved("qwen"), "--steps", 1, "--guidance", 1, "--limit", 2)
    assert result.status == 0 and "its score is wrong" in result.err and "another --name" in result.err
    assert [call["position_ids"] for call in seen["language"]] == [None]
    assert seen["transformer"][-1]["img_shapes"] == [[(1, 2, 2), (1, 64, 64)]]
    assert "corrections" not in read_run_info(paint.bench.out / "qwen").settings
