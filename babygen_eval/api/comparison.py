"""Compare the models of one or more results folders."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from babygen_eval.api.arguments import StrPath, as_list
from babygen_eval.api.data import as_dataset
from babygen_eval.api.display import as_html, as_text
from babygen_eval.api.results import Results
from babygen_eval.runtime.progress import progress_if_watched
from babygen_eval.stats import wording
from babygen_eval.stats.analysis import Analysis, analyse
from babygen_eval.stats.runs import check_folders, open_runs
from babygen_eval.stats.sections import leaderboard
from babygen_eval.stats.writing import write_report
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset


class Comparison:
    """Accuracies with intervals, and a paired test for each two models. It shows as a table and its findings."""

    def __init__(self, analysis: Analysis, notes: Iterable[str] = ()) -> None:
        self.statistics: dict[str, Any] = json.loads(json.dumps(analysis.stored()))  # As in ``statistics.json``.
        self.findings: list[str] = [
            *map(wording.pair_sentence, analysis.pairs),
            *map(wording.disagreement_sentence, analysis.disagreements),
        ]
        self._table = leaderboard(analysis)
        self._notes = [*wording.footnote_lines(analysis), *analysis.notes, *notes, wording.provenance(analysis)]

    def __repr__(self) -> str:
        return as_text(self._table, self.findings + self._notes)

    def _repr_html_(self) -> str:
        return as_html(self._table, self.findings + self._notes)


def compare(
    results: Results | StrPath | Iterable[Results | StrPath],
    *,
    data: Dataset | StrPath | None = None,
    out: StrPath | None = None,
    published: bool = False,
) -> Comparison:
    """``babygen report``: compare every model in one or several results folders, as they now are on disk.

    Nothing is written unless `out` names a folder for the page, the exports and the charts. `data` is the
    denominator for the official toolkit's results. `published` adds the authors' figures beside a run of the 280.
    """
    named: list[Results | StrPath] = as_list(results)
    paths = [each.folder if isinstance(each, Results) else Path(each) for each in named]
    if not paths:
        raise InputError("compare needs at least one results folder")
    dataset = None if data is None else as_dataset(data)
    if out is None:
        check_folders(paths)
        return Comparison(analyse(open_runs(paths, dataset), published))
    with progress_if_watched() as progress:
        written = write_report(paths, dataset, Path(out), published=published, progress=progress)
    return Comparison(written.analysis, written.notes)
