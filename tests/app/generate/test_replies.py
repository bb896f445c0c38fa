"""Replies with several pictures or with none, and models that make nothing else."""

import pytest

from babygen_eval.store.layout import find_rounds
from babygen_eval.tasks.io.dataset import load_dataset
from tests.app.generate.services import (
    PICTURE,
    Fal,
    Gemini,
    Omni,
    OpenAI,
    OpenRouter,
    OpenRouterImageOnly,
    Veo,
    data_url,
    picture_bytes,
)
from tests.loopback import Response, chat_reply

SKETCH, STUDY = picture_bytes("blue"), picture_bytes("green")


def chat(*pictures, **choice):
    body = chat_reply(usage={"cost": 0.5})
    links = [each if isinstance(each, str) else data_url(each) for each in pictures]
    body["choices"][0]["message"]["images"] = [{"type": "image_url", "image_url": {"url": url}} for url in links]
    body["choices"][0] |= choice
    return Response(body)


def drafts(bench):
    return [(bench.round() / name).read_bytes() for name in bench.records()[1].drafts or []]


def test_the_last_picture_is_the_output_and_the_others_are_kept_out_of_the_scorers_way(bench):
    bench.serve(OpenRouter(chat(SKETCH, STUDY, STUDY, PICTURE, PICTURE), chat(STUDY, SKETCH)))
    assert bench.generate("--limit", 1).status == 0
    assert (bench.outputs(), drafts(bench)) == ({"p1_task1.png": PICTURE}, [SKETCH, STUDY])
    (found,) = find_rounds(bench.out / "run", load_dataset(bench.data).tasks)
    assert (found.outputs, found.strays) == ({1: [bench.round() / "images/p1_task1.png"]}, [])
    (bench.round() / "images/p1_task1.png").unlink()
    assert bench.generate("--limit", 1).status == 0  # A draft does not stand in for a deleted output.
    assert (bench.outputs(), drafts(bench)) == ({"p1_task1.png": SKETCH}, [STUDY])
    assert {path.read_bytes() for path in bench.round().glob("drafts/*")} == {SKETCH, STUDY}


def test_every_provider_keeps_its_drafts(bench):
    listed = [{"url": data_url(SKETCH)}, {"url": data_url(PICTURE)}]

    class FalPair(Fal):
        def serve_job(self, seen):
            return super().serve_job(seen) if seen.path.endswith("/status") else {"images": listed}

    for service in (OpenAI(Response({"data": listed})), Gemini(), FalPair()):
        bench.out = bench.folder / type(service).__name__
        bench.serve(service)
        assert bench.generate("--limit", 1).status == 0
        assert (list(bench.outputs().values()), drafts(bench)) == ([PICTURE], [SKETCH])


def test_a_bad_draft_costs_no_answer(bench):
    bench.serve(OpenRouter(chat("data:image/png;base64,A", SKETCH[:99], PICTURE)))
    result = bench.generate("--limit", 1)
    assert (result.status, list(bench.outputs().values()), drafts(bench)) == (0, [PICTURE], [SKETCH[:99]])
    assert "a draft could not be fetched" in result.err


def test_a_draft_is_not_judged_in_place_of_a_damaged_answer(bench):
    bench.serve(OpenRouter(chat(SKETCH, PICTURE[:99])))
    assert (bench.generate("--limit", 1).status, bench.outputs(), drafts(bench)) == (1, {}, [SKETCH])


def test_a_reply_emptied_by_the_token_limit_is_an_error_and_the_limit_may_then_be_raised(bench):
    service = bench.serve(OpenRouter("ok", *[chat(finish_reason="length")] * 4))
    assert bench.generate("--limit", 1).status == 0
    assert "max_tokens was 4096" in bench.generate("--option", "max_tokens=8192").err
    for billed in (2, 3, 4, 5):
        result = bench.generate("--limit", 2)
        assert (result.status, bench.states(), len(service.billable)) == (1, ["done", "error"], billed)
    assert "token limit (max_tokens=4096)" in result.err and "$0.50" in result.out
    assert (bench.records()[2].cost, bench.records()[2].empty_replies) == (0.5, 0)
    assert "max_tokens was 4096" in bench.generate("--option", "max_tokens=100").err
    for _ in range(2):
        assert (bench.generate("--option", "max_tokens=8192").status, len(service.billable)) == (0, 7)
    assert service.billable[-1][2].json["max_tokens"] == 8192


