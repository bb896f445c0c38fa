"""Each model's own settings and packages, the order of a sweep, and runs that were begun without them."""

import json
import sys
from pathlib import Path

import cv2
import pytest

import babygen_eval as bg
from babygen_eval.generate.runs import list_runs
from babygen_eval.generate.settings import ModelChoices
from babygen_eval.generate.weight_names import expert_of, sweep_steps
from babygen_eval.store.generation import read_run_info

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")

EXPERTS = {"transformer_2": ["diffusers", "WanTransformer3DModel"]}


def index_alone(folder, kind, **more):
    """Enough of a checkpoint for whatever comes before its weights."""
    folder.mkdir()
    (folder / "model_index.json").write_text(json.dumps({"_class_name": kind, **more}))
    return f"diffusers:{folder}"


@pytest.mark.parametrize(
    ("kind", "more", "steps", "guidance"),
    [
        ("StableDiffusionInstructPix2PixPipeline", {}, 100, 7.5),
        ("FluxKontextPipeline", {}, 28, 2.5),
        ("Flux2KleinPipeline", {"is_distilled": False}, 50, None),
        ("Flux2KleinPipeline", {"is_distilled": True}, 4, None),
        ("QwenImageEditPipeline", {}, 50, 4),
        ("QwenImageEditPlusPipeline", {}, 40, 4),
        ("WanImageToVideoPipeline", {"transformer_2": [None, None]}, 40, 5),
        ("WanImageToVideoPipeline", EXPERTS, 40, 3.5),
        ("WanPipeline", {"expand_timesteps": True}, 50, 5),
    ],
)
def test_a_model_has_its_own_defaults_whatever_its_folders_name(tmp_path, kind, more, steps, guidance):
    settings = list_runs(ModelChoices([index_alone(tmp_path / "final", kind, **more)]))[0].describe().settings
    assert settings["num_inference_steps"] == steps
    assert settings.get("guidance_scale", settings.get("true_cfg_scale")) == guidance


def test_flags_lie_over_options_over_presets_over_the_models_defaults(tmp_path):
    model = index_alone(tmp_path / "kontext", "FluxKontextPipeline")
    (tmp_path / "own.toml").write_text(
        f"version = 1\n[presets.mine]\nmodel = '{model}'\noptions = {{ num_inference_steps = 9 }}\n"
        "[[pipelines]]\nindex = { _class_name = 'FluxKontextPipeline' }\noptions = { guidance_scale = 3 }"
    )

    def chosen(name, **choices):
        return list_runs(ModelChoices([name], presets=tmp_path / "own.toml", **choices))[0].spec.options

    assert chosen(model) == {"num_inference_steps": 28, "guidance_scale": 3}
    assert chosen("mine") == {"num_inference_steps": 9, "guidance_scale": 3}
    assert chosen("mine", options={"num_inference_steps": 8, "guidance_scale": None}) == {"num_inference_steps": 8}
    assert chosen("mine", options={"num_inference_steps": 8}, steps=7)["num_inference_steps"] == 7


def test_a_distilled_model_takes_its_four_steps(paint, saved, tiny, monkeypatch):
    kind, steps = tiny.diffusers.FlowMatchEulerDiscreteScheduler, []
    monkeypatch.setattr(kind, "step", lambda *given, _step=kind.step, **more: steps.append(1) or _step(*given, **more))
    result = paint.command(saved("klein_distilled"), "--option", "text_encoder_out_layers=[1]", steps=(), size=64)
    assert (result.status, len(steps)) == (0, 4), result.err


def test_wan_ti2v_animates_the_puzzle_at_24_frames_a_second(paint, saved):
    spec = list_runs(ModelChoices([saved("wan_ti2v")]))[0].spec
    assert (spec.media, spec.sizes, spec.options["num_frames"]) == ("video", ((1280, 704), (704, 1280)), 121)
    for name, rate in (("wan_ti2v", 24), ("wan", 16)):
        assert paint(saved(name))[name].shape == (5, 32, 32, 3)
        clip = cv2.VideoCapture(str(paint.bench.round(name) / "images/p1_task1.mp4"))
        assert clip.get(cv2.CAP_PROP_FPS) == rate


def test_a_run_begun_with_the_pipelines_guidance_keeps_it_and_says_so(paint, saved, as_released):
    model = saved("kontext")
    paint(model, "--guidance", 3.5)
    as_released(folder := paint.bench.out / "kontext", "guidance_scale")
    record = (folder / "run.json").read_text()
    result = paint.command(model, "--limit", 2)
    assert result.status == 0 and "begun without guidance_scale=2.5" in result.err and "--name" in result.err
    assert (folder / "run.json").read_text() == record and len(paint.bench.outputs("kontext")) == 2
    assert "was made with other settings" in paint.command(model, "--guidance", 2.5).err


