"""OpenAI's image edits."""

import base64

import openai

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request, RequestError, png_bytes
from babygen_eval.generate.providers.web import CONNECT_SECONDS, fetch, fill, guards
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "video" or spec.id.startswith("sora"):
        raise InputError(f"--model {spec}: OpenAI's video API has shut down; `babygen score` judges saved clips")
    return OpenAIImages(spec)


def open_client(spec: ModelSpec, key: str, usual_url: str | None = None) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=key,
        base_url=spec.base_url or usual_url,
        max_retries=0,  # The SDK would send a request again after a 500 or a timeout, and be billed again.
        timeout=openai.Timeout(spec.timeout, connect=CONNECT_SECONDS),
        http_client=openai.DefaultHttpxClient(event_hooks=guards(spec.base_url)),
    )


class OpenAIImages(Generator):
    seeded = False

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._client = open_client(spec, read_key("OPENAI_API_KEY"))

    def generate(self, request: Request) -> Reply:
        response = self._client.images.with_raw_response.edit(
            model=self.spec.id,
            image=("puzzle.png", png_bytes(request.picture), "image/png"),
            prompt=request.prompt,
            extra_body=fill(self.spec.options, request),
        )
        body = response.http_response.json()
        if body.get("data") is None:
            raise RequestError("the reply has no `data`: is this an OpenAI-compatible server?")
        first = body["data"][0] if body["data"] else {}
        data = None
        if first.get("b64_json"):
            data = base64.b64decode(first["b64_json"])
        elif first.get("url"):
            data = fetch(first["url"], self.spec)
        return Reply(data, request_id=response.request_id, served_model=body.get("model"), usage=body.get("usage"))
