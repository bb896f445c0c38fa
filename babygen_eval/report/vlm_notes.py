"""What a VLM did in a scoring, in sentences."""

from collections import Counter
from typing import Any

from babygen_eval.report.tables import some_of
from babygen_eval.stats.summary import Summary
from babygen_eval.store.vlm_run import OFFICIAL_MAX_TOKENS


def vlm_provenance(summary: Summary) -> str:
    line, latest = "", None
    if vlm := summary.vlm:
        line += f" VLM {vlm['model']} at {_hosts(vlm)} ({', '.join(_how_asked(vlm))})."
        latest = vlm["model"], vlm["setup"]
    earlier = {
        f"{each.vlm_name} at {each.host}" if each.host else f"{each.vlm_name}"
        for each in (row.decision for _, _, row in summary.results.rows())
        if each.is_vlm_verdict and each.source and (each.source, each.setup) != latest
    }
    if earlier:
        line += f" Rows of an earlier scoring were decided by the VLM {', '.join(sorted(earlier))}."
    return line


def vlm_notes(vlm: dict[str, Any]) -> list[str]:
    return [*_request_notes(vlm), *_protocol_notes(vlm), *_agreement_notes(vlm["comparison"])]


def _hosts(vlm: dict[str, Any]) -> str:
    shares = [f"{host} for {count} verdict(s)" for host, count in vlm["verdicts_by_host"].items()]
    return " and ".join(shares) if len(shares) > 1 else vlm["host"]


def _how_asked(vlm: dict[str, Any]) -> list[str]:
    origin = f" from {vlm['rubric_file']}" if vlm["rubric_file"] else ""
    return [
        f"mode {vlm['mode']}",
        f"rubric {vlm['rubric']}{origin}",
        *["official protocol"] * (vlm["protocol"] == "official"),
        *[f"{vlm['max_tokens']} tokens"] * bool(vlm["max_tokens"]),
    ]


def _request_notes(vlm: dict[str, Any]) -> list[str]:
    cost = "" if vlm["cost"] is None else f", ${vlm['cost']:.4f}"
    notes = [
        f"VLM {vlm['model']}, mode {vlm['mode']}: {vlm['outputs']} output(s), {vlm['cached']} from the cache; "
        f"{vlm['requests']} request(s), {vlm['prompt_tokens']} prompt and {vlm['completion_tokens']} completion "
        f"tokens{cost}."
    ]
    if vlm["other_hosts"]:
        hosts = " and ".join(vlm["other_hosts"])
        notes.append(f"Cached verdicts are from {hosts}; to ask again, delete vlm-cache.jsonl.")
    if vlm["unasked"]:
        notes.append(f"The VLM was stopped early: {vlm['unasked']} output(s) keep the CV judge's verdict.")
    if vlm["failed"]:
        cause = _commonest_cause(vlm["failures"]).rstrip(".")
        notes.append(
            f"The VLM gave no verdict on {vlm['failed']} output(s); score again to retry. Most often: {cause}."
        )
    if (elsewhere := vlm["no_verdict"] - vlm["failed"]) > 0:
        notes.append(f"The VLM gave no verdict on {elsewhere} output(s) of other shards or scorings.")
    if vlm["dropped"]:
        notes.append(f"The VLM was asked without {' and '.join(vlm['dropped'])}, which its endpoint rejects.")
    return notes


def _commonest_cause(failures: dict[str, int]) -> str:
    """Causes that differ only in what they quote are one: a model words each useless reply anew."""
    kinds = Counter(cause.partition(":")[0] for cause in Counter(failures).elements())
    return max(failures, key=lambda cause: kinds[cause.partition(":")[0]])


def _protocol_notes(vlm: dict[str, Any]) -> list[str]:
    if vlm["protocol"] != "official" and not vlm["rubric_file"]:
        return []
    notes = [
        f"The authors' rule, which accepts any reply that holds 'true', would read {vlm['read_otherwise']} "
        "of the VLM's replies otherwise."
    ]
    drawn = vlm["drawn_answers"]
    departures = {
        "the rubric is ours (see --vlm-rubric)": not vlm["rubric_file"],
        "only ambiguous outputs were sent (see --vlm-mode)": vlm["mode"] == "ambiguous",
        f"the limit is {vlm['max_tokens']} tokens": vlm["max_tokens"] != OFFICIAL_MAX_TOKENS,
        f"{drawn} output(s) were compared with a drawn key, as there is no answer image": drawn,
    }
    if vlm["protocol"] == "official" and (found := [words for words, holds in departures.items() if holds]):
        notes.append(f"This is not quite the official protocol: {'; '.join(found)}.")
    return notes


def _agreement_notes(both: dict[str, Any] | None) -> list[str]:
    if not (both and both["compared"]):
        return []
    kappa = "undefined" if both["kappa"] is None else f"{both['kappa']:.2f}"
    notes = [
        f"Agreement of VLM and CV judge: {both['agreement']:.1%} of {both['compared']} output(s), kappa {kappa}. "
        f"Only the VLM accepts {both['only_vlm_accepts']}; only the CV judge {both['only_cv_accepts']}."
    ]
    if places := [f"{each['model']}/{each['round']} task {each['taskId']}" for each in both["disagreements"]]:
        notes.append(f"Disagreements, explained in summary.json: {some_of(places)}")
    return notes
