"""What the page is told, as JSON."""

from dataclasses import asdict
from typing import Any

from babygen_eval.report.caveats import caveats, chance_note, lapsed_verdicts, provenance
from babygen_eval.report.leaderboard import model_name
from babygen_eval.report.summary import by_round, summary_leaderboard
from babygen_eval.report.tables import Table
from babygen_eval.stats.summary import NOTE
from babygen_eval.store.rows import LocatedRow
from babygen_eval.tasks.io.files import stamp_of
from babygen_eval.view.audit import Audit, judge_verdict
from babygen_eval.view.decisions import audit_answer, decision_id, note_of, standing
from babygen_eval.view.ids import row_id, short_digest
from babygen_eval.view.key_folder import KeyFolder
from babygen_eval.view.live import Snapshot
from babygen_eval.view.media import Media

Payload = dict[str, Any]


def overview(snapshot: Snapshot) -> Payload:
    summary = snapshot.summary
    stored = summary.stored()
    models, chance = stored["models"], stored["chance"]
    groups = {(located.row.type, located.row.subtype) for located in snapshot.rows_by_id.values()}
    heat = []
    for type_name in sorted({type_name for type_name, _ in groups}):
        cells = [model["type_accuracies"].get(type_name) for model in models.values()]
        heat.append({"type": type_name, "subtype": None, "cells": cells, "chance": chance["by_type"].get(type_name)})
        for subtype in sorted(subtype for owner, subtype in groups if owner == type_name):
            name = f"{type_name}/{subtype}"
            cells = [model["subtype_accuracies"].get(name) for model in models.values()]
            heat.append(
                {"type": type_name, "subtype": subtype, "cells": cells, "chance": chance["by_subtype"].get(name)}
            )
    return {
        "models": [
            {"name": name, "label": str(model_name(model, {})), "accuracy": model.overall.mean}
            for name, model in summary.models.items()
        ],
        "chance": summary.chance.overall.mean,
        "chanceNote": chance_note(summary),
        "leaderboard": _table(summary_leaderboard(summary)),
        "rounds": _table(by_round(summary)),
        "roundNames": [[model, name] for model, each in models.items() for name in each["rounds"]],
        "heat": heat,
        "caveats": caveats(summary),
        "lapsed": lapsed_verdicts(summary),
        "note": NOTE,
        "provenance": provenance(summary),
    }


def _table(table: Table) -> Payload:
    return {"title": table.title, "header": table.header, "rows": table.text_rows(), "labels": table.labels}


def card(located: LocatedRow, snapshot: Snapshot, keys: KeyFolder) -> Payload:
    """Enough of a row to filter it and to show it on a card."""
    row, decision = located.row, located.row.decision
    return {
        "id": row_id(located),
        "model": located.model,
        "round": located.round,
        "task": str(row.task_id),
        "type": row.type,
        "subtype": row.subtype,
        "verdict": decision.verdict,
        "reason": decision.reason,
        "explanation": decision.explanation,
        "by": decision.by,
        "missing": row.missing,
        "disagree": {"correct", "incorrect"} <= {opinion.verdict for opinion in row.opinions},
        "video": bool(row.evidence and row.evidence.get("video")),
        "noted": bool(note_of(snapshot.history(row))),
        "lapsed": row.verdict_lapsed,
        "due": keys.is_due(row),
        "conflict": bool(row.key_conflict),
        # Part of its pictures' addresses, so that the browser may keep them.
        "version": short_digest(row.output_hash, row.key_hash, row.judge_version),
    }


def detail(located: LocatedRow, media: Media, snapshot: Snapshot, keys: KeyFolder) -> Payload:
    row, evidence, history = located.row, located.row.evidence or {}, snapshot.history(located.row)
    review, shown = standing(history), card(located, snapshot, keys)
    changed = "The puzzle or its key has changed since this was scored." if media.task_changed else None
    changed = "This is due for scoring again: its key has changed." if shown["due"] else changed
    conflict = row.key_conflict and f"The key and the answer image are in conflict: {row.key_conflict}"
    custom_key = media.task and media.task.custom_key
    return shown | {
        "prompt": media.task.prompt if media.task else None,
        "opinions": [opinion.stored() for opinion in row.opinions],
        "review": review and {"verdict": review.verdict, "note": review.note},
        "decision": decision_id(review),
        "note": note_of(history),
        "earlierReview": row.earlier_review and row.earlier_review.stored(),
        "twins": [f"{model} · {name}" for model, name, _ in snapshot.twins(located)],
        "unreadable": media.unreadable,
        "keyVersion": short_digest(custom_key and stamp_of(custom_key)),
        "hash": row.output_hash,
        "file": row.output,
        "keySource": row.key_source,
        "warnings": [each for each in (conflict, row.key_warning, changed) if each],
        "absent": media.absent,
        "hasEvidence": bool(evidence),
        "aligned": bool(evidence.get("transform")),
        "video": media.is_video,
        "times": evidence.get("video"),
    }


def audit_progress(audit: Audit, media: dict[str, Media], snapshot: Snapshot) -> Payload:
    """The questions. Nothing here may depend on a verdict, or name the row that would give one away."""
    items = [
        {
            "token": token,
            "prompt": each.task.prompt if each.task else None,
            "video": each.is_video,
            "answer": audit.answer(audit.sample[token]),
            "decision": decision_id(audit_answer(audit.history(audit.sample[token]))),
            "note": note_of(audit.history(audit.sample[token])),
            "twins": len(snapshot.twins(audit.sample[token])),
            "absent": each.absent,
        }
        for token, each in media.items()
    ]
    return {"model": audit.plan.model, "size": audit.plan.size, "items": items}


def audit_findings(audit: Audit, media: dict[str, Media], snapshot: Snapshot, keys: KeyFolder) -> Payload:
    """Estimates from the outputs answered so far."""
    found = audit.findings()
    return {
        "model": audit.plan.model,
        "sampled": len(audit.sample),
        "gone": sum(bool(media[token].absent) for token, each in audit.sample.items() if not audit.answer(each)),
        "corrected": audit.corrected(),
        "rows": found.rows,
        "accepted": asdict(found.accepted) | {"error": found.accepted.error},
        "rejected": asdict(found.rejected) | {"error": found.rejected.error},
        "error": found.error,
        "accuracy": found.accuracy,
        "disagreements": [card(each, snapshot, keys) | {"judge": judge_verdict(each)} for each in found.disagreements],
    }
