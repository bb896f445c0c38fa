"""What a VLM did in a scoring, in sentences."""

from typing import Any

from babygen_eval.report.tables import some_of
from babygen_eval.stats.summary import Summary


def vlm_provenance(summary: Summary) -> str:
    line = ""
    if vlm := summary.vlm:
        line += f" VLM {vlm['model']} at {vlm['host']} (mode {vlm['mode']}, rubric {vlm['rubric']})."
    if earlier := [name for name in summary.vlm_judges if not vlm or name != vlm["model"]]:
        line += f" Rows of an earlier scoring were decided by the VLM {', '.join(earlier)}."
    return line


def vlm_notes(vlm: dict[str, Any]) -> list[str]:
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
            notes.append(f"Disagreements, explained in summary.json: {some_of(places)}")
    return notes
