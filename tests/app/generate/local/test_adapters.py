"""Adapters as trainers write them. Each must paint as the model does into which PEFT has merged it."""

import json
import re

import pytest

from babygen_eval.store.generation import read_run_info

torch = pytest.importorskip("torch")
peft = pytest.importorskip("peft")
from safetensors.torch import load_file, save_file  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")

SAME, OTHER = 1e-4, 3e-3  # Of an output's range: rounding, and the least that an adapter here changes.
LAYERS = ["to_q", "to_v", "to_out.0"]


def train(pipeline, folder, part="transformer", seed=0, layers=LAYERS, **config):
    """Save an adapter with PEFT, and leave it merged into the pipeline."""
    torch.manual_seed(seed)
    config = peft.LoraConfig(r=2, target_modules=layers, init_lora_weights=False, **{"lora_alpha": 2, **config})
    model = peft.get_peft_model(getattr(pipeline, part), config)
    for name, weight in model.named_parameters():
        weight.data *= 4 if "lora_B" in name else 1
    model.save_pretrained(folder)
    setattr(pipeline, part, model.merge_and_unload())
    return folder / "adapter_model.safetensors"


def as_diffsynth(file, names=()):
    """Its trainer saves PEFT's parameters under their own names, which are the makers' for Wan."""
    weights = {}
    for name, tensor in load_file(file).items():
        name = name.removeprefix("base_model.model.").replace(".weight", ".default.weight")
        for ours, theirs in names:
            name = name.replace(ours, theirs)
        weights[name] = tensor
    return weights


WAN_NAMES = [("attn1", "self_attn"), ("attn2", "cross_attn"), ("to_out.0", "o"), ("to_", ""), ("net.0.proj", "0")]


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("qwen_plus", {"lora_alpha": 8}),
        ("kontext", {"lora_alpha": 3, "use_rslora": True}),
        ("wan", {"lora_alpha": 6, "rank_pattern": {"to_v": 4}, "alpha_pattern": {"attn1.to_q": 1}}),
    ],
)
def test_peft_adapters_load_at_their_own_strength(paint, saved, build, tmp_path, name, config):
    merged = build(name)
    train(merged, tmp_path / "lora/checkpoint-30", **config)
    outputs = paint(saved(name), "--lora", tmp_path / "lora")
    assert paint.gap(outputs["checkpoint-30"], outputs[name]) > OTHER

    file = tmp_path / "lora/checkpoint-30/adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"lora_alpha": 1}))
    assert "other settings (lora_config was" in paint.command(saved(name), "--lora", tmp_path / "lora").err
    assert paint.gap(outputs["checkpoint-30"], paint.alone(merged)) < SAME


@pytest.mark.parametrize(("name", "names"), [("qwen", []), ("wan", WAN_NAMES)])
def test_diffsynth_adapters_load(paint, saved, build, tmp_path, name, names):
    merged = build(name)
    weights = as_diffsynth(train(merged, tmp_path / "peft", layers=[*LAYERS, "net.0.proj"]), names)
    save_file(weights, tmp_path / "epoch-0.safetensors")
    outputs = paint(saved(name), "--lora", tmp_path / "epoch-0.safetensors")
    assert paint.gap(outputs["epoch-0"], paint.alone(merged)) < SAME < OTHER < paint.gap(*outputs.values())


def test_diffsynth_joins_layers_that_kontext_has_apart(paint, saved, build, tmp_path):
    merged, weights = build("kontext"), {}
    double, single = merged.transformer.transformer_blocks[0], merged.transformer.single_transformer_blocks[0]
    for name, layers in {
        "blocks.0.attn.a_to_qkv": [double.attn.to_q, double.attn.to_k, double.attn.to_v],
        "blocks.0.attn.b_to_qkv": [double.attn.add_q_proj, double.attn.add_k_proj, double.attn.add_v_proj],
        "blocks.0.attn.a_to_out": [double.attn.to_out[0]],
        "blocks.0.attn.b_to_out": [double.attn.to_add_out],
        "blocks.0.ff_a.0": [double.ff.net[0].proj],
        "blocks.0.ff_a.2": [double.ff.net[2]],
        "blocks.0.ff_b.0": [double.ff_context.net[0].proj],
        "blocks.0.ff_b.2": [double.ff_context.net[2]],
        "blocks.0.norm1_a.linear": [double.norm1.linear],
        "blocks.0.norm1_b.linear": [double.norm1_context.linear],
        "single_blocks.0.to_qkv_mlp": [single.attn.to_q, single.attn.to_k, single.attn.to_v, single.proj_mlp],
        "single_blocks.0.norm.linear": [single.norm.linear],
        "single_blocks.0.proj_out": [single.proj_out],
    }.items():
        rows = [layer.out_features for layer in layers]
        first, second = torch.randn(2, layers[0].in_features) / 3, torch.randn(sum(rows), 2) / 3
        weights |= {f"{name}.lora_A.default.weight": first, f"{name}.lora_B.default.weight": second}
        for layer, change in zip(layers, (second @ first).split(rows), strict=True):
            layer.weight.data += change
    save_file(weights, tmp_path / "step-10.safetensors")
    outputs = paint(saved("kontext"), "--lora", tmp_path / "step-10.safetensors")
    assert paint.gap(outputs["step-10"], paint.alone(merged)) < SAME < OTHER < paint.gap(*outputs.values())


