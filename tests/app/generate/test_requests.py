"""What is sent, and what the user's choices mean."""

import io
import json
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from babygen_eval.generate.runs import list_runs
from babygen_eval.generate.settings import ModelChoices
from babygen_eval.generate.weight_names import labels, training_step
from babygen_eval.runtime.http_errors import from_response
from tests.app.generate.services import CLIP, KEY, PICTURE, Fal, FalVideo, Omni, OpenAI, OpenRouter, Veo
from tests.loopback import Response, chat_reply


def test_openrouter_gets_the_official_toolkits_request(bench):
    service = bench.serve(OpenRouter())
    result = bench.generate("--task", 1, small=False, name=None)
    picture, prompt, seen = service.billable[0]
    assert {name: value for name, value in seen.json.items() if name != "messages"} == {
        "model": "maker/painter",
        "modalities": ["image", "text"],
        "temperature": 0.7,
        "max_tokens": 4096,
        "image_config": {"aspect_ratio": "1:1", "image_size": "1K"},
    }
    assert prompt.startswith("put a red circle on the odd one\n")
    canvas, record = np.asarray(Image.open(io.BytesIO(picture))), bench.records("painter")[1]
    assert canvas.shape == (1024, 1024, 3)
    assert cv2.boundingRect((canvas.min(axis=2) < 255).astype(np.uint8)) == record.padding.box == (0, 341, 1024, 341)
    assert (record.cost, record.seed, record.served_model) == (0.25, None, "loopback") and "$0.25" in result.out


def test_openai_gets_the_canvas_size_and_the_options(bench):
    service = bench.serve(OpenAI())
    bench.generate("--limit", 1, "--option", "quality=high", "--option", "size=96x64", small=False)
    form = service.form(service.billable[0][2])
    assert Image.open(io.BytesIO(form.pop("image"))).size == (96, 64)
    assert form.keys() == {"model", "prompt", "quality", "size"} and form["size"] == b"96x64"


@pytest.mark.parametrize("kind", [FalVideo, Omni, Veo])
def test_video_models_get_their_own_shape_uncropped_and_a_still_camera(bench, kind):
    service = bench.serve(kind())
    assert bench.generate("--limit", 2, "--concurrency", 1, small=False).status == 0
    expected = [((1280, 720), "16:9", (0, 146, 1280, 427)), ((720, 1280), "9:16", (40, 0, 640, 1280))]
    for (picture, prompt, seen), (size, ratio, box) in zip(service.billable, expected, strict=True):
        canvas = Image.open(io.BytesIO(picture))
        assert (canvas.size, cv2.boundingRect((np.asarray(canvas).min(axis=2) < 255).astype(np.uint8))) == (size, box)
        assert f'"{ratio}"'.encode() in seen.body and "still camera" in prompt
    assert bench.outputs() == {"p1_task1.mp4": CLIP, "p2_task2.mp4": CLIP}


def test_fal_gets_a_new_recorded_seed_for_each_task_round_and_try(bench):
    service = bench.serve(Fal("refuse"))
    bench.generate("--rounds", 2, "--concurrency", 1)
    seeds = [seen.json["seed"] for _, _, seen in service.billable]
    assert len(set(seeds)) == 7
    assert seeds[1:] == [record.seed for number in (1, 2) for record in bench.records("run", number).values()]
    assert service.billable[0][2].headers["x-app-fal-disable-fallback"] == "true"


def test_any_fal_endpoint_can_name_its_own_arguments(bench):
    service = bench.serve(FalVideo())
    service.model = bench.model = "fal:someone/new-thing"
    service.read = lambda seen: (None, None)
    options = ["--option", "start={image}", "--option", "frame.width={width}", "--media", "video"]
    assert bench.generate("--limit", 1, *options).status == 0
    sent = bench.server.posts[0].json
    assert sent.keys() == {"start", "frame", "prompt", "seed"} and sent["frame"] == {"width": 64}
    assert sent["start"].startswith("data:image/png;base64,")


