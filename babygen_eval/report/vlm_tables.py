"""The figures of a VLM and the CV judge side by side, and the outputs on which they differ."""

from typing import Any

from babygen_eval.report.leaderboard import model_name
from babygen_eval.report.tables import Cell, Table, percent
from babygen_eval.stats.summary import Summary

_METHOD = (
    "Each judge alone, without people's verdicts. An undecided output counts as not correct. "
    "'Only' counts the outputs that one judge accepts and the other rejects."
)
_AUTHORS_METHOD = " The authors' rule reads the same replies, and accepts any that holds 'true'."


def vlm_tables(summary: Summary) -> list[Table]:
    """Empty, unless a VLM was asked about every output. The first is the one to print."""
    vlm = summary.vlm
    if not (vlm and vlm["comparison"] and vlm["comparison"]["accuracy"]):
        return []
    disagreements = vlm["comparison"]["disagreements"]
    return [_side_by_side(summary, vlm), *([_disagreements(disagreements)] if disagreements else [])]


def _side_by_side(summary: Summary, vlm: dict[str, Any]) -> Table:
    columns = {"CV": "cv", "VLM": "vlm"}
    is_official = vlm["protocol"] == "official"
    if is_official:
        columns["Authors' rule"] = "vlm_read_as_authors"
    rows: list[list[Cell]] = []
    for model, judges in vlm["comparison"]["accuracy"].items():
        both = vlm["comparison"]["by_model"].get(model, {})
        rows.append(
            [
                model_name(summary.models[model], {}),
                *(percent(judges[name] and judges[name]["mean"]) for name in columns.values()),
                *(both.get(name, 0) for name in ("only_cv_accepts", "only_vlm_accepts")),
                f"{judges['cv']['undecided']} / {judges['vlm']['undecided']}",
            ]
        )
    header = ["Model", *columns, "Only CV", "Only VLM", "Undecided CV / VLM"]
    title = f"Accuracy by the CV judge and by the VLM {vlm['model']}"
    return Table(title, header, rows, method=_METHOD + _AUTHORS_METHOD * is_official)


def _disagreements(found: list[dict[str, Any]]) -> Table:
    rows = [
        [
            *(each["model"], each["round"], str(each["taskId"])),
            *(f"{each[judge]}: {each[f'{judge}_explanation']}" for judge in ("cv", "vlm")),
        ]
        for each in found
    ]
    header = ["Model", "Round", "Task", "CV judge", "VLM"]
    return Table("Where the CV judge and the VLM differ", header, rows, labels=len(header), fold="closed")
