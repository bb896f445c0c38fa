"""OpenAI's image edits."""

import base64

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request, png_bytes
from babygen_eval.generate.providers.web import download, fill_placeholders
from babygen_eval.runtime.http_clients import openai_client
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "video" or spec.id.startswith("sora"):
        raise InputError(f"--model {spec}: OpenAI's video API has shut down; `babygen score` judges saved clips")
    return OpenAIImages(spec)


class OpenAIImages(Generator):
    seeded = False

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._client = openai_client(read_key("OPENAI_API_KEY"), spec.base_url, spec.timeout)

    def generate(self, request: Request) -> Reply:
        response = self._client.images.with_raw_response.edit(
            model=self.spec.id,
            image=("puzzle.png", png_bytes(request.picture), "image/png"),
            prompt=request.prompt,
            extra_body=fill_placeholders(self.spec.options, request),
        )
        body = response.http_response.json()
        if body.get("data") is None:
            raise RequestError("the reply has no `data`: is this an OpenAI-compatible server?")
        first = body["data"][0] if body["data"] else {}
        data = None
        if first.get("b64_json"):
            data = base64.b64decode(first["b64_json"])
        elif first.get("url"):
            data = download(first["url"], self.spec)
        return Reply(data, request_id=response.request_id, served_model=body.get("model"), usage=body.get("usage"))
