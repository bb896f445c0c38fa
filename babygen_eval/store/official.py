"""Recognise the official toolkit's files in a results folder, which are never overwritten."""

import json
from itertools import count
from pathlib import Path

from babygen_eval.store.manifest import MANIFEST_NAME
from babygen_eval.store.results import EVAL_NAME
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.files import intact_rows, read_text


def official_files(out: Path) -> list[Path]:
    """Results that the official toolkit wrote here."""
    rounds = sorted(out.glob(f"*/*/{EVAL_NAME}"))
    has_manifest = (out / MANIFEST_NAME).exists()
    files = [path for path in rounds if not _is_our_round(path, has_manifest)]
    summary = out / "summary.json"
    if not (_is_our_summary(summary) if summary.exists() else has_manifest):
        files += [path for path in (summary, out / "summary.txt") if path.exists()]
    return files


def protect_official_results(out: Path, overwrite: bool) -> None:
    """Refuse a folder with another tool's results, or with `overwrite` set those aside as ``*.official``."""
    for path in official_files(out):
        if not overwrite:
            raise InputError(f"{path}: written by another tool; choose another --out, or pass --overwrite")
        set_aside_official(path)


def set_aside_official(path: Path) -> None:
    names = (path.with_name(f"{path.name}.official{number or ''}") for number in count())
    path.rename(next(name for name in names if not name.exists()))


def _is_our_round(path: Path, has_manifest: bool) -> bool:
    first = next(intact_rows(path), None)
    if first is None:  # The manifest is written before any row.
        return has_manifest or not path.stat().st_size
    return "formatVersion" in first


def _is_our_summary(path: Path) -> bool:
    try:
        return "format_version" in json.loads(read_text(path))
    except (InputError, ValueError, TypeError):
        return False
