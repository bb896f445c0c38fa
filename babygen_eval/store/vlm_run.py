"""The VLM's record in the manifest."""

from typing import Literal

from babygen_eval.store.versioned import Stored

VlmMode = Literal["ambiguous", "audit", "only"]


class VlmRun(Stored):
    """The VLM's part in one scoring. Requests, tokens and cost are that command's own: a cached reply is free."""

    model: str
    host: str
    mode: VlmMode
    rubric: str
    outputs: int  # That the mode selects.
    cached: int
    failures: dict[str, int]  # Outputs that got no verdict, by cause.
    unasked: int  # Left over when the command was stopped.
    requests: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None = None  # Where the endpoint states it.
    served_models: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()  # Options that the endpoint would not take.
