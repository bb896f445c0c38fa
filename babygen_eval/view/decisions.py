"""What a person does to one output, as the lines that it adds to the review log. `history` is its lines so far."""

import secrets
from collections.abc import Sequence
from typing import Literal

from babygen_eval.store.reviews import Review
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.view.ids import short_digest

History = Sequence[Review]
HumanVerdict = Literal["correct", "incorrect"]


def standing(history: History) -> Review | None:
    """The verdict that holds, if any."""
    return history[-1] if history and history[-1].verdict else None


def blind_answer(history: History) -> Review | None:
    """The last answer given in an audit, unless it was undone there."""
    return standing([review for review in history if review.blind])


def audit_answer(history: History) -> Review | None:
    """What the audit counts: the blind answer, as the person has since corrected or withdrawn it."""
    return standing(history) if blind_answer(history) else None


def note_of(history: History) -> str:
    return history[-1].note if history else ""


def decision_id(review: Review | None) -> str:
    """Empty for no decision. Lines of earlier releases have no id."""
    return "" if review is None else review.id or short_digest(review.time, review.verdict, review.blind)


def check_seen(holds: Review | None, seen: str | None) -> None:
    """`seen` is the decision that the page showed. A request that does not say overrules whatever holds."""
    if holds and seen not in (None, decision_id(holds)):
        noted = f", with the note “{holds.note}”" if holds.note else ""
        raise InputError(
            f"Meanwhile this output was marked {holds.verdict} in another tab or viewer{noted}. "
            "Yours was not saved; give it again to overrule that."
        )


def decide(row: Row, history: History, verdict: HumanVerdict | None, note: str | None, blind: bool) -> list[Review]:
    """Without a `note`, the one that is there stays."""
    note = note_of(history) if note is None else note.strip()
    added = [_line(row, verdict=verdict, note=note, blind=blind, id=secrets.token_hex(6))]
    if blind and verdict is None:  # A verdict given outside the audit stands again.
        added += [review for review in history if not review.blind][-1:]
    return added


def annotate(row: Row, history: History, note: str, was: str) -> list[Review]:
    """Replace the note `was`. One that another tab has written meanwhile is kept beside the new one."""
    note, current = note.strip(), note_of(history)
    if current not in was and current not in note:
        note = current if note in current else f"{current} / {note}"
    if note == current:
        return []
    return [(history[-1] if history else _line(row)).model_copy(update={"note": note})]


def undo(row: Row, history: History, decision: str) -> list[Review]:
    """Restate what held before the decision, which must still be the last. The note stays."""
    if not history or history[-1].id != decision:
        holds = standing(history)
        since = f"marked {holds.verdict}" if holds else "withdrawn"
        raise InputError(f"That verdict has since been {since} elsewhere, so nothing was undone.")
    before = history[: next(index for index, review in enumerate(history) if review.id == decision)]
    restated = [before[-1] if before else _line(row)]
    if history[-1].blind and not restated[0].blind:
        restated.insert(0, blind_answer(before) or _line(row, blind=True))
    return [review.model_copy(update={"note": note_of(history)}) for review in restated]


def _line(row: Row, **fields: object) -> Review:
    return Review.model_validate({"task_id": row.task_id, "output_hash": row.output_hash, **fields})
