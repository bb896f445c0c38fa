"""What each run was made and judged with, and footnotes where runs differ in that or it is unknown."""

import json
from collections import defaultdict
from collections.abc import Mapping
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
    tasks = str(len(run.summary.task_ids)) + (f" ({run.summary.filter})" if run.summary.filter else "")
    return Conditions(_judge(run), _keys(run), *_prompt_and_settings(run), tasks)


def footnotes(conditions: Mapping[str, Conditions]) -> list[Footnote]:
    """One for each value of a condition that is unknown, or that not all the models share."""
    notes: list[Footnote] = []
    for name in (field.name for field in fields(Conditions)):
        models_by_value = defaultdict(list)
        for model, each in conditions.items():
            models_by_value[getattr(each, name)].append(model)
        for value, models in models_by_value.items():
            if len(models_by_value) > 1 or UNKNOWN in value:
                notes.append(Footnote(str(len(notes) + 1), f"{name.capitalize()}: {value}", models))
    return notes


def _judge(run: Run) -> str:
    versions = sorted(f"babygen-eval {version}" for version in run.judge_versions)
    vlms = sorted(f"VLM {name or f'of the official toolkit (version {UNKNOWN})'}" for name in run.vlm_judges)
    return " and ".join(versions + vlms) or "none (no output was judged)"


def _keys(run: Run) -> str:
    if all(row.format_version is None for row in run.rows):
        return "answer images"
    names = {
        "custom": f"custom for {len({row.task_id for row in run.rows if row.key_source == 'custom'})} task(s)",
        "bundled": f"bundled {run.summary.keys_version or f'(version {UNKNOWN})'}",
        "dataset": "the dataset's own",
        "derived": "derived from answer images",
    }
    sources = {row.key_source for row in run.rows}
    return " and ".join(name for source, name in names.items() if source in sources) or "none"


def _prompt_and_settings(run: Run) -> tuple[str, str]:
    try:
        info = RunInfo.model_validate(run.generation)
    except ValidationError:
        return UNKNOWN, UNKNOWN
    # The hash alone decides: one template under two file names is one prompt.
    prompt = f"{'built-in' if info.prompt == 'built-in' else 'template'} {info.prompt_hash}"
    named = [f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in sorted(info.settings.items())]
    except_for = f" ({UNKNOWN} for {info.inherited_outputs} outputs)" if info.inherited_outputs else ""
    return prompt + except_for, f"{info.media}, {', '.join(named) or 'defaults'}{except_for}"