def test_a_linked_video_is_fetched_through_the_base_url(bench):
    bench.serve(Omni()).by_link = True
    assert bench.generate("--limit", 1).status == 0
    assert bench.outputs() == {"p1_task1.mp4": CLIP}


def test_a_picture_in_the_text_of_a_reply_is_found(bench):
    url = chat_reply(picture=PICTURE)["choices"][0]["message"]["images"][0]["image_url"]["url"]
    replies = [chat_reply(f"Here: ![answer]({url})"), chat_reply([{"type": "image_url", "image_url": {"url": url}}])]
    bench.serve(OpenRouter(*map(Response, replies)))
    assert bench.generate("--limit", 2).status == 0
    assert (list(bench.outputs().values()), len(bench.server.posts)) == ([PICTURE] * 2, 2)


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, '{"error": {"message": "API key not valid", "details": [{"reason": "API_KEY_INVALID"}]}}', "fatal"),
        (400, '{"error": {"message": "a/b is not a valid model ID"}}', "fatal"),
        (402, '{"error": {"message": "Insufficient credits"}}', "fatal"),
        (403, "<html>Request blocked</html>", "fatal"),
        (429, '{"error": {"code": "insufficient_quota"}}', "fatal"),
        (429, '{"error": {"details": [{"retryDelay": "7s"}]}}', "unbilled"),
        (403, '{"error": {"message": "Your input was flagged", "metadata": {"reasons": ["x"]}}}', "refused"),
        (400, '{"error": {"message": "Invalid value for moderation"}}', "failed"),
        (422, '{"detail": [{"loc": ["body", "enable_safety_checker"], "msg": "not a boolean"}]}', "failed"),
        (502, "", "failed"),
    ],
)
def test_what_each_error_means(status, body, kind):
    assert from_response(status, body, {}).kind == kind


def test_a_providers_words_stay_plain_text(bench):
    words = f"[bold red]no[/nothing] :smile: \x1b[2J\r\nwith {KEY}"
    bench.serve(OpenRouter(Response(chat_reply(words))))
    result = bench.generate("--limit", 1, "--attempts", 1, name="[red]run")
    assert "[bold red]no[/nothing] :smile: [2J with ***" in result.err and "\x1b" not in result.err
    assert "[red]run" in result.out


def test_a_template_replaces_the_wrapper(bench):
    service = bench.serve(OpenRouter())
    template = bench.folder / "template.txt"
    template.write_text('Solve {"this": 1}: {prompt}\r\n', encoding="utf-16")
    bench.generate("--limit", 1, "--prompt-template", template)
    assert service.billable[0][1] == 'Solve {"this": 1}: put a red circle on the odd one'
    template.write_text("Solve it")
    assert "must hold {prompt}" in bench.generate("--prompt-template", template).err


def test_a_dry_run_counts_what_is_missing_without_a_key(bench, monkeypatch):
    bench.serve(OpenRouter())
    assert "Dry run: 9 requests" in bench.generate("--dry-run", "--rounds", 3).out
    assert not bench.out.exists()
    bench.generate("--limit", 2)
    monkeypatch.delenv("OPENROUTER_API_KEY")
    assert json.loads(bench.generate("--dry-run", "--rounds", 3, "--json").out)["runs"][0]["to_request"] == 7
    assert len(bench.server.seen) == 2
    assert "OPENROUTER_API_KEY is not set" in bench.generate(name="other").err
    assert not (bench.out / "other").exists()


def test_presets_can_be_listed_and_overridden(bench):
    service = bench.serve(OpenRouter())
    assert {"nanobanana-pro", "gpt-image", "qwen-image-edit", "veo"} <= set(bench.command("presets").out.split())
    mine = bench.folder / "mine.toml"
    mine.write_text('[presets.nanobanana-pro]\nmodel = "openrouter:google/next"\noptions = { temperature = 0.1 }\n')
    assert "openrouter:google/next" in bench.command("presets", "--presets", mine).out
    bench.generate("--presets", mine, "--option", "max_tokens=null", "--limit", 1, model="nanobanana-pro", name=None)
    sent = service.billable[0][2].json
    assert (sent["model"], sent["temperature"], "max_tokens" in sent) == ("google/next", 0.1, False)
    assert bench.states("nanobanana-pro") == ["done"]


