"""The VLM's record in the manifest."""

from typing import Literal

from babygen_eval.store.versioned import Stored

VlmMode = Literal["ambiguous", "audit", "only"]
VlmProtocol = Literal["built-in", "official"]
OFFICIAL_MAX_TOKENS = 200
UNRECORDED_HOST = "an unrecorded host"  # The first release cached verdicts without theirs.


class VlmRun(Stored):
    """The VLM's part in one scoring. Requests, tokens and cost are that command's own: a cached reply is free."""

    model: str
    host: str  # That gave the verdicts, cached or not; the one that was asked, if there are none.
    mode: VlmMode
    rubric: str  # A digest.
    rubric_file: str | None = None  # The user's, with its function.
    protocol: VlmProtocol | None = None  # None in the first release's record.
    max_tokens: int | None = None
    setup: str | None = None  # As in its opinions.
    outputs: int  # That the mode selects.
    cached: int
    other_hosts: tuple[str, ...] = ()  # Behind cached verdicts, besides the one that the command named.
    failures: dict[str, int]  # Outputs that got no verdict, by cause.
    unasked: int  # Left over when the command was stopped.
    drawn_answers: int = 0  # Outputs whose task has no answer image, so that its key was drawn.
    requests: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None = None  # Where the endpoint states it.
    served_models: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # Options that the endpoint would not take.
