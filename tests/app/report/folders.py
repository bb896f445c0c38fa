"""Results folders written from a sketch: one letter a task, one string a round."""

import csv
import json
from io import StringIO

from babygen_eval.pipeline.report import compare_folders
from babygen_eval.report.exports import text_exports
from babygen_eval.store.manifest import Manifest, ModelEntry, RoundEntry, write_manifest
from babygen_eval.store.results import Results
from babygen_eval.store.rows import Opinion, Row

LETTERS = {  # A space is a task without a row.
    "1": ("correct", "match"),
    "0": ("incorrect", "wrong_option"),
    "n": ("incorrect", "no_mark"),
    "?": ("ambiguous", "unclear"),
    "!": ("error", "unreadable_output"),
    "-": ("incorrect", "missing_output"),
}


def ours(folder, models, first_id=1, ids=None, runs=None, options=None, gone=(), **fields):
    """`fields` replace those of every row; a function is given the task's id. `options` counts them by task."""
    ids = ids or range(first_id, first_id + len(next(iter(models.values()))[0]))
    results = Results(folder, None)
    for model, rounds in models.items():
        for number, letters in enumerate(rounds, 1):
            name = f"round{number}"
            pairs = [(task, letter) for task, letter in zip(ids, letters, strict=True) if letter != " "]
            rows = {task: _row(task, letter, f"{model}/{name}/{task}", fields) for task, letter in pairs}
            results.models.setdefault(model, {})[name] = rows
            results.save_round(model, name)
    entries = {
        model: ModelEntry(
            generated="../generated",
            run=(runs or {}).get(model),
            rounds={"round1": RoundEntry(outputs=model, gone=True)} if model in gone else {},
        )
        for model in models
    }
    counts = options and {str(task): count for task, count in options.items()}
    versions = {"judge_version": "0.1.0+j1", "keys": "auto", "keys_version": "k1"}
    write_manifest(folder, Manifest(data="../data", task_ids=tuple(ids), models=entries, options=counts, **versions))
    return folder


def official(folder, models, subtype=lambda task: f"Subtype {task % 3}"):
    for model, rounds in models.items():
        for number, letters in enumerate(rounds, 1):
            rows = [
                {"taskId": task, "type": "Type", "subtype": subtype(task), "missing_generation": letter == "-"}
                | {"autoEval": None if letter == "!" else letter == "1"}
                for task, letter in enumerate(letters, 1)
            ]
            path = folder / model / f"round{number}" / "eval.jsonl"
            path.parent.mkdir(parents=True)
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def dataset(folder, ids):
    folder.mkdir()
    rows = [{"taskId": task, "image": f"{task}.png", "generationPrompt": "Circle it."} for task in ids]
    (folder / "meta_data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder


def sheet(analysis, name):
    return list(csv.DictReader(StringIO(text_exports(analysis)[f"{name}.csv"])))


def analysed(*folders, **options):
    return compare_folders(folders, **options)


def _row(task, letter, output_hash, fields):
    verdict, reason = LETTERS[letter]
    judged = {"output_hash": output_hash, "judge_version": "0.1.0+j1", "key_source": "bundled", "key_hash": f"k{task}"}
    values = {"type": "Type", "subtype": f"Subtype {task % 3}", **({} if letter == "-" else judged)}
    values |= {name: value(task) if callable(value) else value for name, value in fields.items()}
    opinion = Opinion(by="cv", verdict=verdict, reason=reason, explanation=f"Judged {verdict}.")
    return Row(task_id=task, opinions=(opinion,), **values)
