"""What ``generate`` and ``presets`` print."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from babygen_eval.generate.presets import Catalogue
from babygen_eval.generate.status import RunSummary
from babygen_eval.report.formats.text import print_table
from babygen_eval.report.tables import Table
from babygen_eval.runtime.secrets import redacted


def print_summaries(summaries: Sequence[RunSummary], dry_run: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"dry_run": dry_run, "runs": [asdict(summary) for summary in summaries]}, indent=2))
        return
    print_table(_summary_table(summaries))
    if dry_run:
        requests = sum(each.to_request for each in summaries)
        print(f"Dry run: {requests} requests would be sent, and more only if a reply holds no output.")
    elif missing := sum(each.missing for each in summaries):
        print(f"{missing} outputs are still missing. The same command asks for those alone.")


def print_presets(catalogue: Catalogue, as_json: bool) -> None:
    presets = {name: catalogue.resolve(name) for name in catalogue.presets}
    if as_json:
        print(json.dumps({name: preset.model_dump(exclude_none=True) for name, preset in presets.items()}, indent=2))
        return
    rows = [[redacted(cell) for cell in (name, preset.model, preset.about)] for name, preset in presets.items()]
    print_table(Table("", ["Preset", "Model", "About"], rows, labels=3))


def _summary_table(summaries: Sequence[RunSummary]) -> Table:
    has_costs = any(each.cost is not None for each in summaries)
    header = ["Run", "Model", "Done", "Refused", "Failed", "To request", "To collect"] + ["Cost"] * has_costs
    rows = []
    for each in summaries:
        cost = ["" if each.cost is None else f"${each.cost:.2f}"] * has_costs
        counts = each.done, each.refused, each.failed, each.to_request, each.to_collect
        rows.append([redacted(each.name), redacted(each.model), *map(str, counts), *cost])
    return Table("", header, rows, labels=2)
