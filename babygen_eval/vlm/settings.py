"""Which VLM is asked, where, and with which key."""

import math
import os
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from babygen_eval.runtime.http_clients import OPENROUTER_URL, without_route
from babygen_eval.runtime.secrets import read_key
from babygen_eval.store.vlm_run import VlmMode
from babygen_eval.tasks.errors import InputError

KEY_VARIABLE = "BABYGEN_VLM_API_KEY"
_PROVIDER_URLS = {"openrouter": OPENROUTER_URL, "openai": "https://api.openai.com/v1"}
_HOST_VARIABLES = {r"(\w+\.)?openrouter\.ai": "OPENROUTER_API_KEY", r"(\w+\.)?api\.openai\.com": "OPENAI_API_KEY"}


@dataclass(frozen=True)
class Endpoint:
    model: str
    url: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def provider_key_variable(self) -> str | None:
        """The key variable of the provider that owns this address. Plain HTTP proves no owner."""
        parts = urlsplit(self.url)
        owners = (name for host, name in _HOST_VARIABLES.items() if re.fullmatch(host, parts.hostname or ""))
        return next(owners, None) if parts.scheme == "https" else None

    def key(self) -> str | None:
        """None for a server of the user's own when no key is set, since many need none."""
        if self.provider_key_variable is None:
            return read_key(KEY_VARIABLE) if os.environ.get(KEY_VARIABLE, "").strip() else None
        if not any(os.environ.get(name, "").strip() for name in (KEY_VARIABLE, self.provider_key_variable)):
            raise InputError(f"--vlm: {self.host} needs a key; set {self.provider_key_variable} or {KEY_VARIABLE}")
        return read_key(KEY_VARIABLE, self.provider_key_variable)


@dataclass(frozen=True)
class VlmSettings:
    endpoint: Endpoint
    mode: VlmMode
    concurrency: int
    timeout: float


def choose_vlm(
    model: str | None, url: str | None = None, mode: VlmMode | None = None, concurrency: int = 4, timeout: float = 120
) -> VlmSettings | None:
    """The settings that the ``--vlm`` options ask for; None without a model."""
    if model is None:
        if url is not None or mode is not None:
            raise InputError(f"{'--vlm-mode' if url is None else '--vlm-url'} needs --vlm MODEL")
        return None
    if not 0 < timeout < math.inf:
        raise InputError("--vlm-timeout must be a number of seconds above zero")
    return VlmSettings(_find_endpoint(model, url), mode or "ambiguous", concurrency, timeout)


def _find_endpoint(model: str, url: str | None) -> Endpoint:
    """`model` is an id, or PROVIDER:ID as in ``generate``. With neither provider nor `url` it is OpenRouter's."""
    provider, _, name = model.partition(":")
    if provider not in _PROVIDER_URLS:  # Ids hold colons too, as in llava:13b.
        provider, name = "openrouter", model
    if not name.strip():
        raise InputError("--vlm needs a model id")
    return Endpoint(name.strip(), _PROVIDER_URLS[provider] if url is None else _base_of(url))


def _base_of(url: str) -> str:
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[1-9]\d{0,4})?(/[^\s?#]*)?", url):
        raise InputError("--vlm-url must look like https://HOST/v1, with no password or query")
    try:
        _ = urlsplit(url).port
    except ValueError as error:
        raise InputError(f"--vlm-url: {error}") from error
    return without_route(url)
