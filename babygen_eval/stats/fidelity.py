"""The LPIPS section of ``summary.json``."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from statistics import fmean
from typing import Any

from babygen_eval.store.results import Results
from babygen_eval.store.rows import Row
from babygen_eval.tasks.io.dataset import TaskId


def summarise_fidelity(results: Results, task_ids: Container[TaskId]) -> dict[str, Any] | None:
    """Distances of different networks or weights do not compare, so only the commonest kind is averaged."""
    models: dict[str, dict[str, list[Row]]] = defaultdict(dict)
    for model, round_name, rows in results.rounds():
        models[model][round_name] = [row for row in rows.values() if row.task_id in task_ids and row.output_hash]
    whole = {model: [row for rows in rounds.values() for row in rows] for model, rounds in models.items()}
    metrics = Counter(row.fidelity.metric for rows in whole.values() for row in rows if row.fidelity)
    if not metrics:
        return None
    metric, count = metrics.most_common(1)[0]

    def means(rows: Sequence[Row]) -> dict[str, Any]:
        measured = [row.fidelity for row in rows if row.fidelity and row.fidelity.metric == metric]
        pieces = [each.piece for each in measured if each.piece is not None]
        similarities = [each.ssim for each in measured if each.ssim is not None]  # Older rows have none.
        return {
            "outputs": len(rows),
            "measured": len(measured),
            "repaint": fmean(each.repaint for each in measured) if measured else None,
            "pieces": len(pieces),
            "piece": fmean(pieces) if pieces else None,
            "ssim": fmean(similarities) if measured and len(similarities) == len(measured) else None,
        }

    return {
        **dict(zip(("net", "weights", "method"), metric, strict=True)),
        "measured_otherwise": metrics.total() - count,
        "models": {
            model: {**means(whole[model]), "rounds": {name: means(rows) for name, rows in rounds.items()}}
            for model, rounds in models.items()
        },
    }
