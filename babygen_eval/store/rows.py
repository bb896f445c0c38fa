"""One row of ``eval.jsonl``."""

from typing import Any, Literal, NamedTuple, Self

from babygen_eval.judges.judgement import Judgement, Verdict
from babygen_eval.store.versioned import Stored
from babygen_eval.tasks.io.dataset import TaskId, normalise_id

RESULTS_FORMAT = 1
TORCHVISION = "torchvision"  # The standard weights of LPIPS.
Decider = Literal["cv", "vlm", "human"]
KeySource = Literal["custom", "dataset", "bundled", "derived"]
_AUTHORITY: tuple[Decider, ...] = ("cv", "vlm", "human")


class Opinion(Stored):
    by: Decider
    verdict: Verdict
    reason: str  # A `Reason`, or one that a later release has added.
    explanation: str
    score: float = 0.0
    binding: bool = True  # False for an opinion that is on record but decides nothing, as in an audit.
    source: str | None = None  # Which VLM.
    host: str | None = None  # Where it was asked, however long ago.
    setup: str | None = None  # How it was asked, unless with the built-in rubric and protocol and no token limit.
    authors_reading: Verdict | None = None  # What the official toolkit would have made of its reply.

    @classmethod
    def of(cls, by: Decider, said: Judgement, binding: bool = True, **origin: Any) -> Self:
        return cls(
            by=by,
            verdict=said.verdict,
            reason=said.reason,
            explanation=said.explanation,
            score=round(float(said.score), 4),
            binding=binding,
            **origin,
        )

    @property
    def is_vlm_verdict(self) -> bool:
        """A failed call is no verdict, and the official toolkit asks nothing about a missing output."""
        return self.by == "vlm" and self.reason not in ("vlm_failed", "missing_output")

    @property
    def vlm_name(self) -> str | None:
        """One model under two rubrics is two judges."""
        return f"{self.source} ({self.setup})" if self.setup else self.source


class Fidelity(Stored):
    """LPIPS distances: 0 for a perfect copy. No verdict depends on them."""

    net: str
    weights: str  # `TORCHVISION`, or the beginning of the SHA-256 of the user's file.
    method: int
    repaint: float  # From the puzzle, outside the marks.
    piece: float | None = None  # Of a painted-in piece from the right one.
    ssim: float | None = None  # Structural similarity of the pictures that `repaint` compares: 1 for a perfect copy.

    @property
    def metric(self) -> tuple[str, str, int]:
        return self.net, self.weights, self.method


class EarlierReview(Stored):
    """What a person said of an output that has since been replaced. It decides nothing."""

    output_hash: str
    verdict: Literal["correct", "incorrect"] | None = None
    note: str = ""
    time: str


class Row(Stored):
    """The verdict is that of the highest binding opinion: a person's, else a VLM's, else the CV judge's."""

    task_id: TaskId
    type: str
    subtype: str
    opinions: tuple[Opinion, ...]
    format_version: int | None = RESULTS_FORMAT  # None for a row of the official toolkit.
    kind: str | None = None
    output: str | None = None  # Relative to the round's folder of outputs.
    output_hash: str | None = None
    key_source: KeySource | None = None
    key_hash: str | None = None  # Covers the puzzle, the prompt, the key file and the answer image.
    key_conflict: str | None = None  # Why the dataset's answer image fails the bundled key.
    key_warning: str | None = None
    judge_version: str | None = None
    earlier_review: EarlierReview | None = None
    fidelity: Fidelity | None = None
    evidence: dict[str, Any] | None = None  # An `Evidence`, parsed only when it is drawn.

    @property
    def decision(self) -> Opinion:
        return max(self.opinions, key=lambda opinion: (opinion.binding, _AUTHORITY.index(opinion.by)))

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def missing(self) -> bool:
        return self.opinions[0].reason in ("missing_output", "refused")

    @property
    def verdict_lapsed(self) -> bool:
        """A person's verdict was on an earlier version of the output, and none has taken its place."""
        return bool(self.earlier_review and self.earlier_review.verdict and not self.opinion("human"))

    def opinion(self, by: Decider) -> Opinion | None:
        return next((opinion for opinion in self.opinions if opinion.by == by), None)

    def with_opinion(self, by: Decider, opinion: Opinion | None) -> Self:
        """A copy in which the opinion of `by` is replaced, or withdrawn."""
        if opinion == self.opinion(by):
            return self
        opinions = [each for each in self.opinions if each.by != by] + ([opinion] if opinion else [])
        opinions.sort(key=lambda each: _AUTHORITY.index(each.by))
        return self.model_copy(update={"opinions": tuple(opinions)})

    def stored(self) -> dict[str, Any]:
        """The official fields and the decision first, then the rest."""
        decision = self.decision
        auto_eval = {"correct": True, "incorrect": False}.get(decision.verdict)
        head = {
            "taskId": self.task_id,
            "type": self.type,
            "subtype": self.subtype,
            "autoEval": auto_eval,
            "error": decision.explanation if self.missing or decision.verdict == "error" else None,
            "response": None if auto_eval is None or self.missing else str(auto_eval),
            "missing_generation": self.missing,
            "verdict": decision.verdict,
            "reason": decision.reason,
            "explanation": decision.explanation,
            "decidedBy": decision.by,
            "score": decision.score,
        }
        return head | super().stored()

    @classmethod
    def parse(cls, fields: dict[str, Any]) -> Self:
        """Read a stored row, ours or the official toolkit's."""
        if "formatVersion" not in fields:
            return cls(
                task_id=normalise_id(fields.get("taskId")),
                type=fields.get("type") or "Unknown",
                subtype=fields.get("subtype") or "Unknown",
                opinions=(Opinion.of("vlm", _official_judgement(fields)),),
                format_version=None,
            )
        return cls.model_validate({name: value for name, value in fields.items() if name not in _DERIVED_FIELDS})


class LocatedRow(NamedTuple):
    """A row with the model and round that it belongs to."""

    model: str
    round: str
    row: Row


_DERIVED_FIELDS = {
    *("autoEval", "error", "response", "missing_generation"),
    *("verdict", "reason", "explanation", "decidedBy", "score"),
}


def vlm_judgement(match: bool, explanation: str) -> Judgement:
    """A VLM only says whether an output matches the right answer."""
    return (
        Judgement("correct", "match", explanation, 1) if match else Judgement("incorrect", "vlm_mismatch", explanation)
    )


def _official_judgement(fields: dict[str, Any]) -> Judgement:
    said, error = fields.get("autoEval"), str(fields.get("error") or "The official judge gave no verdict.")
    if fields.get("missing_generation"):
        return Judgement("incorrect", "missing_output", error)
    if not isinstance(said, bool):
        return Judgement("error", "vlm_failed", error)
    return vlm_judgement(said, f"The official judge said {said}.")
