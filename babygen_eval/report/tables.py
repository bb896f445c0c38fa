"""The summary as tables of plain text, which the terminal, ``summary.txt`` and the page all show."""

from dataclasses import dataclass
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from babygen_eval.fidelity.settings import TORCHVISION
from babygen_eval.runtime.printable import printable
from babygen_eval.stats.summary import Summary
from babygen_eval.store.results import Results

TITLE = "BabyVision-Gen results"
_MOST_NAMED = 5


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # Leading columns that hold names, not figures.


def leaderboard(summary: Summary) -> Table:
    rows = [
        [
            name + (" (incomplete)" if model["incomplete_rounds"] else ""),
            str(model["num_rounds"]),
            _accuracy(model["mean_accuracy"], model["std_accuracy"], model["num_rounds"]),
            f"{model['upper_bound']:.2%}",
            *(str(model["counts"][count]) for count in ("correct", "ambiguous", "error", "missing_gen")),
        ]
        for name, model in summary["models"].items()
    ]
    title = f"Accuracy on {summary['total_tasks']} tasks" + (f" ({summary['filter']})" if summary["filter"] else "")
    return Table(title, ["Model", "Rounds", "Accuracy", "At most", "Correct", "Ambiguous", "Error", "Missing"], rows)


def by_round(summary: Summary) -> Table:
    distances = ("repaint", "piece") if summary["fidelity"] else ()
    rows = [
        [
            name,
            round_name + (" (incomplete)" if each["overall"]["incomplete"] else ""),
            *(f"{each['overall'][share]:.2%}" for share in ("accuracy", "upper_bound")),
            *(str(each["overall"][count]) for count in ("correct", "ambiguous", "error", "missing_gen")),
            *(_distance(summary["fidelity"]["models"][name]["rounds"][round_name][part]) for part in distances),
        ]
        for name, model in summary["models"].items()
        for round_name, each in model["rounds"].items()
    ]
    header = ["Model", "Round", "Accuracy", "At most", "Correct", "Ambiguous", "Error", "Missing"]
    return Table("By round", header + [f"LPIPS {part}" for part in distances], rows, labels=2)


def by_group(summary: Summary, name: str) -> Table:
    """One model by type, each followed by its subtypes."""
    model = summary["models"][name]
    rows = []
    for type_name, whole in model["type_accuracies"].items():
        parts = {
            "  " + path.removeprefix(type_name + "/"): group
            for path, group in model["subtype_accuracies"].items()
            if path.startswith(type_name + "/")
        }
        for label, group in {type_name: whole, **parts}.items():
            accuracy = _accuracy(group["mean"], group["std"], model["num_rounds"])
            counts = (str(group[count]) for count in ("ambiguous", "error", "missing_gen"))
            rows.append([label, str(group["total"]), accuracy, f"{group['upper_bound']:.2%}", *counts])
    header = ["Type and subtype", "Tasks", "Accuracy", "At most", "Ambiguous", "Error", "Missing"]
    return Table(f"{name}, by type and subtype", header, rows)


def caveats(results: Results, summary: Summary) -> list[str]:
    """All that a reader of the tables should also know."""
    notes = _vlm_notes(summary["vlm"]) if summary["vlm"] else []
    notes += [
        f"Task {each['taskId']} is in conflict; on its answer image: {each['message']}"
        for each in summary["key_conflicts"]
    ]
    if warnings := [each["message"] for each in summary["key_warnings"]]:
        notes.append(f"{len(warnings)} key warning(s): {_some(warnings, ' ')}")
    for name, model in summary["models"].items():
        counts = model["counts"]
        if counts["not_in_results"]:
            notes.append(f"{name}: {counts['not_in_results']} row(s) have not been scored, and count as not correct.")
        if counts["overridden"]:
            notes.append(f"{name}: a person decided {counts['overridden']} row(s).")
        if counts["vlm_decided"]:
            notes.append(f"{name}: a VLM decided {counts['vlm_decided']} row(s).")
    notes += _fidelity_notes(summary["fidelity"]) if summary["fidelity"] else []
    ids = results.task_ids
    for name, round_name, rows in results.rounds():
        if missing := [str(task) for task in ids if task in rows and rows[task].missing]:
            notes.append(f"{name}/{round_name}: no output for {len(missing)} task(s): {_some(missing)}")
        entry = results.manifest.models.get(name) if results.manifest else None
        if entry and round_name in entry.rounds and (strays := list(entry.rounds[round_name].strays)):
            notes.append(f"{name}/{round_name}: {len(strays)} stray file(s) answer no task: {_some(strays)}")
    keys = {(row.task_id, row.key_hash) for _, _, row in results.rows() if row.key_hash}
    if len(keys) > len(dict(keys)):
        notes.append("Some tasks were judged with different keys or data in different rows; score every model again.")
    if len(summary["judge_versions"]) > 1:
        notes.append("Rows come from different versions of the judge; score every model again to compare them.")
    return notes


