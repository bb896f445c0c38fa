"""OpenAI's image edits."""

from dataclasses import replace

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request, png_bytes
from babygen_eval.generate.providers.web import fetch_pictures, fill_placeholders, listed_urls, uses
from babygen_eval.runtime.http_clients import openai_client
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "video" or spec.id.startswith("sora"):
        raise InputError(f"--model {spec}: OpenAI's video API has shut down; `babygen score` judges saved clips")
    return OpenAIImages(spec)


class OpenAIImages(Generator):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.seeded = uses("{seed}", spec.options)  # OpenAI takes none; servers that speak its protocol may.
        self._client = openai_client(read_key("OPENAI_API_KEY"), spec.base_url, spec.timeout)

    def generate(self, request: Request) -> Reply:
        response = self._client.images.with_raw_response.edit(
            model=self.spec.id,
            image=("puzzle.png", png_bytes(request.picture), "image/png"),
            prompt=request.prompt,
            extra_body=fill_placeholders(self.spec.options, request),
        )
        body = response.http_response.json()
        reply = fetch_pictures(listed_urls(body), self.spec)
        return replace(reply, request_id=response.request_id, served_model=body.get("model"), usage=body.get("usage"))
