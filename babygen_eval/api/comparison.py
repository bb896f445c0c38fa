"""Compare the models of one or more results folders."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from babygen_eval.api.arguments import StrPath, as_list
from babygen_eval.api.data import as_dataset
from babygen_eval.api.results import Results
from babygen_eval.pipeline.report import compare_folders, write_report
from babygen_eval.report.analysis import Analysis
from babygen_eval.report.comparison import comparison_document
from babygen_eval.report.findings import chance_sentences
from babygen_eval.report.formats.html import table_html
from babygen_eval.report.formats.text import table_text
from babygen_eval.runtime.progress import progress_if_watched
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Dataset


class Comparison:
    """Accuracies with intervals, and a paired test for each two models. It shows as a table and its findings."""

    def __init__(self, analysis: Analysis, notes: Iterable[str] = ()) -> None:
        self.statistics: dict[str, Any] = json.loads(json.dumps(analysis.stored()))  # As in ``statistics.json``.
        document = comparison_document(analysis)
        self.findings: list[str] = [finding for table in document.tables for finding in table.findings]
        self._table = document.tables[0]
        self._notes = [*chance_sentences(analysis), *document.footnotes, *document.notes, *notes, *document.intro]

    def __repr__(self) -> str:
        return table_text(self._table, self.findings + self._notes)

    def _repr_html_(self) -> str:
        return table_html(self._table, self.findings + self._notes)


def compare(
    results: Results | StrPath | Iterable[Results | StrPath],
    *,
    data: Dataset | StrPath | None = None,
    out: StrPath | None = None,
    published: bool = False,
    baseline: str | None = None,
) -> Comparison:
    """``babygen report``: compare every model in one or several results folders, as they now are on disk.

    Nothing is written unless `out` names a folder for the page, the exports and the charts. `data` is the
    denominator for the official toolkit's results. `published` adds the authors' figures beside a run of the 280.
    With `baseline`, a model's name, each model is tested against that one only.
    """
    named: list[Results | StrPath] = as_list(results)
    paths = [each.folder if isinstance(each, Results) else Path(each) for each in named]
    if not paths:
        raise InputError("compare needs at least one results folder")
    dataset = None if data is None else as_dataset(data)
    if out is None:
        return Comparison(compare_folders(paths, dataset, published, baseline))
    with progress_if_watched() as progress:
        written = write_report(paths, dataset, Path(out), published=published, baseline=baseline, progress=progress)
    return Comparison(written.analysis, written.notes)