@pytest.mark.parametrize("ending", ["length", "error"])
def test_a_picture_in_an_unfinished_reply_is_kept_with_a_warning(bench, ending):
    bench.serve(OpenRouter(chat(PICTURE, finish_reason=ending)))
    result = bench.generate("--limit", 1)
    assert (result.status, list(bench.outputs().values())) == (0, [PICTURE])
    assert "may be a draft" in result.err and "may be a draft" in bench.records()[1].message


def test_geminis_token_limit_is_an_error_too(bench):
    thought = {"thought": True, "inlineData": {"mimeType": "image/png", "data": data_url(SKETCH).partition(",")[2]}}
    bench.serve(Gemini(Response({"candidates": [{"content": {"parts": [thought]}, "finishReason": "MAX_TOKENS"}]})))
    result = bench.generate("--limit", 1, "--option", "max_output_tokens=50")
    assert (bench.states(), drafts(bench)) == (["error"], [SKETCH]) and "max_output_tokens=50" in result.err


def test_an_image_only_model_is_asked_for_no_text(bench):
    service = bench.serve(OpenRouterImageOnly())
    assert (bench.generate("--concurrency", 1).status, bench.states()) == (0, ["done"] * 3)
    assert [seen.json["modalities"] for seen in bench.server.posts] == [["image", "text"], *[["image"]] * 3]
    assert len(service.billable) == 3


@pytest.mark.parametrize(
    ("unsupported", "sent", "left_out"),
    [
        ((), {"aspect_ratio": "1:1", "resolution": "1K"}, ""),
        (("resolution",), {"aspect_ratio": "1:1"}, ", image_config.image_size"),
        (("resolution", "aspect_ratio"), {}, ", image_config.aspect_ratio, image_config.image_size"),
    ],
)
def test_a_model_with_no_chat_route_is_billed_once_on_the_image_route(bench, unsupported, sent, left_out):
    service = bench.serve(OpenRouterImageOnly(chat=False, unsupported=unsupported))
    result = bench.generate("--option", "quality=high")
    assert (result.status, list(bench.outputs().values()), len(service.billable)) == (0, [PICTURE] * 3, 3)
    for _, _, seen in service.billable:
        options = {name: value for name, value in seen.json.items() if name not in ("prompt", "input_references")}
        assert options == {"model": "maker/painter", "quality": "high", **sent}
    note = f"asked by the image route, without temperature, max_tokens{left_out}"
    assert {(record.message, record.cost) for record in bench.records().values()} == {(note, 0.25)}
    assert result.err.count(note) == 1


@pytest.mark.parametrize(
    ("script", "unsupported", "status", "words"),
    [
        (["500"], (), 1, "it broke"),
        (["404"], (), 2, "chat/completions endpoint"),
        ([], ("quality",), 2, "quality: not supported"),
    ],
)
def test_any_other_failure_on_the_image_route_is_not_sent_again(bench, script, unsupported, status, words):
    bench.serve(OpenRouterImageOnly(*script, chat=False, unsupported=unsupported))
    result = bench.generate("--limit", 1, "--option", "quality=high")
    assert (result.status, len(bench.server.posts)) == (status, 3) and words in result.err


def test_a_safety_block_on_veo_is_a_refusal_whenever_it_comes(bench):
    service = bench.serve(Veo("block", Response({"error": {"code": 400, "message": Veo.block}}, 400), "block"))
    for _ in range(2):
        assert (bench.generate("--limit", 1).status, bench.states(), len(service.billable)) == (0, ["refused"], 3)
    assert Veo.block in bench.records()[1].message


def test_omni_is_told_that_the_puzzle_is_the_first_frame(bench):
    service = bench.serve(Omni())
    assert bench.generate("--limit", 1, "--option", "generation_config.seed={seed}").status == 0
    expected = {"video_config": {"task": "image_to_video"}, "seed": bench.records()[1].seed}
    assert service.billable[0][2].json["generation_config"] == expected
