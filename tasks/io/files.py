"""Reading text as people save it, and writing files so that a crash leaves the old one or the new one."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from babygen_eval.tasks.errors import InputError

MAX_TEXT_BYTES = 512 * 2**20
MAX_ROW_CHARACTERS = 2**20

_USUAL_ROW = 2**13  # Characters.
_LONGEST_TOKEN = 16  # A fault this near a window's end may only be a word or an escape that the window cut.
_SPACE = re.compile(r"[\s\ufeff\x1a]*")  # A BOM in mid-file comes from joining files; 0x1a ends DOS ones.
_DECODER = json.JSONDecoder()


def read_bytes(path: Path, limit: int, error_type: type[InputError] = InputError) -> bytes:
    """The whole of a regular file of at most `limit` bytes."""
    try:
        if not path.is_file():
            raise error_type(f"{path}: {'not a file' if path.exists() else 'no such file'}")
        if path.stat().st_size > limit:
            raise error_type(f"{path}: larger than the limit of {limit // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise error_type(f"{path}: {error.strerror}") from error


def check_folder(path: Path) -> None:
    if not path.is_dir():
        raise InputError(f"{path}: {'not a folder' if path.exists() else 'no such folder'}")


def read_text(path: Path) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Line ends become ``\\n``."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not {encoding.upper()} text; save the file as UTF-8") from error


def read_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file or a JSON array, with its place (``file, line 3``) for messages."""
    text = read_text(path)
    position, line, counted = _skip_space(text, 0), 1, 0
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        if text[position] == "[":
            position = yield from _array_rows(path, text, position)
        else:
            row, position = _decode_row(text, position, place := f"{path}, line {line}")
            yield place, row
        position = _skip_space(text, position)


def _array_rows(path: Path, text: str, position: int) -> Generator[tuple[str, dict[str, Any]], None, int]:
    """The rows of the array that opens at `position`, decoded one at a time. Returns where it ends."""
    position, number = _skip_space(text, position + 1), 0
    while not text.startswith("]", position):
        number += 1
        row, position = _decode_row(text, position, place := f"{path}, row {number}")
        yield place, row
        position = _skip_space(text, position)
        if not text.startswith((",", "]"), position):
            raise InputError(f"{place}: not valid JSON (a comma or the array's end must follow it)")
        position = _skip_space(text, position + text.startswith(",", position))
    return position + 1


def _decode_row(text: str, position: int, place: str, window: int = _USUAL_ROW) -> tuple[dict[str, Any], int]:
    """One object and where it ends. Only a window is decoded, since values take many times their text's room."""
    try:
        row, length = _DECODER.raw_decode(text[position : position + window])
    except RecursionError:
        raise InputError(f"{place}: nested too deeply") from None
    except json.JSONDecodeError as error:
        ran_out = error.pos > window - _LONGEST_TOKEN or error.msg.startswith("Unterminated string")
        if not ran_out or position + window >= len(text):
            in_file = json.JSONDecodeError(error.msg, text, position + error.pos)
            raise InputError(f"{place}: not valid JSON ({in_file})") from error
        if window == MAX_ROW_CHARACTERS:
            raise InputError(f"{place}: longer than the limit of {MAX_ROW_CHARACTERS:,} characters") from None
        return _decode_row(text, position, place, MAX_ROW_CHARACTERS)
    except ValueError as error:
        raise InputError(f"{place}: not valid JSON ({error})") from error
    if not isinstance(row, dict):
        raise InputError(f"{place}: a row must be a JSON object")
    return row, position + length


def intact_rows(path: Path, skipped: Callable[[int], object] = lambda line: None) -> Iterator[dict[str, Any]]:
    """The whole rows of a JSON Lines file that a crash may have torn, or that a person has saved in another form.

    A file that is not there has none. `skipped` is told the number of each line that is no row.
    """
    if not path.is_file():
        return
    data = read_bytes(path, MAX_TEXT_BYTES)
    text = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if _skip_space(line, 0) < len(line)]
    if lines and _whole_row(lines[0][1]) is None:
        with suppress(InputError):  # An array, or rows that are spread over several lines.
            yield from [row for _, row in read_rows(path)]
            return
    for number, line in lines:
        if (row := _whole_row(line)) is None:
            skipped(number)
        else:
            yield row


def _whole_row(line: str) -> dict[str, Any] | None:
    try:
        row = json.loads(line.strip("\ufeff\x1a"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def append_row(path: Path, row: dict[str, Any]) -> None:
    """Add one row durably. It starts a line of its own even after a torn one."""
    line = json.dumps(row, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
    try:
        with path.open("a+b") as file:
            if file.tell():
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else b"\n" + line
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error


def write_atomically(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, creating its folder. Text is written as UTF-8."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}-{threading.get_native_id()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error


def inside(root: Path, relative: str, field: str) -> Path:
    """`root / relative`, for a path from a user's file, which may have backslashes but must not lead out."""
    path = PurePosixPath(relative.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:", relative) or "\0" in relative:
        raise InputError(f"{field} {relative!r} must be a relative path inside the dataset's folder")
    return root.joinpath(*path.parts)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    return match.end() if match else position
