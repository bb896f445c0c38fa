"""Read a verdict from a chat completion. Whatever is not plainly a verdict is a failure, never a guess."""

import json
import re
from dataclasses import dataclass
from typing import Any

from babygen_eval.runtime.secrets import redacted

_FINISHED = ("", "stop", "eos", "eos_token", "end_turn")  # Servers' words for a reply that ended by itself.
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
_TRUE_OR_FALSE = re.compile(r"(\*\*|)(true|false)\.?\1\.?", re.IGNORECASE | re.ASCII)
_MAX_QUOTE_LENGTH = 80


class NoVerdictError(Exception):
    """The message says why, as a clause."""


@dataclass(frozen=True)
class Answer:
    match: bool
    seen: str = ""  # The model's own words.


def read_completion(body: Any) -> Answer:
    choices = body.get("choices") if isinstance(body, dict) else None
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict) or not isinstance(message := choice.get("message"), dict):
        raise NoVerdictError("the reply is not a chat completion")
    if problem := choice.get("error") or body.get("error"):
        raise NoVerdictError(f"the reply holds an error: {_quote(problem)}")
    if message.get("refusal"):
        raise NoVerdictError(f"the model refused: {_quote(message['refusal'])}")
    if (ending := str(choice.get("finish_reason") or "").lower()) not in _FINISHED:
        raise NoVerdictError(f"the reply was cut off ({redacted(ending)})")
    content = message.get("content")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(text for text in texts if isinstance(text, str))
    return read_verdict(content if isinstance(content, str) else "")


def read_verdict(reply: str) -> Answer:
    """The whole reply must be True, False, or one JSON object whose ``match`` is a boolean."""
    text = _THINKING.sub("", reply).strip()
    if not text:
        raise NoVerdictError("the reply is empty")
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json").strip()
    if bare := _TRUE_OR_FALSE.fullmatch(text):
        return Answer(bare[2].lower() == "true")
    fields = _json_object(text)
    match, seen = fields.get("match"), fields.get("seen")
    if not isinstance(match, bool):
        raise NoVerdictError(f"the reply is no verdict: {_quote(text)}")
    return Answer(match, redacted(seen) if isinstance(seen, str) else "")


def _json_object(text: str) -> dict[str, Any]:
    """Empty unless `text` is one object that names each field once."""
    try:
        value = json.loads(text, object_pairs_hook=lambda pairs: dict(pairs) if len(dict(pairs)) == len(pairs) else {})
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _quote(said: object) -> str:
    line = redacted(said)
    return f"'{line[:_MAX_QUOTE_LENGTH]}{'...' if len(line) > _MAX_QUOTE_LENGTH else ''}'"
