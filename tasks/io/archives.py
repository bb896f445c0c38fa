"""Datasets that come as one file, a zip or Parquet, unpacked once into the user's cache."""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.files import file_hash, inside

MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 200_000
_LARGEST_MEMBER = 512 * 2**20


def cache_folder() -> Path:
    if chosen := os.environ.get("BABYGEN_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("babygen-eval", appauthor=False)


def unpacked(source: Path) -> Path:
    """The folder that holds the contents of a zip or Parquet file; any other path as it is."""
    if not source.is_file():
        return source
    by_magic: dict[bytes, Callable[[Path, Path], None]]
    by_magic = {b"PK\x03\x04": unpack_zip, b"PK\x05\x06": unpack_zip, b"PAR1": _unpack_parquet}
    with source.open("rb") as file:
        unpack = by_magic.get(file.read(4))
    if unpack is None:
        return source
    target = cache_folder() / "unpacked" / file_hash(source)[:24]
    if not target.is_dir():
        fill_folder(target, lambda draft: unpack(source, draft))
    return target


def fill_folder(target: Path, fill: Callable[[Path], object]) -> None:
    """Make `target` appear whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch:
        draft = Path(scratch, "contents")
        draft.mkdir()
        fill(draft)
        try:
            draft.rename(target)
        except OSError:
            if not target.is_dir():  # Else another process got there first.
                raise


def unpack_zip(archive: Path, folder: Path, name: str | None = None) -> None:
    """Members become plain files, never links, and none can be larger than it says."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = opened.infolist()
            _check_size(len(members), sum(member.file_size for member in members))
            for member in members:
                path = inside(folder, member.filename, "the member")
                if member.file_size > _LARGEST_MEMBER:
                    raise InputError(f"{member.filename} is larger than the limit of {_LARGEST_MEMBER // 2**20} MB")
                is_clutter = "__MACOSX" in path.relative_to(folder).parts or path.name.startswith("._")
                if not is_clutter and not member.filename.endswith(("/", "\\")):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with opened.open(member) as packed, path.open("wb") as file:
                        shutil.copyfileobj(packed, file)
    except (InputError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise InputError(f"{name or archive}: cannot be unpacked: {error}") from error


def _unpack_parquet(source: Path, folder: Path) -> None:
    parquet, arrow = import_extra("pyarrow.parquet", "parquet"), import_extra("pyarrow", "parquet")
    written = 0
    try:
        with parquet.ParquetFile(source) as table, (folder / "meta_data.jsonl").open("w", encoding="utf-8") as meta:
            groups = [table.metadata.row_group(index) for index in range(table.metadata.num_row_groups)]
            _check_size(table.metadata.num_rows, sum(group.total_byte_size for group in groups))
            rows = (row for batch in table.iter_batches(batch_size=8) for row in batch.to_pylist())
            for number, row in enumerate(rows, 1):
                for column in ("image", "answerImage"):
                    written += _write_picture(row, column, number, folder)
                _check_size(number, written)
                meta.write(json.dumps(row, default=lambda _: None) + "\n")
    except (InputError, arrow.ArrowException, OSError) as error:
        raise InputError(f"{source}: cannot be read as a dataset: {error}") from error


def _write_picture(row: dict[str, Any], column: str, number: int, folder: Path) -> int:
    """Replace a Hugging Face image cell by the path of a file. Outputs are named after its stem, so that is kept."""
    cell = row.get(column)
    data, name = (cell.get("bytes"), cell.get("path")) if isinstance(cell, dict) else (cell, None)
    if not isinstance(data, bytes):
        if column == "image":
            raise InputError(f"row {number} holds no picture in a column named image")
        row[column] = None
        return 0
    row[column] = f"{column}s/{number}/" + (PurePosixPath(str(name or "").replace("\\", "/")).name or f"{number}.png")
    path = inside(folder, row[column], column)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.write_bytes(data)


def _check_size(members: int, size: int) -> None:
    if members > MAX_MEMBERS:
        raise InputError(f"more than the limit of {MAX_MEMBERS:,} entries")
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"its contents exceed the limit of {MAX_UNPACKED_BYTES // 2**30} GB")
