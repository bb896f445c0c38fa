"""What a reader of one folder's tables should also know, in sentences."""

from typing import Any

from babygen_eval.report.tables import decimal, percent, some_of
from babygen_eval.report.vlm_notes import vlm_notes, vlm_provenance
from babygen_eval.stats.summary import Summary
from babygen_eval.store.rows import TORCHVISION


def provenance(summary: Summary) -> str:
    if not summary.judge_versions:
        return "No row was judged by babygen-eval."
    sources = ", ".join(f"{count} {source}" for source, count in summary.key_sources.items()) or "none"
    line = f"Judge {', '.join(summary.judge_versions)}. Keys: {sources} (bundled set {summary.keys_version})."
    return line + vlm_provenance(summary)


def chance_note(summary: Summary) -> str:
    count, unknown = len(summary.chances), summary.unknown_chances
    return (
        f"Chance is what ringing one option at random earns on the {count} task{'s' * (count != 1)} with one right "
        "option; other tasks count 0." + (f" No key lists the options of {unknown} more." if unknown else "")
    )


def caveats(summary: Summary) -> list[str]:
    notes = lapsed_verdicts(summary) + _custom_keys(summary)
    notes += [note for name in summary.models for note in _coverage_notes(summary, name)]
    notes += vlm_notes(summary.vlm) if summary.vlm else []
    notes += [f"Task {task} is in conflict; on its answer image: {why}" for task, why in summary.key_conflicts.items()]
    if warnings := list(summary.key_warnings.values()):
        notes.append(f"{len(warnings)} key warning(s): {some_of(warnings, ' ')}")
    for name, model in summary.models.items():
        if model.overall.overridden:
            notes.append(f"{name}: a person decided {model.overall.overridden} row(s).")
        if model.overall.vlm_decided:
            notes.append(f"{name}: a VLM decided {model.overall.vlm_decided} row(s).")
    notes += _fidelity_notes(summary.fidelity) if summary.fidelity else []
    results, ids = summary.results, summary.results.task_ids
    for name, round_name, rows in results.rounds():
        if missing := [str(task) for task in ids if task in rows and rows[task].missing]:
            notes.append(f"{name}/{round_name}: no output for {len(missing)} task(s): {some_of(missing)}")
        if (entry := results.entry(name, round_name)) and (strays := list(entry.strays)):
            notes.append(f"{name}/{round_name}: {len(strays)} stray file(s) answer no task: {some_of(strays)}")
    keys = {(row.task_id, row.key_hash) for _, _, row in results.rows() if row.key_hash}
    if len(keys) > len(dict(keys)):
        notes.append("Some tasks were judged with different keys or data in different rows; score every model again.")
    if len(summary.judge_versions) > 1:
        notes.append("Rows come from different versions of the judge; score every model again to compare them.")
    return notes


def lapsed_verdicts(summary: Summary) -> list[str]:
    places = [f"{model}/{name} task {row.task_id}" for model, name, row in summary.lapsed]
    said = f"{len(places)} verdict(s) of a person were on an earlier version of the output, and no longer count"
    return [f"{said}: {some_of(places)}"] if places else []


def _custom_keys(summary: Summary) -> list[str]:
    tasks = [str(task) for task in summary.custom_keys]
    folder = summary.key_dir or "of an earlier scoring"
    return [f"{len(tasks)} task(s) have a custom key, from --key-dir {folder}: {some_of(tasks)}"] if tasks else []


def _coverage_notes(summary: Summary, name: str) -> list[str]:
    """On rounds and folders that the model's figure lacks, or should perhaps lack."""
    coverage, overall, manifest = summary.coverage[name], summary.models[name].overall, summary.results.manifest
    notes = []
    if coverage.gone:
        notes.append(f"{name}: the outputs of {some_of(coverage.gone)} are gone, but count; score --prune drops them.")
    if coverage.left_out:
        sizes = some_of([f"{each} has {count}" for each, count in coverage.partial.items()])
        notes.append(f"{name}: partial rounds are left out of the mean; of {overall.tasks} tasks, {sizes}.")
    elif covered := sum(coverage.partial.values()):
        notes.append(
            f"{name}: no round is whole. {overall.tasks * overall.rounds - covered} row(s) were never requested or "
            f"have not been scored, and count as not correct; of the others, {percent(overall.correct / covered)} are."
        )
    elif overall.unscored:
        notes.append(f"{name}: {overall.unscored} row(s) have not been scored, and count as not correct.")
    if manifest and name in manifest.models and (skipped := list(manifest.models[name].skipped)):
        notes.append(f"{name}: not scored, as a round is named like round1, seed0 or run1: {some_of(skipped)}")
    return notes


def _fidelity_notes(fidelity: dict[str, Any]) -> list[str]:
    weights = "torchvision's weights"
    if fidelity["weights"] != TORCHVISION:
        weights = f"weights {fidelity['weights']}, which give LPIPS only if they equal torchvision's"
    notes = [f"LPIPS ({fidelity['net']}, {weights}) is 0 for a perfect copy, and decides no verdict."]
    for name, model in fidelity["models"].items():
        pieces = f"; {decimal(model['piece'], 3)} on {model['pieces']} painted piece(s)" if model["pieces"] else ""
        ssim = "" if model["ssim"] is None else f" and SSIM {decimal(model['ssim'], 3)}"
        notes.append(
            f"{name}: LPIPS {decimal(model['repaint'], 3)}{ssim} outside the marks, "
            f"on {model['measured']} of {model['outputs']} output(s){pieces}."
        )
    if others := fidelity["measured_otherwise"]:
        notes.append(f"{others} output(s) have another kind of LPIPS, and are left out; score them with --lpips again.")
    return notes
