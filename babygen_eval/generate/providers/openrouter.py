"""OpenRouter: the chat route, which the official toolkit uses, and the image route for models that have no other."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request
from babygen_eval.generate.providers.web import fetch_pictures, fill_placeholders, listed_urls, picture_url, uses
from babygen_eval.generate.token_limit import cut_off
from babygen_eval.runtime.http_clients import OPENROUTER_URL, openai_client
from babygen_eval.runtime.http_errors import RequestError, classify, from_error_object
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError

_INLINE_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
# How the router turns a request away before any model has seen it.
_WRONG_MODALITIES = re.compile("requested output modalities", re.IGNORECASE)
_WRONG_ROUTE = re.compile(r"/v1/images\b")
_CHAT_OPTIONS = ("modalities", "temperature", "max_tokens")
_IMAGE_CONFIG_NAMES = {"aspect_ratio": "aspect_ratio", "image_size": "resolution"}  # On the image route.


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "video":
        raise InputError(f"--model {spec}: OpenRouter's chat route returns no video; use fal or gemini")
    return OpenRouterImages(spec)


class OpenRouterImages(Generator):
    """Asks as the official toolkit does, until the router's rejections, which are free, show what the model takes."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.seeded = uses("{seed}", spec.options)  # The published runs had none.
        self._client = openai_client(read_key("OPENROUTER_API_KEY"), spec.base_url, spec.timeout, OPENROUTER_URL)
        self._modalities = spec.options.get("modalities", ["image", "text"])
        self._chat_rejection: RequestError | None = None  # Once set, the image route is taken.
        self._unsupported: set[str] = set()  # Of `image_config`, on the image route.

    def generate(self, request: Request) -> Reply:
        options = fill_placeholders(self.spec.options, request)
        return self._by_image_route(request, options) if self._chat_rejection else self._by_chat(request, options)

    def _by_chat(self, request: Request, options: dict[str, Any]) -> Reply:
        modalities = self._modalities
        content = [_picture_part(request), {"type": "text", "text": request.prompt}]
        try:
            body = self._post(
                "/chat/completions",
                {"messages": [{"role": "user", "content": content}], **options, "modalities": modalities},
            )
        except RequestError as failure:
            wrong_route = _WRONG_ROUTE.search(failure.message)
            if failure.status not in (400, 404) or not (wrong_route or _WRONG_MODALITIES.search(failure.message)):
                raise
            if wrong_route or modalities == ["image"]:
                self._chat_rejection = failure
            else:
                self._modalities = ["image"]
            raise _to_send_again(failure) from failure
        return self._chat_reply(body)

    def _chat_reply(self, body: dict[str, Any]) -> Reply:
        if not body.get("choices"):
            raise RequestError("the reply has no `choices`: is this an OpenAI-compatible server?")
        choice = body["choices"][0]
        message = choice.get("message") or {}
        reply = self._reply(body, list(_picture_urls(message)))
        if choice.get("finish_reason") == "length" or choice.get("native_finish_reason") == "MAX_TOKENS":
            return cut_off(reply, self.spec.options)
        error = choice.get("error") or body.get("error") or choice.get("finish_reason") == "error"
        if reply.data is not None:
            return replace(reply, message="a reply broke off, so its last picture may be a draft") if error else reply
        if error:
            failure = from_error_object("the model's host failed mid-reply" if error is True else error)
            raise (
                RequestError(failure.message) if failure.is_congestion and reply.cost else failure
            )  # Billed after all.
        return replace(reply, message=_words(message) or choice.get("native_finish_reason"))

    def _by_image_route(self, request: Request, options: dict[str, Any]) -> Reply:
        config = options.pop("image_config", None)
        config = config if isinstance(config, dict) else {}
        shape = {
            name: value for name, value in config.items() if name in _IMAGE_CONFIG_NAMES.keys() - self._unsupported
        }
        arguments = {_IMAGE_CONFIG_NAMES[name]: value for name, value in shape.items()}
        arguments |= {name: value for name, value in options.items() if name not in _CHAT_OPTIONS}
        try:
            body = self._post(
                "/images", {"prompt": request.prompt, "input_references": [_picture_part(request)], **arguments}
            )
        except RequestError as failure:
            rejected = {name for name in shape if f"{_IMAGE_CONFIG_NAMES[name]}: not supported" in failure.message}
            if failure.status == 400 and rejected:
                self._unsupported.update(rejected)
                raise _to_send_again(failure) from failure
            if failure.status in (404, 405):
                raise RequestError(f"{self._chat_rejection}; and on the image route, {failure}", "fatal") from failure
            raise
        reply = self._reply(body, listed_urls(body))
        left_out = [name for name in _CHAT_OPTIONS if name in options]
        left_out += [f"image_config.{name}" for name in config if name not in shape]
        without = f", without {', '.join(left_out)}" if left_out else ""
        return replace(reply, message=reply.message or f"asked by the image route{without}")

    def _post(self, route: str, arguments: dict[str, Any]) -> Any:
        """The reply's JSON as it came: the SDK's types declare neither pictures nor cost."""
        try:
            return json.loads(self._client.post(route, body={"model": self.spec.id, **arguments}, cast_to=bytes))
        except Exception as error:
            raise classify(error) from error

    def _reply(self, body: dict[str, Any], urls: list[str]) -> Reply:
        usage = body.get("usage") or {}
        return replace(
            fetch_pictures(urls, self.spec),
            request_id=body.get("id"),
            served_model=body.get("model"),
            cost=usage.get("cost"),
            usage=usage or None,
        )


def _to_send_again(rejection: RequestError) -> RequestError:
    return RequestError(rejection.message, "unbilled", rejection.status, retry_after=0)


def _picture_part(request: Request) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": picture_url(request)}}


def _picture_urls(message: dict[str, Any]) -> Iterator[str]:
    """The answer comes last. Some gateways put pictures in the content, but `images` has the last word."""
    yield from _INLINE_PICTURE.findall(_words(message))
    for part in (*_parts(message), *(message.get("images") or [])):
        link = part.get("image_url")
        url = link.get("url") if isinstance(link, dict) else link
        if url:
            yield url


def _words(message: dict[str, Any]) -> str:
    return " ".join(part.get("text") or "" for part in _parts(message)).strip() or message.get("refusal") or ""


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content")
    return content if isinstance(content, list) else [{"text": content}]
