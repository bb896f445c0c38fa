"""Records on disk: how their fields are spelt, and reading them while refusing those of a later format."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from babygen_eval.tasks.errors import InputError, first_problem
from babygen_eval.tasks.io.files import intact_rows, read_text

Record = TypeVar("Record", bound=BaseModel)


class CamelCaseModel(BaseModel):
    """A record whose fields are camelCase on disk."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


class Stored(CamelCaseModel):
    """A record of a results folder. Fields that this version does not know are kept."""

    model_config = ConfigDict(extra="allow")


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def read_record(path: Path, model: type[Record], newest: int, remedy: str) -> Record | None:
    """A JSON file's one record, or None if there is no file. `remedy` tells the user what to do if it is damaged."""
    if not path.exists():
        return None
    try:
        fields = json.loads(read_text(path))
        check_format(path, fields, newest)
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{path}: damaged ({first_problem(error)}); {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}); {remedy}") from error


def read_log(path: Path, model: type[Record], newest: int) -> Iterator[Record]:
    """The records of a JSON Lines file. Torn and damaged rows are skipped."""
    for fields in intact_rows(path):
        yield from valid_records(path, fields, model, newest)


def valid_records(path: Path, fields: object, model: type[Record], newest: int) -> list[Record]:
    """The record that `fields` make, or none."""
    check_format(path, fields, newest)
    with suppress(ValidationError, InputError):
        return [model.model_validate(fields)]
    return []


def check_format(path: Path, fields: object, newest: int) -> None:
    version = fields.get("formatVersion") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > newest:
        raise InputError(f"{path}: written in format {version} by a newer babygen-eval; upgrade to read it")
