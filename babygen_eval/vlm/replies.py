"""Read a verdict from a chat completion. Whatever is not plainly a verdict is a failure, never a guess."""

import json
import re
from dataclasses import dataclass
from typing import Any

from babygen_eval.judges.judgement import Verdict
from babygen_eval.runtime.secrets import redacted

_FINISHED = ("", "stop", "eos", "eos_token", "end_turn")  # Servers' words for a reply that ended by itself.
_END_OF_THINKING = "</think>"  # The opening tag may be in the chat template, and so not in the reply.
_TRUE_OR_FALSE = re.compile(r"(\*\*|)(true|false)\.?\1\.?", re.IGNORECASE | re.ASCII)
_MAX_QUOTE_LENGTH = 80


class NoVerdictError(Exception):
    """The message says why, as a clause."""


@dataclass(frozen=True)
class Answer:
    match: bool
    seen: str = ""  # The model's own words.


def read_completion(body: Any) -> Answer:
    if (choice := _first_choice(body)) is None:
        raise NoVerdictError("the reply is not a chat completion")
    if problem := choice.get("error") or body.get("error"):
        raise NoVerdictError(f"the reply holds an error: {_quote(problem)}")
    if refusal := choice["message"].get("refusal"):
        raise NoVerdictError(f"the model refused: {_quote(refusal)}")
    if (ending := str(choice.get("finish_reason") or "").lower()) not in _FINISHED:
        remedy = "; a larger --vlm-max-tokens gives it room" if ending in ("length", "max_tokens") else ""
        raise NoVerdictError(f"the reply was cut off ({redacted(ending)}){remedy}")
    return read_verdict(_text(choice))


def read_as_authors(body: Any) -> Verdict:
    """The official toolkit's rule: "true" anywhere in the text, else "false" anywhere, however the reply ended."""
    text = _text(choice).lower() if (choice := _first_choice(body)) else ""
    return "correct" if "true" in text else "incorrect" if "false" in text else "error"


def read_verdict(reply: str) -> Answer:
    """The whole reply, or all that follows its thinking, must be True, False, or a JSON object with ``match``."""
    text = reply.split(_END_OF_THINKING, 1)[-1].strip()
    if answer := _plain_verdict(reply.strip()) or _plain_verdict(text):  # A whole verdict may quote the tag.
        return answer
    raise NoVerdictError(f"the reply is no verdict: {_quote(text)}" if text else "the reply is empty")


def _first_choice(body: Any) -> dict[str, Any] | None:
    choices = body.get("choices") if isinstance(body, dict) else None
    choice = choices[0] if isinstance(choices, list) and choices else None
    return choice if isinstance(choice, dict) and isinstance(choice.get("message"), dict) else None


def _text(choice: dict[str, Any]) -> str:
    content = choice["message"].get("content")
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict) and part.get("type") == "text")
        content = "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _plain_verdict(text: str) -> Answer | None:
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json").strip()
    if bare := _TRUE_OR_FALSE.fullmatch(text):
        return Answer(bare[2].lower() == "true")
    fields = _json_object(text)
    match, seen = fields.get("match"), fields.get("seen")
    return Answer(match, redacted(seen) if isinstance(seen, str) else "") if isinstance(match, bool) else None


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
