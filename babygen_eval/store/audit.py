"""``audit.json``: the seed, size and model from which an audit's sample follows."""

import json
import secrets
from pathlib import Path

from pydantic import Field

from babygen_eval.store.rows import RESULTS_FORMAT
from babygen_eval.store.versioned import Stored, read_record
from babygen_eval.tasks.io.files import write_atomically

AUDIT_NAME = "audit.json"


class AuditPlan(Stored):
    format_version: int = RESULTS_FORMAT
    seed: str = Field(default_factory=lambda: secrets.token_hex(8))
    size: int = Field(ge=2)
    model: str | None = None  # None for all models together.


def read_plan(results: Path) -> AuditPlan | None:
    return read_record(results / AUDIT_NAME, AuditPlan, RESULTS_FORMAT, "delete it to draw a new sample")


def write_plan(results: Path, plan: AuditPlan) -> None:
    write_atomically(results / AUDIT_NAME, json.dumps(plan.stored()) + "\n")
