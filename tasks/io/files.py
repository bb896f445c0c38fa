"""Reading text as people save it, and writing files so that a crash leaves the old one or the new one."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from babygen_eval.tasks.errors import InputError

MAX_LINES_BYTES = 512 * 2**20  # For a file that is decoded a line at a time.
MAX_TEXT_BYTES = 128 * 2**20  # For one that is decoded whole: JSON values can take 25 times their text's room.
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".tif", ".tiff", ".avif")
Stamp = tuple[int, int, int]

_CONTENT = re.compile(r"[^\s\ufeff\x1a]")  # A BOM in mid-file comes from joining files; 0x1a ends DOS ones.
_LAST_COMMA = re.compile(r",(?=\s*\]\s*\Z)")  # Left behind by deleting an array's last row.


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
    try:
        return _decode(data, "strict")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not {error.encoding.upper()} text; save the file as UTF-8") from error


def _decode(data: bytes, errors: str) -> str:
    return data.decode(json.detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")


def read_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file or a JSON array, with its place (``file, line 3``) for messages."""
    for line, value in _json_values(path):
        for number, row in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{path}, row {number}" if isinstance(value, list) else f"{path}, line {line}"
            if not isinstance(row, dict):
                raise InputError(f"{place}: a row must be a JSON object")
            yield place, row


def _json_values(path: Path) -> Iterator[tuple[int, object]]:
    """The values that follow one another in a file, each with the line on which it starts."""
    text, decoder = _LAST_COMMA.sub("", read_text(path)), json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _CONTENT.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except RecursionError:
            raise InputError(f"{path}, line {line}: nested too deeply") from None
        except ValueError as error:
            raise InputError(f"{path}, line {line}: not valid JSON ({error})") from error
        yield line, value


def intact_rows(path: Path, skipped: Callable[[int], object] = lambda line: None) -> Iterator[dict[str, Any]]:
    """The whole rows of a JSON Lines file that a crash may have torn, or that a person has saved in another form.

    A file that is not there has none. `skipped` is told the number of each line that is no row.
    """
    if not path.is_file():
        return
    text = _decode(read_bytes(path, MAX_LINES_BYTES), "replace")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if _CONTENT.search(line)]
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


def natural_order(name: str) -> list[tuple[int, str]]:
    """Sort key that puts round10 after round9."""
    return [(int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())]


def frame_files(folder: Path) -> list[Path]:
    """The numbered pictures in a folder, in natural order. A broken link counts, so that it is reported."""
    frames = (
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PICTURE_SUFFIXES
        and re.match(r"(?!\.).*\d", path.stem)
        and (path.is_file() or not path.exists())
    )
    return sorted(frames, key=lambda path: natural_order(path.name))


def stamp_of(path: Path) -> Stamp | None:
    """Changes whenever the file does, and costs no reading. None if it is not there."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def file_hash(path: Path) -> str:
    """Of a file's bytes, or of a folder's frames in their order."""
    if path.is_dir():
        return hashlib.sha256(" ".join(["frames", *map(file_hash, frame_files(path))]).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