@pytest.mark.parametrize(
    ("how", "more", "words"),
    [
        *[
            ({"name": name}, [], "one folder's name")
            for name in ("../up", "..", "a/b", "a\\b", "C:x", "round1", "a\nb")
        ],
        ({"name": "x" * 300}, [], "one folder's name"),
        ({"model": "nanobanana"}, [], "give PROVIDER:ID"),
        ({"model": "openai:sora-2"}, [], "judges saved clips"),
        ({"model": "gemini:gemini-3-pro-image"}, ["--option", "temprature=1"], "--option temprature"),
        ({"model": "diffusers:./no/such"}, [], "no such folder"),
        ({}, ["--option", "api_key=abc"], "keep keys in the environment"),
        ({}, ["--option", "temperature"], "NAME=VALUE"),
        ({}, ["--option", "image_config.aspect_ratio=16:9"], "so that nothing is cropped"),
        ({}, ["--steps", 3], "--steps is for diffusers"),
        ({}, ["--size", "9x9000"], "WIDTHxHEIGHT"),
        ({}, ["--shard", "3/2"], "write I/N"),
        ({}, ["--base-url", "nowhere"], "--base-url must look like"),
    ],
)
def test_bad_usage_is_one_line_and_nothing_is_sent_or_written(bench, how, more, words):
    bench.serve(OpenRouter())
    result = bench.generate(*more, **how)
    assert result.status == 2 and words in result.err and len(result.err.splitlines()) == 1
    assert not bench.server.seen and [path.name for path in bench.folder.iterdir()] == ["data"]


def test_a_model_id_never_leads_out_of_the_folder_and_runs_can_be_pickled():
    runs = list_runs(ModelChoices(["openrouter:../../etc/x", "openrouter:a/..", "fal:a/b\\c:d", "veo"]))
    assert [run.name for run in runs] == ["etc-x", "model", "b-c-d", "veo"]
    assert pickle.loads(pickle.dumps(runs)) == runs


def test_checkpoints_are_named_and_ordered():
    paths = [
        "/x/a/final",
        "/x/b/final",
        "/x/checkpoint-20/pytorch_lora_weights.safetensors",
        "/x/v1.5_0300.safetensors",
    ]
    names = labels([Path(path) for path in paths])
    assert names == ["a-final", "b-final", "checkpoint-20", "v1.5_0300"]
    assert [training_step(name, in_sweep=True) for name in names] == [None, None, 20, 300]
    assert training_step("Qwen-Image-Edit-2511", in_sweep=False) is None


FUNCTIONS = """
import numpy as np

def paint(image, prompt, seed, shade=0):
    if "maze" in prompt:
        return None
    if "number" in prompt:
        raise ValueError("I cannot count")
    return np.full((image.height, image.width, 3), [shade, seed % 256, 0], np.uint8)

def film(image, prompt):
    return [image] * 4
"""


def test_a_users_function_plugs_in(bench):
    file = bench.folder / "mine.py"
    file.write_text(FUNCTIONS)
    result = bench.generate("--option", "shade=200", model=f"python:{file}:paint")
    assert (result.status, bench.states()) == (1, ["done", "refused", "error"]) and "I cannot count" in result.err
    assert Image.open(bench.round() / "images/p1_task1.png").getpixel((0, 0)) == (200, bench.records()[1].seed % 256, 0)
    assert bench.generate("--media", "video", "--limit", 1, model=f"python:{file}:film", name=None).status == 0
    assert cv2.VideoCapture(str(bench.round("mine-film") / "images/p1_task1.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 4
    assert "'shde'" in bench.generate("--option", "shde=1", model=f"python:{file}:paint", name="typo").err
    assert "no attribute 'draw'" in bench.generate(model=f"python:{file}:draw", name="typo").err
