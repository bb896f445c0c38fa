"""Fine-tuned transformers over a base, and large models in little memory."""

import gc
import shutil
import weakref

import pytest

import babygen_eval as bg
from babygen_eval.store.generation import read_run_info

torch = pytest.importorskip("torch")
pytest.importorskip("diffusers")
from safetensors.torch import load_file, save_file  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:diffusers")


def fine_tune(model, seed):
    torch.manual_seed(seed)
    for weight in model.parameters():
        weight.data += torch.randn_like(weight) / 10
    return model.state_dict()


def write_gguf(model, file):
    """Quantise to Q8_0 what can be, and leave the model with the weights that the file stands for."""
    gguf = pytest.importorskip("gguf")
    writer, kind = gguf.GGUFWriter(file, "qwen_image"), gguf.GGMLQuantizationType.Q8_0
    for name, weight in model.state_dict().items():
        if weight.ndim == 2 and weight.shape[1] % 32 == 0:
            blocks = gguf.quantize(weight.numpy(), kind)
            writer.add_tensor(name, blocks, raw_dtype=kind)
            weight.copy_(torch.from_numpy(gguf.dequantize(blocks, kind)))
        else:
            writer.add_tensor(name, weight.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_adapter(file):
    """On one layer of Qwen or Kontext, in diffusers' format. Returns that layer's name, and the change to it."""
    torch.manual_seed(9)
    width = 32 if "qwen" in file.name else 16
    layer, first, second = "transformer_blocks.0.attn.to_v", torch.randn(2, width), torch.randn(width, 2)
    save_file({f"transformer.{layer}.lora_A.weight": first, f"transformer.{layer}.lora_B.weight": second}, file)
    return f"{layer}.weight", second @ first


def test_three_files_under_one_adapter_give_one_table_in_step_order(paint, saved, build, loaded, monkeypatch):
    from babygen_eval.generate.providers.diffusers.loading import PipelineSource
    from babygen_eval.pipeline import score

    bench, tuned, expected = paint.bench, build("qwen_plus"), {}
    layer, change = write_adapter(bench.folder / "qwen-lightning.safetensors")
    (bench.folder / "training").mkdir()
    for seed, name in enumerate(["my_model_v1_000000250", "my_model_v1_000001000", "my_model_v1"]):
        weights = fine_tune(tuned.transformer, seed)
        save_file(weights, bench.folder / f"training/{name}.safetensors")
        weights[layer] += change / 2
        expected[name] = paint.alone(tuned)

    models, alive, load, plan = [], [], PipelineSource.load_model, score.score_outputs

    def load_model(*arguments):
        alive.append(sum(each() is not None for each in models))
        models.append(weakref.ref(model := load(*arguments)))
        return model

    def score_outputs(*arguments, **named):
        alive.append(sum(each() is not None for each in models))
        return plan(*arguments, **named)

    monkeypatch.setattr(PipelineSource, "load_model", load_model)
    monkeypatch.setattr(score, "score_outputs", score_outputs)
    model, loaded[:], paint.arrays[:] = saved("qwen_plus"), [], []
    sweep = ["--transformer", bench.folder / "training", "--with-lora", bench.folder / "qwen-lightning.safetensors:0.5"]
    usual = ["--steps", 2, "--limit", 1, "--size", 32, "--workers", 1, "--out", bench.folder / "results"]
    gc.disable()  # The weights must not wait for a collection that happens to come.
    try:
        result = bench.command("run", *bench.arguments(*sweep, *usual, model=model, name=None, small=False)[1:])
    finally:
        gc.enable()

    names = ["qwen_plus", *expected]
    first_words = [line.split()[0] for line in result.out.partition("Accuracy")[2].splitlines() if line.strip()]
    assert [word for word in first_words if word in names] == names, result.err
    assert [read_run_info(bench.folder / "results/generated" / name).step for name in names] == [0, 250, 1000, None]
    assert max(map(paint.gap, paint.arrays[1:], expected.values())) < 1e-4 < 0.01 < paint.gap(*paint.arrays[2:])
    assert loaded.count("Qwen2_5_VLForConditionalGeneration") == 1
    # As a transformer loads, only the VAE and the text encoder are held; as scoring starts, nothing is.
    assert (set(alive[2:-1]), alive[-1]) == ({2}, 0)


def test_trainers_folders_are_swept_and_known_by_their_weights(paint, saved, build, tmp_path):
    tuned, training = build("kontext"), tmp_path / "training"
    for step in (1000, 200):
        fine_tune(tuned.transformer, step)
        tuned.transformer.save_pretrained(training / f"checkpoint-{step}/transformer", max_shard_size="20KB")
        tuned.vae.save_pretrained(training / f"checkpoint-{step}/vae")
        save_file({"step": torch.zeros(1)}, training / f"checkpoint-{step}/optimizer.safetensors")
    expected = paint.alone(tuned)
    outputs = paint(saved("kontext"), "--transformer", training)
    assert list(outputs) == ["kontext", "checkpoint-200", "checkpoint-1000"]
    assert (
        paint.gap(outputs["checkpoint-200"], expected) < 1e-5 < 0.01 < paint.gap(outputs["checkpoint-1000"], expected)
    )

    moved = shutil.move(training, tmp_path / "moved")
    assert paint.command(saved("kontext"), "--transformer", f"{moved}/checkpoint-*/transformer").status == 0
    tuned.transformer.save_pretrained(moved / "checkpoint-1000/transformer", max_shard_size="20KB")
    assert "other settings (transformer was" in paint.command(saved("kontext"), "--transformer", moved).err


def test_a_gguf_file_takes_adapters_and_spares_the_bases_transformer(paint, saved, build, tmp_path, loaded):
    tuned = build("qwen")
    fine_tune(tuned.transformer, 1)
    write_gguf(tuned.transformer, tmp_path / "edit-Q8_0.gguf")
    layer, change = write_adapter(tmp_path / "qwen-7.safetensors")
    assert list(paint(saved("qwen"), "--transformer", tmp_path / "*.gguf")) == ["edit-Q8_0"]
    outputs = paint(saved("qwen"), "--transformer", tmp_path / "*.gguf", "--lora", tmp_path / "qwen-7.safetensors")
    assert "QwenImageTransformer2DModel" not in loaded
    plain = paint.alone(tuned)
    tuned.transformer.state_dict()[layer] += change
    assert list(outputs) == ["edit-Q8_0", "qwen-7"]
    assert max(map(paint.gap, outputs.values(), [plain, paint.alone(tuned)])) < 2e-3
    assert paint.gap(*outputs.values()) > 0.01


def test_wans_experts_load_under_their_makers_names_in_the_precision_of_a_folder(paint, saved, build, tmp_path):
    tuned = build("wan_experts")
    names = [("attn1", "self_attn"), ("attn2", "cross_attn"), ("to_out.0", "o"), ("to_", ""), ("proj_out", "head.head")]
    names += [("norm2", "norm3"), ("0.scale_shift_table", "0.modulation")]
    for seed, (part, level) in enumerate([("transformer", "high"), ("transformer_2", "low")]):
        weights = {}
        for name, weight in fine_tune(getattr(tuned, part), seed).items():
            for ours, theirs in names:
                name = name.replace(ours, theirs)
            weights[f"model.diffusion_model.{name}"] = weight
        save_file(weights, tmp_path / f"wan2.2_i2v_{level}_noise_14B_fp16.safetensors")
    outputs = paint(saved("wan_experts"), "--transformer", tmp_path / "*.safetensors", "--dtype", "bfloat16")
    assert list(outputs) == ["wan_experts", "wan2.2_i2v_14B_fp16"]
    assert paint.gap(outputs["wan2.2_i2v_14B_fp16"], paint.alone(tuned, "--dtype", "bfloat16")) == 0


@pytest.mark.parametrize(
    ("part", "more", "weight"),
    [
        ("text_encoder_2", [], "encoder.block.0"),
        ("transformer", [], "context_embedder.bias"),
        ("vae", ["--device-map", "cpu"], "decoder.conv_in.bias"),
    ],
)
def test_a_part_whose_weights_have_other_names_is_refused(paint, saved, tmp_path, part, more, weight):
    folder = shutil.copytree(saved("kontext").removeprefix("diffusers:"), tmp_path / "wrapped")
    file = next((folder / part).glob("*.safetensors"))
    save_file({f"module.{name}": each.clone() for name, each in load_file(file).items()}, file, {"format": "pt"})
    message = paint.refusal(f"diffusers:{folder}", *more)
    assert f"weights of the {part} are missing, such as {weight}" in message and "such as module." in message


def test_a_bad_transformer_is_found_before_anything_runs(paint, saved, build, tmp_path):
    weights, model = build("kontext").transformer.state_dict(), saved("kontext")
    (tmp_path / "sweep").mkdir()
    save_file(weights, tmp_path / "sweep/step-1.safetensors")
    bad = tmp_path / "sweep/step-2.safetensors"
    for held, words in [
        ({f"module.{name}": each for name, each in weights.items()}, "missing, such as context_embedder.bias"),
        ({name: each for name, each in weights.items() if name != "proj_out.bias"}, "missing, such as proj_out.bias"),
        (weights | {"proj_out.scale_weight": torch.ones(1)}, "such as proj_out.scale_weight"),
        (weights | {"proj_out.bias": torch.ones(99)}, "proj_out.bias expected shape"),
        ({"proj_out.lora_A.weight": torch.ones(1)}, "give it to --lora"),
        (None, "cannot be loaded"),
    ]:
        save_file(held, bad) if held else bad.write_text("half a download")
        message = paint.refusal(model, "--transformer", bad.parent)
        assert f"--transformer {bad}: " in message and words in message
    assert "is a WanTransformer3DModel" in paint.refusal(model, "--transformer", saved("wan").partition(":")[2])
    assert "no .safetensors, .gguf or" in paint.refusal(model, "--transformer", paint.bench.data)
    assert "give one --transformer" in paint.refusal(model, "--transformer", bad.parent, "--lora", bad)
    assert "is for diffusers:PATH" in paint.bench.generate("--transformer", bad, model="openai:any").err


@pytest.mark.parametrize(("kind", "stored"), [("int8", torch.int8), ("float8", torch.float8_e4m3fn)])
def test_quantising_shrinks_folders_and_files_alike(paint, saved, tmp_path, monkeypatch, kind, stored):
    pytest.importorskip("torchao")
    from babygen_eval.generate.providers.diffusers.loading import PipelineSource

    model, load, held = saved("qwen"), PipelineSource.load_model, []
    shutil.copy(
        f"{model.partition(':')[2]}/transformer/diffusion_pytorch_model.safetensors", tmp_path / "a.safetensors"
    )
    write_adapter(tmp_path / "qwen.safetensors")
    always_on = ["--with-lora", tmp_path / "qwen.safetensors"]
    exact = paint(model, *always_on)["qwen"]
    assert "other settings (quantize was null" in paint.command(model, *always_on, "--quantize", kind).err

    def load_model(source, name, path):
        part = load(source, name, path)
        held.append((name, any(getattr(each, "qdata", each).dtype == stored for each in part.parameters())))
        return part

    monkeypatch.setattr(PipelineSource, "load_model", load_model)
    outputs = paint(model, *always_on, "--quantize", kind, "--transformer", tmp_path / "a.safetensors")
    assert set(held) == {("vae", False), ("text_encoder", True), ("transformer", True)}
    assert paint.gap(*outputs.values()) == 0 < paint.gap(outputs["qwen"], exact) < 0.1


def test_four_bits_are_refused_on_a_cpu(paint, saved):
    pytest.importorskip("bitsandbytes")
    assert "nf4 needs a GPU" in paint.refusal(saved("kontext"), "--quantize", "nf4")


def test_the_api_takes_the_same_choices_and_a_device_map_changes_no_output(paint, saved, build, tmp_path):
    save_file(fine_tune(build("kontext").transformer, 1), tmp_path / "step-3.safetensors")
    write_adapter(tmp_path / "ink.safetensors")
    given = {"transformer": tmp_path / "step-3.safetensors", "with_lora": f"{tmp_path}/ink.safetensors:0.5"}
    expected = paint(saved("kontext"), "--transformer", given["transformer"], "--with-lora", given["with_lora"])
    usual = {"rounds": 1, "limit": 1, "size": "32", "options": {"num_inference_steps": 2}, "out": tmp_path / "api"}
    runs = bg.generate_outputs(saved("kontext"), paint.bench.data, device_map="balanced", **given, **usual)
    assert [(run.name, run.done) for run in runs] == [("kontext", 1), ("step-3", 1)]
    assert list(map(paint.gap, paint.arrays[2:], expected.values())) == [0, 0]
    assert read_run_info(tmp_path / "api/step-3") == read_run_info(paint.bench.out / "step-3")
    with pytest.raises(bg.InputError, match="choose from int8, float8, nf4"):
        bg.generate_outputs(saved("kontext"), paint.bench.data, quantize="4bit", **usual)
