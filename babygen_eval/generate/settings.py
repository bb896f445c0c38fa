"""What the user chose for a generation run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from babygen_eval.generate.interface import ExecutionSettings, Media


@dataclass(frozen=True)
class ModelChoices(ExecutionSettings):
    """The user's choices about models, as given."""

    models: Sequence[str]
    name: str | None = None
    presets: Path | None = None
    prompt_template: Path | None = None
    media: Media | None = None
    sizes: Sequence[str] = ()
    options: dict[str, Any] = field(default_factory=dict)
    seed: int = 0
    steps: int | None = None
    guidance: float | None = None
    adapters: Sequence[str] = ()
    adapter_scale: float | None = None
    transformers: Sequence[str] = ()
    fixed_adapters: Sequence[str] = ()  # FILE or FILE:SCALE.


@dataclass(frozen=True)
class RequestLimits:
    attempts: int = 3  # Replies that may hold no output before a task counts as refused.
    concurrency: int | None = None  # None: 4 for hosted models, 1 for each replica of a local one.
    per_minute: float | None = None
