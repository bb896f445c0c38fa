"""Keys as JSON files."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from babygen_eval.tasks.errors import InputError, first_problem
from babygen_eval.tasks.io.dataset import TaskId
from babygen_eval.tasks.io.files import read_text
from babygen_eval.tasks.keys import Key, LinksKey, PathKey, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.base import KEY_FORMAT

BUNDLED = Path(__file__).parent.parent / "bundled"
_CLASSES: dict[str, type[Key]] = {
    "select": SelectKey,
    "path": PathKey,
    "links": LinksKey,
    "text": TextKey,
    "region": RegionKey,
}


def bundled_key_file(task_id: TaskId) -> Path | None:
    path = BUNDLED / f"{task_id}.json"
    return path if path.is_file() else None


def load_key(path: Path) -> Key:
    return parse_key(read_text(path), str(path))


def parse_key(text: str, name: str = "key") -> Key:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid JSON ({error})") from error
    if not isinstance(fields, dict) or str(fields.get("kind")) not in _CLASSES:
        raise InputError(f"{name}: not a key; its kind must be one of {', '.join(_CLASSES)}")
    if fields.get("format") != KEY_FORMAT:
        raise InputError(f"{name}: key format {fields.get('format')!r} is unknown; this version reads {KEY_FORMAT}")
    try:
        return _CLASSES[fields["kind"]].model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{name}: {first_problem(error)}") from error


def format_key(key: Key) -> str:
    """JSON with one option, node, edge, blank or area to a line, and no default values."""
    fields = {"format": key.format, "kind": key.kind, **key.model_dump(mode="json", exclude_defaults=True)}
    return "{\n" + ",\n".join(f'  "{name}": {_format_field(value)}' for name, value in fields.items()) + "\n}\n"


def _format_field(value: Any) -> str:
    if isinstance(value, dict):
        return "{\n" + ",\n".join(f"    {_inline(name)}: {_inline(each)}" for name, each in value.items()) + "\n  }"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(f"    {_inline(each)}" for each in value) + "\n  ]"
    return _inline(value)


def _inline(value: Any) -> str:
    return json.dumps(_rounded(value), ensure_ascii=False)


def _rounded(value: Any) -> Any:
    match value:
        case float():
            return int(value) if value.is_integer() else round(value, 2)
        case list():
            return [_rounded(each) for each in value]
        case dict():
            return {name: _rounded(each) for name, each in value.items()}
    return value
