"""The VLM's section of ``summary.json``: what it was asked, who answered, and how it compares with the CV judge."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from babygen_eval.stats.two_judges import VlmOpinion, compare_with_cv
from babygen_eval.store.results import Results, Rows
from babygen_eval.store.rows import LocatedRow, Opinion, Row
from babygen_eval.store.vlm_run import UNRECORDED_HOST, VlmRun
from babygen_eval.tasks.io.dataset import TaskId


def summarise_vlm(
    results: Results, task_ids: Sequence[TaskId], counted: Mapping[str, Mapping[str, Rows]]
) -> dict[str, Any] | None:
    """The latest command's record, and figures from the rows of every shard and scoring that asked the same way.

    `counted` holds the rounds that are in each model's mean.
    """
    run = results.manifest.vlm if results.manifest else None
    if run is None:
        return None
    wanted = set(task_ids)
    asked = [
        VlmOpinion(LocatedRow(model, name, row), opinion)
        for model, name, rows in results.rounds()
        for row in rows.values()
        if row.task_id in wanted and (opinion := _opinion_in(row, run))
    ]
    opinions = [each.opinion for each in asked]
    unrecorded = UNRECORDED_HOST if run.protocol else run.host  # The first release knew only the latest host.
    hosts = Counter(each.host or unrecorded for each in opinions if each.is_vlm_verdict)
    return {
        **run.model_dump(mode="json"),
        "host": " and ".join(sorted(hosts)) or run.host,
        "failed": sum(run.failures.values()),
        "verdicts": hosts.total(),
        "verdicts_by_host": dict(sorted(hosts.items())),
        "no_verdict": len(opinions) - hosts.total(),
        "read_otherwise": _read_otherwise(opinions),
        "comparison": None if run.mode == "ambiguous" else compare_with_cv(asked, counted, task_ids),
    }


def _opinion_in(row: Row, run: VlmRun) -> Opinion | None:
    """Not one under another rubric, nor one that an earlier audit left on a row which this mode never sends."""
    opinion = next((each for each in row.opinions if (each.source, each.setup) == (run.model, run.setup)), None)
    return opinion if opinion and (run.mode != "ambiguous" or opinion.binding or row.verdict == "ambiguous") else None


def _read_otherwise(opinions: Sequence[Opinion]) -> int | None:
    """Replies of which the authors' rule makes another verdict, or one where we see none. None if it is not known."""
    if any(each.is_vlm_verdict and each.authors_reading is None for each in opinions):
        return None
    return sum(each.authors_reading not in (None, each.verdict) for each in opinions)
