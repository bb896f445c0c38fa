"""Local checkpoints, through tiny real pipelines."""

import io
import json
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from babygen_eval.store.generation import read_run_info

pytest.importorskip("diffusers")
tiny = pytest.importorskip("tests.app.generate.tiny")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")

KLEIN = ["--option", "text_encoder_out_layers=[1]"]  # The tiny text encoder has one layer.


def generate(bench, model, *more, **how):
    return bench.generate("--steps", 2, "--device", "cpu", *more, model=model, **{"small": False, **how})


def pixels(bench, *where):
    return np.array([np.asarray(Image.open(io.BytesIO(data))) for data in bench.outputs(*where).values()], int)


@pytest.mark.parametrize(("name", "more"), [("pix2pix", []), ("kontext", []), ("klein", KLEIN)])
def test_the_seed_decides_each_picture(bench, saved, name, more):
    for run, extra in {"a": ["--rounds", 2], "again": ["--task", 2], "other": ["--seed", 1]}.items():
        result = generate(bench, saved(name), "--size", "80x64", *more, *extra, name=run)
        assert result.status == 0, result.err
    assert pixels(bench, "a").shape == (3, 64, 80, 3)
    assert bench.outputs("again").items() <= bench.outputs("a").items()
    assert len({data for where in (["a"], ["a", 2], ["other"]) for data in bench.outputs(*where).values()}) == 9


def test_the_recorded_seed_and_prompt_reproduce_the_output(bench, saved):
    import torch

    assert generate(bench, saved("pix2pix"), "--task", 3, "--guidance", 3).status == 0
    record = bench.records()[3]
    puzzle = Image.open(bench.data / "images/p3.png").resize(record.padding.canvas, Image.Resampling.LANCZOS)
    noise = torch.Generator().manual_seed(record.seed)
    direct = tiny.pix2pix()(record.prompt, puzzle, num_inference_steps=2, guidance_scale=3, generator=noise).images[0]
    assert np.array_equal(pixels(bench)[0], direct)


@pytest.mark.parametrize("name", ["pix2pix", "kontext"])
def test_a_batch_gives_the_same_pictures_as_one_at_a_time(bench, saved, name):
    bench.write_tasks(5)
    sizes = ["--size", "48x32", "--size", "32x48", "--option", "negative_prompt=blurred"]
    assert generate(bench, saved(name), *sizes, name="single").status == 0
    assert generate(bench, saved(name), *sizes, "--batch-size", 4, name="batched").status == 0
    assert len(bench.outputs("batched")) == 5
    for one, other in zip(bench.outputs("single").values(), bench.outputs("batched").values(), strict=True):
        assert cv2.absdiff(*(np.asarray(Image.open(io.BytesIO(data))) for data in (one, other))).max() <= 1


def test_a_video_checkpoint_gets_a_padded_puzzle_and_a_still_camera(bench, saved):
    result = generate(
        bench, saved("wan"), "--size", "48x32", "--size", "32x48", "--option", "num_frames=5", "--limit", 2
    )
    assert result.status == 0, result.err
    assert read_run_info(bench.out / "run").media == "video"
    for number, size in ((1, (48, 32)), (2, (32, 48))):
        clip = cv2.VideoCapture(str(bench.round() / f"images/p{number}_task{number}.mp4"))
        facts = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FRAME_COUNT)
        assert tuple(map(clip.get, facts)) == (*size, 5)
        assert "still camera" in bench.records()[number].prompt


def test_adapters_are_swept_over_one_loaded_base_in_step_order(bench, saved, loaded):
    model, adapters = saved("pix2pix"), bench.folder / "adapters"
    tiny.save_pix2pix_adapter(adapters / "ink-1000.safetensors", seed=1)
    tiny.save_pix2pix_adapter(adapters / "checkpoint-500/pytorch_lora_weights.safetensors", seed=2)

    result = generate(bench, model, "--lora", adapters, "--limit", 1, "--json", name=None)
    names = [run["name"] for run in json.loads(result.out)["runs"]]
    assert (names, loaded.count("CLIPTextModel")) == (["pix2pix", "checkpoint-500", "ink-1000"], 1)
    assert [read_run_info(bench.out / name).step for name in names] == [0, 500, 1000]
    assert len({bench.outputs(name)["p1_task1.png"] for name in names}) == 3

    # No adapter leaves a trace on the next, and the scale reaches the weights.
    assert generate(bench, model, "--limit", 1, name="plain").status == 0
    assert generate(bench, model, "--limit", 1, "--lora", adapters / "ink-*", name="alone").status == 0
    assert generate(bench, model, "--limit", 1, "--lora", adapters / "ink-*", "--lora-scale", 0, name="off").status == 0
    assert bench.outputs("plain") == bench.outputs("pix2pix") == bench.outputs("off-ink-1000")
    assert bench.outputs("alone-ink-1000") == bench.outputs("ink-1000")

    tiny.save_pix2pix_adapter(adapters / "ink-1000.safetensors", seed=3)
    result = generate(bench, model, "--lora", adapters, name=None)
    assert result.status == 2 and "ink-1000 was made with other settings (lora was" in result.err


