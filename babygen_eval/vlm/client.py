"""One question to the endpoint. A request is sent again only when it was turned away, and so not billed."""

import math
import re
import threading
from collections import Counter
from dataclasses import dataclass
from typing import Any

import openai

from babygen_eval.generate.failures import classify
from babygen_eval.generate.interface import ModelSpec, RequestError
from babygen_eval.generate.providers.openai import open_client
from babygen_eval.runtime.rate_limit import Pacer
from babygen_eval.runtime.secrets import redacted
from babygen_eval.vlm.replies import Answer, read_completion
from babygen_eval.vlm.rubrics import VERDICT_SCHEMA
from babygen_eval.vlm.settings import KEY_VARIABLE, VlmSettings

_OPTIONS: dict[str, Any] = {
    "temperature": 0,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "verdict", "strict": True, "schema": VERDICT_SCHEMA},
    },
}
# How an endpoint names an option that it will not take. The rubric asks for the same JSON in words.
_COMPLAINTS = {
    "temperature": re.compile("temperature", re.IGNORECASE),
    "response_format": re.compile("response.?format|schema|structured|json.mode|guided|grammar", re.IGNORECASE),
}
_REJECTED = (400, 404, 422)
_PAUSES = (0.5, 1, 2, 4)  # Seconds before each new try; the next scoring takes over after these.
_LONGEST_PAUSE = 300  # A longer wait is a spent quota.


@dataclass(frozen=True)
class Reply:
    answer: Answer
    served_model: str | None
    dropped: tuple[str, ...]


class Client:
    """Shared by threads."""

    def __init__(self, settings: VlmSettings, pacer: Pacer) -> None:
        self.usage: Counter[str] = Counter()  # Of every reply, with a verdict or not.
        self.cost: float | None = None
        self._endpoint, self._pacer, self._timeout = settings.endpoint, pacer, settings.timeout
        self._key = self._endpoint.key()
        spec = ModelSpec("vlm", self._endpoint.model, base_url=self._endpoint.url, timeout=settings.timeout)
        self._sdk = open_client(spec, self._key or "none")
        # The SDK fills these from OpenAI's variables, whichever host it talks to.
        self._headers: dict[str, Any] = {"Authorization": f"Bearer {self._key or 'none'}"}
        if self._endpoint.own_variable != "OPENAI_API_KEY":
            self._headers |= {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        self._dropped: tuple[str, ...] = ()
        self._was_reached = False
        self._lock = threading.Lock()

    def ask(self, content: list[dict[str, Any]]) -> Reply:
        """Raises `RequestError` for no reply, `NoVerdictError` for a useless one, or `StoppedError`."""
        dropped, pauses = self._dropped, list(_PAUSES)
        while True:
            self._pacer.take_turn()
            try:
                body = self._send(content, dropped)
                break
            except Exception as error:
                if option := _rejected_option(error, dropped):
                    dropped += (option,)
                else:
                    self._wait_or_raise(error, pauses)
        self._dropped = dropped  # Only now: an error that merely quotes the request must not cost the options.
        self._count(body)
        answer = read_completion(body)
        return Reply(answer, redacted(body["model"]) if body.get("model") else None, dropped)

    def _send(self, content: Any, dropped: tuple[str, ...]) -> Any:
        with self._lock:
            self.usage["requests"] += 1
        response = self._sdk.chat.completions.with_raw_response.create(
            model=self._endpoint.model,
            messages=[{"role": "user", "content": content}],
            extra_body={name: value for name, value in _OPTIONS.items() if name not in dropped},
            extra_headers=self._headers,
        )
        self._was_reached = True
        try:
            return response.http_response.json()
        except ValueError:
            raise RequestError("the reply is not JSON: is this an OpenAI-compatible server?") from None

    def _wait_or_raise(self, error: Exception, pauses: list[float]) -> None:
        failure = classify(error)
        self._was_reached |= failure.status is not None
        if failure.status == 401 and self._key is None:
            raise RequestError(f"{failure} (no key was sent; put this server's in {KEY_VARIABLE})", "fatal")
        if failure.kind == "fatal":
            raise failure
        if failure.kind != "unbilled" and failure.status != 429:
            timed_out = isinstance(error, openai.APITimeoutError)
            raise RequestError(f"no reply within {self._timeout:g} s") if timed_out else failure
        if (failure.retry_after or 0) > _LONGEST_PAUSE:
            raise RequestError(f"{failure} (the provider asks for a wait of over {_LONGEST_PAUSE} s)", "fatal")
        if not pauses:
            raise failure if self._was_reached else RequestError(failure.message, "fatal")
        pause = pauses.pop(0)
        self._pacer.hold(pause if failure.retry_after is None else failure.retry_after)

    def _count(self, body: Any) -> None:
        usage = body.get("usage") if isinstance(body, dict) else None
        if not isinstance(usage, dict):
            return
        with self._lock:
            for name in ("prompt_tokens", "completion_tokens"):
                self.usage[name] += usage[name] if isinstance(usage.get(name), int) else 0
            if isinstance(cost := usage.get("cost"), int | float) and math.isfinite(cost):
                self.cost = (self.cost or 0) + cost


def _rejected_option(error: Exception, dropped: tuple[str, ...]) -> str | None:
    """Looks in the whole body, since gateways wrap the words of the model's own host."""
    if not isinstance(error, openai.APIStatusError) or error.status_code not in _REJECTED:
        return None
    named = (name for name, complaint in _COMPLAINTS.items() if complaint.search(error.response.text))
    return next((name for name in named if name not in dropped), None)
