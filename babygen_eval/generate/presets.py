"""Presets and each family's default settings, read from TOML."""

import tomllib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, JsonValue, PositiveFloat, ValidationError

from babygen_eval.generate.interface import Media
from babygen_eval.generate.options import merged
from babygen_eval.generate.providers import PROVIDERS
from babygen_eval.tasks.errors import InputError, first_problem
from babygen_eval.tasks.io.files import read_text


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    media: Media | None = None
    sizes: list[str] = []
    options: dict[str, JsonValue] = {}


class Preset(_Settings):
    model: str = ""  # May be left out where a user's file only changes a built-in preset's settings.
    about: str = ""


class _Defaults(_Settings):
    match: list[str]


class PipelineDefaults(BaseModel):
    """For the local pipelines whose index holds `index`."""

    model_config = ConfigDict(extra="forbid")

    index: dict[str, JsonValue] = {}
    sizes: list[str] = []
    options: dict[str, JsonValue] = {}
    frames_per_second: PositiveFloat | None = None


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    presets: dict[str, Preset] = {}
    defaults: list[_Defaults] = []
    pipelines: list[PipelineDefaults] = []


@dataclass(frozen=True)
class Catalogue:
    presets: dict[str, Preset]
    defaults: list[_Defaults]
    pipelines: list[PipelineDefaults]

    def resolve(self, name: str) -> Preset:
        """A preset's name or PROVIDER:ID, with every default that applies to it filled in."""
        preset = self.presets.get(name, Preset(model=name))
        provider, _, model_id = preset.model.partition(":")
        if provider not in PROVIDERS or not model_id.strip():
            raise InputError(
                f"--model {name}: give PROVIDER:ID, where PROVIDER is one of {', '.join(PROVIDERS)}; "
                f"or a preset: {', '.join(self.presets)}"
            )
        settings: dict[str, Any] = {}
        for defaults in self.defaults:
            if any(fnmatchcase(preset.model.lower(), pattern.lower()) for pattern in defaults.match):
                settings = merged(settings, defaults.model_dump(exclude={"match"}, exclude_unset=True))
        return Preset.model_validate(merged(settings, preset.model_dump(exclude_unset=True)))

    def pipeline_defaults(self, index: dict[str, Any]) -> PipelineDefaults:
        """By what a checkpoint is, since its folder may have any name."""
        settings: dict[str, Any] = {}
        for defaults in self.pipelines:
            if all(index.get(name) == value for name, value in defaults.index.items()):
                settings = merged(settings, defaults.model_dump(exclude={"index"}, exclude_unset=True))
        return PipelineDefaults.model_validate(settings)


def load_catalogue(user_file: Path | None = None) -> Catalogue:
    built_in = _read(Path(__file__).with_name("presets.toml"))
    user = _read(user_file) if user_file else _File()
    presets = dict(built_in.presets)
    for name, preset in user.presets.items():
        if preset.model:
            presets[name] = preset
        elif name in presets:
            presets[name] = presets[name].model_copy(update=preset.model_dump(exclude_unset=True))
        else:
            raise InputError(f"{user_file}: presets.{name}.model is missing")
    return Catalogue(presets, built_in.defaults + user.defaults, built_in.pipelines + user.pipelines)


def _read(path: Path) -> _File:
    try:
        return _File.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML ({error})") from error
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from error