@pytest.mark.parametrize("prefix", ["transformer", "unet.elsewhere", None])
def test_an_adapter_that_matches_no_weights_is_found_before_anything_runs(bench, saved, prefix):
    tiny.save_pix2pix_adapter(bench.folder / "adapters/good-1.safetensors", seed=1)
    bad = bench.folder / "adapters/bad-2.safetensors"
    tiny.save_pix2pix_adapter(bad, seed=1, prefix=prefix) if prefix else bad.write_text("half a download")
    result = generate(bench, saved("pix2pix"), "--lora", bad.parent)
    assert result.status == 2 and f"--lora {bad}:" in result.err
    assert not bench.out.exists()


def test_full_checkpoints_compare_in_step_order_and_are_known_by_their_weights(bench):
    training = bench.folder / "training"
    for step in (1000, 200):
        tiny.pix2pix(step).save_pretrained(training / f"step-{step}")
    result = generate(bench, f"diffusers:{training}", "--limit", 1, "--json", name=None)
    assert [run["name"] for run in json.loads(result.out)["runs"]] == ["step-200", "step-1000"]
    assert bench.outputs("step-200") != bench.outputs("step-1000")

    moved = shutil.move(training, bench.folder / "moved")
    assert generate(bench, f"diffusers:{moved}/step-*", "--limit", 2, name=None).status == 0
    tiny.pix2pix(7).save_pretrained(moved / "step-200")
    assert "was made with another model" in generate(bench, f"diffusers:{moved}/step-200", name=None).err


@pytest.mark.parametrize(
    ("name", "more", "words"),
    [
        ("pix2pix", ["--option", "true_cfg_scale=2"], "--option true_cfg_scale: StableDiffusionInstructPix2Pix"),
        ("klein", ["--option", "negative_prompt=blurred"], "has no such option"),
        ("klein", ["--batch-size", 2], "one puzzle at a time"),
        ("pix2pix", ["--device", "cuda:99"], "no such device"),
        ("pix2pix", ["--offload", "model"], "no GPU in use"),
        ("pix2pix", ["--device-map", "evenly"], "--device-map evenly: give balanced"),
        ("pix2pix", ["--device-map", "balanced", "--offload", "model"], "leave out --offload"),
        ("wan_t2v", [], "WanPipeline does not take a picture"),
        ("pix2pix", ["--concurrency", 2], "use --batch-size"),
        # The first task has seven words. Klein's limit also counts the three of the chat's framing.
        ("wan", ["--option", "max_sequence_length=6"], "task 1: the text encoder"),
        ("kontext", ["--option", "max_sequence_length=6"], "task 1: the text encoder"),
        ("klein", ["--option", "max_sequence_length=9"], "task 1: the text encoder"),
    ],
)
def test_what_a_pipeline_cannot_do_is_refused_before_anything_is_written(bench, saved, name, more, words):
    result = generate(bench, saved(name), *more)
    assert result.status == 2 and words in result.err
    assert not bench.out.exists()


def test_the_encoder_may_cut_the_wrapper_but_not_the_task(bench, saved):
    bench.write_tasks(1, prompt="circle " * 77)
    result = generate(bench, saved("pix2pix"))
    assert result.status == 0 and "drops the end of 1 prompts" in result.err
    assert generate(bench, saved("kontext"), "--size", 32, name="long encoder").err == ""
    bench.write_tasks(1, prompt="circle " * 80)
    assert "would cut off the last 3 tokens" in generate(bench, saved("pix2pix"), name="longer").err


@pytest.mark.parametrize(("name", "more"), [("pix2pix", []), ("wan", ["--size", 32, "--option", "num_frames=5"])])
def test_the_dtype_reaches_the_weights(bench, saved, name, more):
    for dtype in ("float32", "bfloat16"):
        assert generate(bench, saved(name), *more, "--dtype", dtype, "--limit", 1, name=dtype).status == 0
    assert bench.outputs("float32") != bench.outputs("bfloat16")
