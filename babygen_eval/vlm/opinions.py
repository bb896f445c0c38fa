"""Which rows a mode sends, and what a VLM's reply then counts for."""

from babygen_eval.judges.judgement import Judgement
from babygen_eval.store.results import Results
from babygen_eval.store.rows import LocatedRow, Opinion, Row, vlm_judgement
from babygen_eval.store.vlm_run import VlmMode
from babygen_eval.vlm.cache import CachedReply

_UNREADABLE = ("unreadable_output", "unreadable_puzzle")


def is_selected(row: Row, mode: VlmMode) -> bool:
    """For a row whose earlier VLM opinions no longer bind. One that a person has decided is no longer ambiguous."""
    if row.output_hash is None or row.opinions[0].reason in _UNREADABLE:
        return False
    return mode != "ambiguous" or row.verdict == "ambiguous"


def with_reply(row: Row, reply: CachedReply | str, model: str, mode: VlmMode) -> Row:
    """`reply` is a verdict, or why there is none. It replaces this model's opinion, and goes before other models'."""
    if isinstance(reply, str):
        said = Judgement("error", "vlm_failed", f"The VLM gave no verdict: {reply.rstrip('.')}.")
        binding = mode == "only"
    else:
        said = vlm_judgement(reply.match, reply.seen or f"The VLM said {reply.match}.")
        binding = mode != "audit"
    others = [each for each in row.opinions if each.by == "vlm" and each.source != model]
    return _with_vlm_opinions(row, [Opinion.of("vlm", said, binding, source=model), *others])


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
