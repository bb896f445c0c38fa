"""Keys come from the environment and go nowhere but to their provider."""

import os
import re

from babygen_eval.runtime.printable import printable
from babygen_eval.tasks.errors import InputError

_SECRET_NAME = re.compile(r"(^|_)(api_?key|fal_key|token|secret|password)$", re.IGNORECASE)
_MIN_SECRET_LENGTH = 6  # Anything shorter is a placeholder, and hiding it would mangle ordinary words.
_MAX_MESSAGE_LENGTH = 500


def read_key(*variables: str) -> str:
    """The value of the first of `variables` that is set."""
    for variable in variables:
        if key := os.environ.get(variable, "").strip():
            if not re.fullmatch(r"[!-~]+", key):
                raise InputError(f"{variable} holds spaces or other characters that no key has; copy it again")
            return key
    raise InputError(f"{variables[0]} is not set; put your key in it (any value will do for a server that needs none)")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def redacted(text: object) -> str:
    """Somebody else's text as one short printable line with no key in it: providers quote keys back in errors."""
    line = str(text)
    values = [value.strip() for name, value in os.environ.items() if is_secret_name(name)]
    secrets = {part for value in values for part in (value, *value.split(":")) if len(part) >= _MIN_SECRET_LENGTH}
    for secret in sorted(secrets, key=len, reverse=True):
        line = line.replace(secret, "***")
    line = re.sub(r"(?<=://)[^/\s@]{1,200}@", "***@", line[: 20 * _MAX_MESSAGE_LENGTH])
    line = " ".join(printable(line).split())
    return line if len(line) <= _MAX_MESSAGE_LENGTH else line[: _MAX_MESSAGE_LENGTH - 3] + "..."