def provenance(summary: Summary) -> str:
    if not summary["judge_versions"]:
        return "No row was judged by babygen-eval."
    sources = ", ".join(f"{count} {source}" for source, count in summary["key_sources"].items()) or "none"
    line = f"Judge {', '.join(summary['judge_versions'])}. Keys: {sources} (bundled set {summary['keys_version']})."
    if vlm := summary["vlm"]:
        line += f" VLM {vlm['model']} at {vlm['host']} (mode {vlm['mode']}, rubric {vlm['rubric']})."
    if earlier := [name for name in summary["vlm_judges"] if not vlm or name != vlm["model"]]:
        line += f" Rows of an earlier scoring were decided by the VLM {', '.join(earlier)}."
    return line


def summary_text(results: Results, summary: Summary, title: str = TITLE) -> str:
    tables = [leaderboard(summary), by_round(summary), *(by_group(summary, name) for name in summary["models"])]
    console = Console(file=(text := StringIO()), width=200, color_system=None, force_jupyter=False)
    for table in tables:
        console.print(for_terminal(table))
    lines = [title, summary["note"], provenance(summary), "", *text.getvalue().splitlines()]
    return "".join(printable(line).rstrip() + "\n" for line in [*lines, *caveats(results, summary)])


def for_terminal(table: Table) -> RichTable:
    drawn = RichTable(
        title=Text(printable(table.title)),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
    )
    for index, name in enumerate(table.header):
        is_label = index < table.labels
        drawn.add_column(
            Text(printable(name)), justify="left" if is_label else "right", overflow="fold", no_wrap=not is_label
        )
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row))
    return drawn


def _vlm_notes(vlm: Summary) -> list[str]:
    cost = "" if vlm["cost"] is None else f", ${vlm['cost']:.4f}"
    notes = [
        f"VLM {vlm['model']}, mode {vlm['mode']}: {vlm['outputs']} output(s), {vlm['cached']} from the cache; "
        f"{vlm['requests']} request(s), {vlm['prompt_tokens']} prompt and {vlm['completion_tokens']} completion "
        f"tokens{cost}."
    ]
    if vlm["unasked"]:
        notes.append(f"The VLM was stopped early: {vlm['unasked']} output(s) keep the CV judge's verdict.")
    if vlm["failed"]:
        cause = next(iter(vlm["failures"])).rstrip(".")
        notes.append(
            f"The VLM gave no verdict on {vlm['failed']} output(s); score again to retry. Most often: {cause}."
        )
    if vlm["dropped"]:
        notes.append(f"The VLM was asked without {' and '.join(vlm['dropped'])}, which its endpoint rejects.")
    if (both := vlm["comparison"]) and both["compared"]:
        kappa = "undefined" if both["kappa"] is None else f"{both['kappa']:.2f}"
        notes.append(
            f"Agreement of VLM and CV judge: {both['agreement']:.1%} of {both['compared']} output(s), kappa {kappa}. "
            f"Only the VLM accepts {both['only_vlm_accepts']}; only the CV judge {both['only_cv_accepts']}."
        )
        if places := [f"{each['model']}/{each['round']} task {each['taskId']}" for each in both["disagreements"]]:
            notes.append(f"Disagreements, explained in summary.json: {_some(places)}")
    return notes


def _fidelity_notes(fidelity: Summary) -> list[str]:
    weights = "torchvision's weights"
    if fidelity["weights"] != TORCHVISION:
        weights = f"weights {fidelity['weights']}, which give LPIPS only if they equal torchvision's"
    notes = [f"LPIPS ({fidelity['net']}, {weights}) is 0 for a perfect copy, and decides no verdict."]
    for name, model in fidelity["models"].items():
        pieces = f"; {_distance(model['piece'])} on {model['pieces']} painted piece(s)" if model["pieces"] else ""
        notes.append(
            f"{name}: LPIPS {_distance(model['repaint'])} outside the marks, "
            f"on {model['measured']} of {model['outputs']} output(s){pieces}."
        )
    if others := fidelity["measured_otherwise"]:
        notes.append(f"{others} output(s) have another kind of LPIPS, and are left out; score them with --lpips again.")
    return notes


def _distance(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _accuracy(mean: float, deviation: float, rounds: int) -> str:
    return f"{mean:.2%}" + (f" ± {100 * deviation:.2f}" if rounds > 1 else "")


def _some(names: list[str], separator: str = ", ") -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return separator.join(names[:_MOST_NAMED]) + more