def test_a_high_and_low_pair_is_one_run_with_each_on_its_own_expert(paint, saved, build, tmp_path):
    both, low_only, folder = build("wan_experts"), build("wan_experts"), tmp_path / "lora"
    folder.mkdir()
    for pipeline, part, seed, name in [
        (both, "transformer", 1, "ink_000000250_high_noise"),
        (both, "transformer_2", 2, "ink_000000250_low_noise"),
        (low_only, "transformer_2", 3, "ink_000000500_low_noise"),
    ]:
        file = train(pipeline, tmp_path / name, part, seed)
        save_file(as_diffsynth(file, WAN_NAMES), folder / f"{name}.safetensors")
    outputs = paint(saved("wan_experts"), "--lora", folder)
    assert list(outputs) == ["wan_experts", "ink_000000250", "ink_000000500_low_noise"]
    assert re.findall(r"(\w+).safetensors goes on the (\w+)", paint.err) == [("ink_000000500_low_noise", "low")]
    assert {"lora", "lora_low_noise"} < read_run_info(paint.bench.out / "ink_000000250").settings.keys()

    # The first release put the lone one on the other expert.
    record = paint.bench.out / "ink_000000500_low_noise/run.json"
    record.write_text(record.read_text().replace('"lora_low_noise"', '"lora"'))
    assert "low-noise adapter on the high-noise expert" in paint.command(saved("wan_experts"), "--lora", folder).err

    always_on = paint(saved("wan_experts"), "--with-lora", folder / "*250*")["wan_experts"]
    assert paint.gap(outputs["ink_000000250"], always_on) == 0
    for name, merged in (("ink_000000250", both), ("ink_000000500_low_noise", low_only)):
        assert paint.gap(outputs[name], paint.alone(merged)) < SAME
        assert paint.gap(outputs[name], outputs["wan_experts"]) > OTHER


def test_always_on_adapters_lie_under_every_run_at_their_scale(paint, saved, build, tmp_path):
    merged, folder = build("kontext"), tmp_path / "lora"
    train(merged, tmp_path / "style", seed=1)
    fast = train(merged, folder / "fast", seed=2, lora_alpha=6)
    fast.with_name("adapter_config.json").unlink()  # It is now a third as strong.
    base = paint.alone(merged)
    train(merged, folder / "step-5", seed=3)
    tuned = paint.alone(merged)

    always_on = ["--with-lora", f"{fast}:3", "--with-lora", tmp_path / "style"]
    outputs = paint(saved("kontext"), *always_on, "--lora", folder)
    assert list(outputs) == ["kontext", "step-5"] and "has no adapter_config.json" in paint.err
    assert max(paint.gap(outputs["kontext"], base), paint.gap(outputs["step-5"], tuned)) < SAME
    assert paint.gap(base, tuned) > OTHER
    for other in ([], always_on[2:], ["--with-lora", f"{fast}:2", *always_on[2:]]):
        assert "other settings (with_lora was" in paint.command(saved("kontext"), *other).err


def test_bad_adapters_are_refused_with_their_cause(paint, saved, build, tmp_path):
    good = train(build("kontext"), tmp_path / "two/a")
    whole = train(build("kontext"), tmp_path / "two/b", modules_to_save=["x_embedder"])
    other_model = train(build("wan"), tmp_path / "wan")
    for given, words in [
        ([f"{good}:strong"], "SCALE is a number"),
        ([f"{good}:nan"], "SCALE is a number"),
        ([tmp_path / "none:0.5"], "no .safetensors file there"),
        ([tmp_path / "two"], "holds 2 adapters"),
        ([good, "--with-lora", good.parent], "is given twice"),
        ([good, "--lora", good], "is always on already"),
        ([whole], "also holds whole weights, such as x_embedder.bias"),
        ([other_model], f"--with-lora {other_model}: does not fit"),
    ]:
        assert words in paint.refusal(saved("kontext"), "--with-lora", *given)
