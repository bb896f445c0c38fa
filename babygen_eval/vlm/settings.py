"""Which VLM is asked, where, how, and with which key."""

import math
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from babygen_eval.runtime.http_clients import OPENROUTER_URL, without_route
from babygen_eval.runtime.secrets import read_key
from babygen_eval.runtime.task_texts import TaskTexts, load_task_texts
from babygen_eval.store.vlm_run import OFFICIAL_MAX_TOKENS, VlmMode, VlmProtocol
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset, TaskFilter
from babygen_eval.vlm.rubrics import rubric_version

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
class Setup:
    """How the VLM is asked. Any change makes it another judge, whose verdicts are cached and counted apart."""

    rubric: TaskTexts | None = None  # The user's.
    protocol: VlmProtocol = "built-in"
    max_tokens: int | None = None

    @property
    def rubric_digest(self) -> str:
        return self.rubric.digest[:10] if self.rubric else rubric_version()

    @property
    def description(self) -> str | None:
        """What differs from the default."""
        parts = (
            self.rubric and f"rubric {self.rubric_digest}",
            self.protocol == "official" and "official protocol",
            self.max_tokens and f"{self.max_tokens} tokens",
        )
        return ", ".join(part for part in parts if isinstance(part, str)) or None


@dataclass(frozen=True)
class VlmSettings:
    endpoint: Endpoint
    mode: VlmMode
    concurrency: int
    timeout: float
    setup: Setup


def load_rubric(source: Path | None, dataset: Dataset, chosen: TaskFilter) -> TaskTexts | None:
    if source is None:
        return None
    return load_task_texts(source, "--vlm-rubric", dataset.tasks, chosen.apply(dataset.tasks))


def choose_vlm(
    model: str | None,
    url: str | None = None,
    mode: VlmMode | None = None,
    concurrency: int = 4,
    timeout: float = 120,
    protocol: VlmProtocol | None = None,
    max_tokens: int | None = None,
    rubric: TaskTexts | None = None,
) -> VlmSettings | None:
    """The settings that the ``--vlm`` options ask for; None without a model."""
    if model is None:
        options = {"url": url, "mode": mode, "protocol": protocol, "max-tokens": max_tokens, "rubric": rubric}
        if given := [name for name, value in options.items() if value is not None]:
            raise InputError(f"--vlm-{given[0]} needs --vlm MODEL")
        return None
    if not 0 < timeout < math.inf:
        raise InputError("--vlm-timeout must be a number of seconds above zero")
    if max_tokens is None and protocol == "official":
        max_tokens = OFFICIAL_MAX_TOKENS
    setup = Setup(rubric, protocol or "built-in", max_tokens)
    return VlmSettings(_find_endpoint(model, url), mode or "ambiguous", concurrency, timeout, setup)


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
