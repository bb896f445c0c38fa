"""What ``generate`` and ``presets`` print. Names and providers' words are always plain text, never markup."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from babygen_eval.generate.presets import Catalogue
from babygen_eval.generate.status import RunSummary
from babygen_eval.runtime.secrets import redacted


def print_summaries(summaries: Sequence[RunSummary], dry_run: bool, as_json: bool) -> None:
    if as_json:
        print(json.dumps({"dry_run": dry_run, "runs": [asdict(summary) for summary in summaries]}, indent=2))
        return
    has_costs = any(each.cost is not None for each in summaries)
    numbers = ["Done", "Refused", "Failed", "To request", "To collect"] + ["Cost"] * has_costs
    table = Table(*_text_columns("Run", "Model"), *(Column(name, justify="right") for name in numbers), box=None)
    for each in summaries:
        cost = [] if not has_costs else ["" if each.cost is None else f"${each.cost:.2f}"]
        cells = [each.name, each.model, each.done, each.refused, each.failed, each.to_request, each.to_collect, *cost]
        table.add_row(*(Text(redacted(cell)) for cell in cells))
    Console().print(table)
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
    table = Table(*_text_columns("Preset", "Model", "About"), box=None)
    for name, preset in presets.items():
        table.add_row(*(Text(redacted(cell)) for cell in (name, preset.model, preset.about)))
    Console().print(table)


def _text_columns(*names: str) -> list[Column]:
    return [Column(name, overflow="fold") for name in names]
