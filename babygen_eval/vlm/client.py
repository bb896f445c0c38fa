"""One question to the endpoint. A request is sent again only when it was turned away, and so not billed."""

import math
import re
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any

import openai

from babygen_eval.runtime.http_clients import openai_client
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.rate_limit import RateLimiter
from babygen_eval.runtime.retries import send_with_retries
from babygen_eval.vlm.rubrics import VERDICT_SCHEMA
from babygen_eval.vlm.settings import KEY_VARIABLE, Setup, VlmSettings

_RESPONSE_FORMAT = {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": VERDICT_SCHEMA}}
# How an endpoint names an option that it will not take. The rubric asks for the same JSON in words.
_REJECTION_PATTERNS = {
    "temperature": re.compile("temperature", re.IGNORECASE),
    "response_format": re.compile("response.?format|schema|structured|json.mode|guided|grammar", re.IGNORECASE),
    "max_tokens": re.compile("max_completion_tokens"),  # Its name for OpenAI's newer models; it is never left out.
}
_REJECTION_STATUSES = (400, 404, 422)


@dataclass(frozen=True)
class Reply:
    body: Any  # As it came.
    dropped: tuple[str, ...]


class Client:
    """Shared by threads."""

    def __init__(self, settings: VlmSettings, limiter: RateLimiter) -> None:
        self.usage: Counter[str] = Counter()  # Of every reply, with a verdict or not.
        self.cost: float | None = None
        self._endpoint, self._limiter, self._timeout = settings.endpoint, limiter, settings.timeout
        self._key = self._endpoint.key()
        self._sdk = openai_client(self._key or "none", self._endpoint.url, settings.timeout)
        # The SDK fills these from OpenAI's variables, whichever host it talks to.
        self._headers: dict[str, Any] = {"Authorization": f"Bearer {self._key or 'none'}"}
        if self._endpoint.provider_key_variable != "OPENAI_API_KEY":
            self._headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._setup = settings.setup
        self._dropped: tuple[str, ...] = ()
        self._was_reached = False
        self._lock = threading.Lock()

    def ask(self, content: list[dict[str, Any]]) -> Reply:
        """Raises `RequestError` for no reply, or `StoppedError`."""
        dropped = list(self._dropped)
        try:
            body = send_with_retries(
                lambda: self._send_dropping_options(content, dropped), _is_retryable, self._limiter
            )
        except RequestError as failure:
            if failure.kind == "unbilled" and not self._was_reached:  # Nothing is listening there.
                raise RequestError(failure.message, "fatal") from failure
            raise
        self._dropped = tuple(dropped)  # Only now: an error that merely quotes the request must not cost the options.
        self._count_usage(body)
        return Reply(body, tuple(option for option in dropped if option != "max_tokens"))

    def _send_dropping_options(self, content: Any, dropped: list[str]) -> Any:
        """Each option that the endpoint rejects is added to `dropped`, and the request is sent without it."""
        while True:
            options = _options(self._setup, dropped)
            try:
                return self._send(content, options)
            except Exception as error:
                if (option := _rejected_option(error, options)) is None:
                    raise self._explain(error) from error
                dropped.append(option)
            self._limiter.acquire()

    def _send(self, content: Any, options: dict[str, Any]) -> Any:
        with self._lock:
            self.usage["requests"] += 1
        response = self._sdk.chat.completions.with_raw_response.create(
            model=self._endpoint.model,
            messages=[{"role": "user", "content": content}],
            extra_body=options,
            extra_headers=self._headers,
        )
        self._was_reached = True
        try:
            return response.http_response.json()
        except ValueError:
            raise RequestError("the reply is not JSON: is this an OpenAI-compatible server?") from None

    def _explain(self, error: Exception) -> RequestError:
        failure = classify(error)
        self._was_reached |= failure.status is not None
        if failure.status == 401 and self._key is None:
            return RequestError(f"{failure} (no key was sent; put this server's in {KEY_VARIABLE})", "fatal")
        if failure.status == 404 and self._endpoint.url.endswith(self._endpoint.host):
            return RequestError(f"{failure} (--vlm-url usually ends in /v1)", "fatal")
        if failure.kind == "failed" and isinstance(error, openai.APITimeoutError):
            return RequestError(
                f"no reply within {self._timeout:g} s; a slow server needs a longer --vlm-timeout, "
                "a lower --vlm-concurrency or --vlm-max-tokens"
            )
        return failure

    def _count_usage(self, body: Any) -> None:
        usage = body.get("usage") if isinstance(body, dict) else None
        if not isinstance(usage, dict):
            return
        with self._lock:
            for name in ("prompt_tokens", "completion_tokens"):
                self.usage[name] += usage[name] if isinstance(usage.get(name), int) else 0
            if isinstance(cost := usage.get("cost"), int | float) and math.isfinite(cost):
                self.cost = (self.cost or 0) + cost


def _options(setup: Setup, dropped: list[str]) -> dict[str, Any]:
    options: dict[str, Any] = {"temperature": 0}
    if setup.protocol != "official":
        options["response_format"] = _RESPONSE_FORMAT
    if setup.max_tokens is not None:
        options["max_completion_tokens" if "max_tokens" in dropped else "max_tokens"] = setup.max_tokens
    return {name: value for name, value in options.items() if name not in dropped}


def _is_retryable(failure: RequestError) -> bool:
    return failure.kind == "unbilled" or (failure.kind == "failed" and failure.status == 429)


def _rejected_option(error: Exception, sent: dict[str, Any]) -> str | None:
    """Looks in the whole body, since gateways wrap the words of the model's own host."""
    if not isinstance(error, openai.APIStatusError) or error.status_code not in _REJECTION_STATUSES:
        return None
    named = (name for name, pattern in _REJECTION_PATTERNS.items() if pattern.search(error.response.text))
    return next((name for name in named if name in sent), None)
