"""The words round a task. The task comes first, because short text encoders drop the end."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.generate.interface import Media, Prompt
from babygen_eval.runtime.task_texts import PLACEHOLDER, TaskTexts, fill_template, load_task_texts, task_words
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task

_BY_KIND = {
    "select": "Mark each answer with its own ring, and mark nothing else.",
    "path": "Draw one unbroken line along the whole route, with no side branches.",
    "links": "Draw one line for each pair, touching both of its ends.",
    "text": "Write each answer clearly in its own blank.",
    "region": "Fill only the areas asked for, up to their edges.",
    "any": "Add only the marks that the answer needs.",
}
_BY_MEDIA = {
    "image": "Answer on this picture and return it, with everything already printed left as it is and where it is.",
    "video": (
        "One continuous shot from a still camera: no zoom, pan or cut, and no hands. The printed picture never "
        "moves or changes. The answer is drawn on it and stays in view until the last frame."
    ),
}


@dataclass(frozen=True)
class PromptWrapper:
    """The text that each task's own prompt is put into."""

    name: str
    templates: dict[str, str]  # By answer kind; "any" serves the rest.
    own: TaskTexts | None = None  # The user's.

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.templates, sort_keys=True).encode()).hexdigest()[:16]

    def wrap(self, task: Task) -> Prompt:
        text = self.own.text_for(task) if self.own else fill_template(self.templates[task.kind or "any"], task)
        before, words, _ = text.partition(task_words(task))  # Where a function rewords the task, all of it counts.
        return Prompt(text, len(before) + len(words))


def built_in_wrapper(media: Media) -> PromptWrapper:
    templates = {kind: f"{{prompt}}\n\n{hint} {_BY_MEDIA[media]}" for kind, hint in _BY_KIND.items()}
    return PromptWrapper("built-in", templates)


def load_wrapper(source: Path, dataset: Sequence[Task], chosen: Sequence[Task]) -> PromptWrapper:
    own = load_task_texts(source, "--prompt-template", dataset, chosen)
    if not own.returned and not PLACEHOLDER.search(own.template):
        raise InputError(f"{source}: the template must hold {{prompt}}, where each task's words go")
    return PromptWrapper(own.name, {"any": own.template}, own)
