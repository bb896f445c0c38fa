"""Which rows a mode sends, and what a VLM's reply then counts for."""

from typing import NamedTuple

from babygen_eval.judges.judgement import Judgement, Verdict
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Opinion, Row, vlm_judgement
from babygen_eval.store.vlm_run import VlmMode
from babygen_eval.vlm.cache import CachedReply
from babygen_eval.vlm.settings import VlmSettings

_UNREADABLE = ("unreadable_output", "unreadable_puzzle")


class Failure(NamedTuple):
    """Why an output has no verdict. It is never cached."""

    cause: str
    host: str | None = None  # None if no request was sent.
    authors_reading: Verdict | None = None  # None if no reply came.


def is_selected(row: Row, mode: VlmMode) -> bool:
    """For a row whose earlier VLM opinions no longer bind. One that a person has decided is no longer ambiguous."""
    if row.output_hash is None or row.opinions[0].reason in _UNREADABLE:
        return False
    return mode != "ambiguous" or row.verdict == "ambiguous"


def with_reply(row: Row, reply: CachedReply | Failure, settings: VlmSettings) -> Row:
    """`reply` replaces this model's opinion, and goes before other models'."""
    model, mode = settings.endpoint.model, settings.mode
    if isinstance(reply, Failure):
        said = Judgement("error", "vlm_failed", f"The VLM gave no verdict: {reply.cause.rstrip('.')}.")
        binding = mode == "only"
    else:
        said = vlm_judgement(reply.match, reply.seen or f"The VLM said {reply.match}.")
        binding = mode != "audit"
    others = [each for each in row.opinions if each.by == "vlm" and each.source != model]
    origin = {"source": model, "host": reply.host, "setup": settings.setup.description}
    opinion = Opinion.of("vlm", said, binding, authors_reading=reply.authors_reading, **origin)
    return _with_vlm_opinions(row, [opinion, *others])


def with_earlier_opinions(new: LocatedRow, stored: Results) -> LocatedRow:
    """The row as the CV judge leaves it: what VLMs have said of the same output and key stays, but decides nothing."""
    row, old = new.row, stored.find(new.model, new.round, new.row.task_id)
    if old is None or not old.opinion("vlm") or (old.output_hash, old.key_hash) != (row.output_hash, row.key_hash):
        return new
    kept = [each.model_copy(update={"binding": False}) for each in old.opinions if each.by == "vlm"]
    return new._replace(row=_with_vlm_opinions(row, kept))


def _with_vlm_opinions(row: Row, vlms: list[Opinion]) -> Row:
    cv, *rest = (each for each in row.opinions if each.by != "vlm")
    return row.model_copy(update={"opinions": (cv, *vlms, *rest)})
