"""``report.html``: one file, with its pictures inside, that can be sent to a colleague."""

import base64
import hashlib
import html
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import Any

from babygen_eval.report.formats.html import render
from babygen_eval.report.tables import Document
from babygen_eval.runtime.progress import Progress
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import load_dataset
from babygen_eval.tasks.io.files import write_atomically

MOST_CARDS = 300
PICTURE_BUDGET = 18_000_000  # Characters of base64, which keeps the page under 20 MB.
_CARD_ZOOM = 1.2
_OVERLAY = re.compile(r'data-overlay="(\w+)" src="data:image/jpeg;base64,([^"]+)"')  # As in gallery.html.
_PROMPT = re.compile(r'data-prompt="([^"]+)">([^<]*)<')
_PROMPT_LENGTH = 1000  # Characters; the benchmark's longest has 282.


def write_page(
    path: Path,
    document: Document,
    charts: Mapping[str, bytes],
    results: Results | None,
    workers: int,
    progress: Progress,
) -> None:
    """`charts` are SVG, by description. With `results`, the page ends with a sample of their overlays."""
    earlier, gallery = _read_page(path), {}
    if results:
        # Drawing is slow, and the outputs may have moved, so what earlier pages hold is used again.
        own = results.folder / path.name
        pages = earlier + ("" if own == path else _read_page(own))
        gallery = _gallery(results, dict(_OVERLAY.findall(pages)), workers, progress)
        gallery["prompts"] = {task: html.unescape(text) for task, text in _PROMPT.findall(pages)} | _prompts(results)
    pictures = {description: base64.b64encode(svg).decode() for description, svg in charts.items()}
    page = render("report.html", document=document, charts=pictures, **gallery)
    if page != earlier:
        write_atomically(path, page)


def _read_page(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def _prompts(results: Results) -> dict[str, str]:
    """By task id; none if the dataset has moved."""
    with suppress(InputError):
        if path := results.data_path():
            return {
                str(task.id): task.prompt[:_PROMPT_LENGTH] + "…" * (len(task.prompt) > _PROMPT_LENGTH)
                for task in load_dataset(path).tasks
            }
    return {}


def _gallery(results: Results, overlays: dict[str, str], workers: int, progress: Progress) -> dict[str, Any]:
    """What ``gallery.html`` shows. `overlays`, in base64 by `_overlay_id`, gains those that it lacks."""
    from babygen_eval.report.pictures import draw_overlays

    rows = _spread(results.rows())
    sample = [(each, _overlay_id(each.row)) for each in rows[:MOST_CARDS]]
    lacking = [each for each, overlay_id in sample if each.row.evidence and overlay_id not in overlays]
    problems = {}
    for done, (each, picture) in enumerate(draw_overlays(results, lacking, ".jpg", workers, _CARD_ZOOM), 1):
        if isinstance(picture, bytes):
            overlays[_overlay_id(each.row)] = base64.b64encode(picture).decode()
        elif picture:
            problems[_overlay_id(each.row)] = picture
        progress("Drawing the report", done, len(lacking))
    sizes = accumulate(len(overlays.get(overlay_id, "")) for _, overlay_id in sample)
    shown = sum(size <= PICTURE_BUDGET for size in sizes)
    return {"sample": sample[:shown], "total": len(rows), "overlays": overlays, "problems": problems}


def _spread(rows: Sequence[LocatedRow]) -> list[LocatedRow]:
    """All rows, in an order whose every beginning is spread over verdicts, models and subtypes."""
    strata = defaultdict(list)
    for each in rows:
        row = each.row
        strata[row.missing, row.verdict not in ("ambiguous", "error"), row.subtype, row.verdict, each.model].append(
            each
        )
    turns = zip_longest(*(strata[stratum] for stratum in sorted(strata)))
    return sorted((each for turn in turns for each in turn if each), key=lambda each: each.row.missing)


def _overlay_id(row: Row) -> str:
    """A digest of all that an overlay is drawn from."""
    return hashlib.sha256(json.dumps([row.output_hash, row.evidence], sort_keys=True).encode()).hexdigest()[:16]
