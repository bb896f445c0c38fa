"""Read a results folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from babygen_eval.api.arguments import StrPath, check_choice
from babygen_eval.api.judgement import Judgement
from babygen_eval.judges.judgement import Verdict
from babygen_eval.pipeline.report import check_folders
from babygen_eval.report.caveats import caveats
from babygen_eval.report.formats.html import table_html
from babygen_eval.report.formats.text import table_text
from babygen_eval.report.pictures import row_overlay
from babygen_eval.report.summary import summary_leaderboard
from babygen_eval.stats.summary import Summary
from babygen_eval.store import results as store
from babygen_eval.store.rows import Decider, Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import TaskId, fold_name, normalise_id


@dataclass(frozen=True, kw_only=True)
class ResultRow(Judgement):
    """A judgement, with its place in a results folder."""

    model: str
    round: str
    task_id: TaskId
    type: str
    subtype: str
    decided_by: Decider
    output: Path | None
    lpips_repaint: float | None
    lpips_piece: float | None

    def _caption(self) -> str:
        return f"{self.model} · {self.round} · task {self.task_id} · {self.subtype} · {super()._caption()}"


class Results:
    """A results folder as it was when `score_outputs` or `open_results` returned. It shows as its leaderboard."""

    def __init__(self, stored: store.Results, generated: Path | None = None, notes: Iterable[str] = ()) -> None:
        summary = Summary(stored)
        self.folder: Path = stored.folder
        self.summary: dict[str, Any] = summary.stored()  # What ``summary.json`` holds.
        self._stored, self._generated = stored, generated
        self._table, self._notes = summary_leaderboard(summary), [*notes, *caveats(summary)]

    def rows(
        self,
        *,
        model: str | None = None,
        round: str | None = None,
        task: TaskId | None = None,
        subtype: str | None = None,
        verdict: Verdict | None = None,
        reason: str | None = None,
    ) -> list[ResultRow]:
        """The rows that meet every condition given, by model, round and task."""
        check_choice("verdict", verdict, Verdict)
        every = self._stored.rows()
        task = None if task is None else normalise_id(str(task))
        subtype = None if subtype is None else fold_name(subtype)
        _check_known("model", model, {each for each, _, _ in every})
        _check_known("round", round, {each for _, each, _ in every})
        _check_known("task", task, {row.task_id for _, _, row in every})
        _check_known("subtype", subtype, {fold_name(row.subtype) for _, _, row in every})
        return [
            self._public_row(its_model, its_round, row)
            for its_model, its_round, row in every
            if model in (None, its_model) and round in (None, its_round)
            if task in (None, row.task_id) and subtype in (None, fold_name(row.subtype))
            if verdict in (None, row.verdict) and reason in (None, row.decision.reason)
        ]

    def _public_row(self, model: str, round_name: str, row: Row) -> ResultRow:
        decision, output = row.decision, self._stored.output_path(model, round_name, row, self._generated)
        output = output.resolve() if output else None
        return ResultRow(
            verdict=decision.verdict,
            reason=decision.reason,
            explanation=decision.explanation,
            score=decision.score,
            model=model,
            round=round_name,
            task_id=row.task_id,
            type=row.type,
            subtype=row.subtype,
            decided_by=decision.by,
            output=output,
            lpips_repaint=row.fidelity.repaint if row.fidelity else None,
            lpips_piece=row.fidelity.piece if row.fidelity else None,
            _draw=partial(row_overlay, row, output),
        )

    def __repr__(self) -> str:
        return table_text(self._table, self._notes)

    def _repr_html_(self) -> str:
        return table_html(self._table, self._notes)


def open_results(folder: StrPath, *, generated: StrPath | None = None) -> Results:
    """Read a results folder, ours or the official toolkit's, with people's verdicts applied. Nothing is written.

    `generated` is the folder that was scored, if it no longer lies where it did relative to the results.
    """
    check_folders([Path(folder)])
    return Results(store.open_results(Path(folder).resolve()), None if generated is None else Path(generated).resolve())


def _check_known(name: str, value: TaskId | None, known: set[Any]) -> None:
    """A misspelt name must not look like a model with no such rows."""
    if value is not None and value not in known:
        choices = "" if name == "task" else f"; they have {', '.join(sorted(known))}"
        raise InputError(f"{name}={value!r}: not in these results{choices}")