@pytest.mark.parametrize(
    ("model", "more", "package", "extra"),
    [
        ("Qwen/Qwen-Image-Edit-2511", [], "torchvision", "diffusers"),
        ("Wan-AI/Wan2.2-TI2V-5B-Diffusers", [], "ftfy", "diffusers"),
        ("black-forest-labs/FLUX.1-Kontext-dev", [], "peft", "diffusers"),
        ("black-forest-labs/FLUX.1-Kontext-dev", ["--quantize", "int8"], "torchao", "quantize"),
        ("black-forest-labs/FLUX.1-Kontext-dev", ["--quantize", "nf4"], "bitsandbytes", "quantize"),
        ("./QwenImageEditPipeline", [], "torchvision", "diffusers"),
        ("./FluxKontextPipeline", ["--transformer", "step-*"], "gguf", "diffusers"),
    ],
)
def test_a_missing_package_is_named_before_anything_is_fetched(bench, tiny, monkeypatch, model, more, package, extra):
    monkeypatch.chdir(bench.folder)
    if model.startswith("./"):
        index_alone(Path(model), model.removeprefix("./"))
    for name in ("step-1.gguf", "step-2.safetensors"):
        Path(name).touch()
    monkeypatch.setattr(tiny.diffusers.DiffusionPipeline, "load_config", lambda *_: pytest.fail("asked the Hub"))
    monkeypatch.setitem(sys.modules, package, None)
    result = bench.generate(*more, model=f"diffusers:{model}")
    assert result.status == 2 and f"{package} cannot be imported" in result.err and f'".[{extra}]"' in result.err


@pytest.mark.parametrize(
    "steps",
    [
        {"my_lora_v1": None, "my_lora_v1_000000250": 250, "my_lora_v1_000001000": 1000},
        {"run7": None, "run7-step00000500": 500, "run7-000010": 10},
        {"ckpt2_ink": None, "ckpt2_ink_000250": 250},
        {"my_lora_v1": None, "ink-10": 10, "ink-100": 100, "lora500": 500, "epoch-0": 0},
        {"ink-500-Q4_K_M": 500, "ink-900-Q8_0": 900, "ink_700_rank64_fp8_e4m3fn": 700, "wan2.2_i2v_A14B_bf16": None},
    ],
)
def test_a_step_is_not_a_version_a_precision_or_a_part_of_the_jobs_name(steps):
    assert sweep_steps(list(steps)) == list(steps.values())


def test_the_last_save_moves_to_the_end_of_a_sweep_that_had_it_at_step_one(paint, saved, tiny, as_released, tmp_path):
    for seed, name in enumerate(["my_lora_v1", "my_lora_v1_000000250", "epoch-0"]):
        tiny.save_pix2pix_adapter(tmp_path / f"lora/{name}.safetensors", seed)
    order = ["pix2pix", "epoch-0", "my_lora_v1_000000250", "my_lora_v1"]
    assert list(paint(saved("pix2pix"), "--lora", tmp_path / "lora")) == order
    as_released(paint.bench.out / "my_lora_v1", step=1)
    assert paint.command(saved("pix2pix"), "--lora", tmp_path / "lora").status == 0
    assert read_run_info(paint.bench.out / "my_lora_v1").step is None
    results = bg.score_outputs(paint.bench.out, paint.bench.data, out=tmp_path / "results", limit=1, report=False)
    assert [row.model for row in results.rows()] == order


@pytest.mark.parametrize(
    ("path", "shared"),
    [
        ("a/ink_000250_{}_noise.safetensors", "a/ink_000250"),
        ("a/Ink-{}Noise-V1.safetensors", "a/Ink-V1"),
        ("a/ink_low_rank_{}.safetensors", "a/ink_low_rank"),
        ("Seko-V1/{}_noise_model.safetensors", "Seko-V1"),
        ("A14B_{}_noise_lora/epoch-4.safetensors", "A14B_lora/epoch-4"),
        ("{}/checkpoint-5/adapter_model.safetensors", "checkpoint-5/adapter_model"),
        ("{0}_noise/ink_{0}.safetensors", "ink"),
    ],
)
def test_a_path_names_its_expert(tmp_path, path, shared):
    for level in ("high", "low", "HIGH", "Low"):
        file = tmp_path / path.format(level)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
        assert expert_of(file) == (level.lower() == "low", tmp_path / shared)
