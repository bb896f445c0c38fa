"""What each run was made and judged with, and footnotes where runs differ in that or it is unknown."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields

from pydantic import ValidationError

from babygen_eval.stats.runs import Run
from babygen_eval.store.generation import RunInfo

UNKNOWN = "unknown"


@dataclass(frozen=True)
class Conditions:
    judge: str
    keys: str
    prompt: str
    settings: str
    tasks: str


@dataclass(frozen=True)
class Footnote:
    mark: str
    text: str
    models: list[str]


def conditions_of(run: Run) -> Conditions:
    info = _run_info(run)
    prompt = settings = UNKNOWN
    if info:
        # The hash alone decides: one template under two file names is one prompt.
        prompt = f"{'built-in' if info.prompt == 'built-in' else 'template'} {info.prompt_hash}"
        named = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in sorted(info.settings.items())]
        settings = f"{info.media}, {', '.join(named) or 'defaults'}"
        if info.inherited_outputs:
            prompt, settings = (
                f"{each} ({UNKNOWN} for {info.inherited_outputs} outputs)" for each in (prompt, settings)
            )
    manifest = run.folder.results.manifest
    tasks = str(len(run.by_task)) + (f" ({manifest.filter})" if manifest and manifest.filter else "")
    return Conditions(judge=judge_of(run), keys=_keys_of(run), prompt=prompt, settings=settings, tasks=tasks)


def judge_of(run: Run) -> str:
    versions = {
        f"babygen-eval {row.judge_version}" for row in run.rows if row.judge_version and row.decision.by != "vlm"
    }
    vlms = {
        f"VLM of the official toolkit (version {UNKNOWN})"
        if row.format_version is None
        else f"VLM {row.decision.source or UNKNOWN}"
        for row in run.rows
        if row.decision.by == "vlm"
    }
    return " and ".join([*sorted(versions), *sorted(vlms)]) or "none (no output was judged)"


def footnotes(conditions: Sequence[tuple[str, Conditions]]) -> list[Footnote]:
    """One for each value of a condition that is unknown or not shared by all, given (label, conditions) pairs."""
    notes: list[Footnote] = []
    for name in (field.name for field in fields(Conditions)):
        holders = defaultdict(list)
        for label, each in conditions:
            holders[getattr(each, name)].append(label)
        for value, labels in holders.items():
            if len(holders) > 1 or UNKNOWN in value:
                notes.append(Footnote(str(len(notes) + 1), f"{name.capitalize()}: {value}", labels))
    return notes


def _keys_of(run: Run) -> str:
    if all(row.format_version is None for row in run.rows):
        return "answer images"
    manifest = run.folder.results.manifest
    sources = Counter(row.key_source for row in run.rows if row.key_source)
    names = {
        "bundled": f"bundled {manifest.keys_version if manifest else f'(version {UNKNOWN})'}",
        "dataset": "the dataset's own",
        "derived": "derived from answer images",
    }
    return " and ".join(names[source] for source in sorted(sources)) or "none"


def _run_info(run: Run) -> RunInfo | None:
    manifest = run.folder.results.manifest
    entry = manifest.models.get(run.model) if manifest else None
    try:
        return RunInfo.model_validate(entry.run) if entry and entry.run else None
    except ValidationError:
        return None
