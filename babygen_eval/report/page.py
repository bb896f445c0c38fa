"""``report.html``: one file, with its pictures inside, that can be sent to a colleague."""

import base64
import hashlib
from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

from babygen_eval.report import tables
from babygen_eval.report.templating import render
from babygen_eval.runtime.progress import Progress
from babygen_eval.runtime.workers import map_in_processes
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.files import write_atomically

MOST_CARDS = 300
PICTURE_BUDGET = 18_000_000  # Characters of base64, which keeps the page under 20 MB.
_CARD_ZOOM = 1.2
_Card = tuple[str, str, Row]


def write_page(path: Path, results: Results, summary: Summary, workers: int, progress: Progress) -> None:
    rows = results.rows()
    cards = _sample(rows)[:MOST_CARDS]
    context = {
        "tables": [tables.leaderboard(summary), tables.by_round(summary)],
        "groups": [tables.by_group(summary, name) for name in summary["models"]],
        "caveats": tables.caveats(results, summary),
        "provenance": tables.provenance(summary),
        "note": summary["note"],
        "total": len(rows),
    }
    # Drawing is the slow part, so a page that would come out the same is left alone.
    places = [results.output_path(*card) for card in cards]
    present = [place is not None and place.is_file() for place in places]
    shown = [(model, name, row.output_hash, row.key_hash, row.opinions) for model, name, row in cards]
    frame = render("report.html", **context, cards=[], digest="")
    digest = hashlib.sha256(ascii((frame, shown, present)).encode()).hexdigest()
    if _starts_with_digest(path, digest):
        return
    pictures = _draw(cards, places, workers, progress)
    kept, size = [], 0
    for model, name, row in cards:
        picture = pictures.get((model, name, row.task_id))
        source = base64.b64encode(picture).decode() if isinstance(picture, bytes) else ""
        if (size := size + len(source)) > PICTURE_BUDGET:
            break
        why_none = picture if isinstance(picture, str) else ""
        kept.append({"model": model, "round": name, "row": row, "picture": source, "why_none": why_none})
    write_atomically(path, render("report.html", **context, cards=kept, digest=digest))


def _sample(rows: list[_Card]) -> list[_Card]:
    """All rows, in an order whose every beginning is spread over verdicts, models and subtypes."""
    strata = defaultdict(list)
    for model, name, row in rows:
        strata[row.missing, row.verdict not in ("ambiguous", "error"), row.subtype, row.verdict, model].append(
            (model, name, row)
        )
    turns = zip_longest(*(strata[stratum] for stratum in sorted(strata)))
    return sorted((card for turn in turns for card in turn if card), key=lambda card: card[2].missing)


def _draw(
    cards: list[_Card], places: list[Path | None], workers: int, progress: Progress
) -> dict[tuple[str, str, object], bytes | str | None]:
    from babygen_eval.report.pictures import OverlayOrder, fill_order

    orders = [
        OverlayOrder(model, name, row, place, ".jpg", _CARD_ZOOM)
        for (model, name, row), place in zip(cards, places, strict=True)
        if row.evidence
    ]
    pictures: dict[tuple[str, str, object], bytes | str | None] = {}
    for order, picture in map_in_processes(fill_order, orders, workers):
        pictures[order.model, order.round, order.row.task_id] = picture
        progress("Drawing the report", len(pictures), len(orders))
    return pictures


def _starts_with_digest(path: Path, digest: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return digest.encode() in file.read(400)
