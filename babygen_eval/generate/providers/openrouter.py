"""OpenRouter's chat route, which the official toolkit uses."""

import re
from collections.abc import Iterator
from typing import Any

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request
from babygen_eval.generate.providers.web import download, fill_placeholders, picture_url
from babygen_eval.runtime.http_clients import OPENROUTER_URL, openai_client
from babygen_eval.runtime.http_errors import RequestError, from_error_object
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError

_INLINE_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "video":
        raise InputError(f"--model {spec}: OpenRouter's chat route returns no video; use fal or gemini")
    return OpenRouterChat(spec)


class OpenRouterChat(Generator):
    seeded = False  # As published.

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._client = openai_client(read_key("OPENROUTER_API_KEY"), spec.base_url, spec.timeout, OPENROUTER_URL)

    def generate(self, request: Request) -> Reply:
        response = self._client.chat.completions.with_raw_response.create(
            model=self.spec.id,
            messages=[
                {
                    "role": "user",
                    "content": [
                        {"type": "image_url", "image_url": {"url": picture_url(request)}},
                        {"type": "text", "text": request.prompt},
                    ],
                }
            ],
            extra_body={"modalities": ["image", "text"], **fill_placeholders(self.spec.options, request)},
        )
        body = response.http_response.json()  # The SDK's types do not declare pictures or cost.
        if not body.get("choices"):
            raise RequestError("the reply has no `choices`: is this an OpenAI-compatible server?")
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice.get("message") or {}
        url = next(_picture_urls(message), None)
        if url is None and (choice.get("error") or body.get("error") or choice.get("finish_reason") == "error"):
            raise from_error_object(choice.get("error") or body.get("error") or "the model's host failed mid-reply")
        return Reply(
            download(url, self.spec) if url else None,
            message=None if url else _words(message) or choice.get("native_finish_reason"),
            request_id=body.get("id"),
            served_model=body.get("model"),
            cost=usage.get("cost"),
            usage=usage or None,
        )


def _picture_urls(message: dict[str, Any]) -> Iterator[str]:
    """The first of these is the answer, as in the official toolkit. Some gateways put it in the content."""
    for part in (*(message.get("images") or []), *_parts(message)):
        link = part.get("image_url")
        url = link.get("url") if isinstance(link, dict) else link
        if url:
            yield url
    yield from _INLINE_PICTURE.findall(_words(message))


def _words(message: dict[str, Any]) -> str:
    return " ".join(part.get("text") or "" for part in _parts(message)).strip() or message.get("refusal") or ""


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content")
    return content if isinstance(content, list) else [{"text": content}]
