"""Replies that a token limit cut off before their picture: a fault of the settings, and not the model's answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from babygen_eval.generate.interface import Reply

_LIMIT_OPTIONS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


@dataclass(frozen=True)
class CutOffReply(Reply):
    """Paid for, with no output. `message` names the limit."""


def cut_off(reply: Reply, options: Mapping[str, Any]) -> Reply:
    """What a reply amounts to if it ended at the token limit."""
    name = next((name for name in _LIMIT_OPTIONS if name in options), None)
    limit = f"the token limit ({name}={options[name]})" if name else "the model's own token limit"
    if reply.data is not None:
        return replace(reply, message=f"a reply reached {limit}, so its last picture may be a draft")
    remedy = f", or raise it with --option {name}=N" if name else ""
    message = f"the reply reached {limit} before its picture; run again{remedy}"
    return CutOffReply(**vars(replace(reply, message=message)))


def raised_limits(before: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, int]:
    """The limits that are higher in `now`. What was finished under a lower limit stands under a higher one."""
    pairs = {name: (before.get(name), now.get(name)) for name in _LIMIT_OPTIONS}
    return {
        name: new for name, (old, new) in pairs.items() if isinstance(old, int) and isinstance(new, int) and new > old
    }
