"""The words round a task. The task comes first, because short text encoders drop the end."""

import hashlib
import json
import re
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.generate.interface import Media, Prompt
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import read_text

_PLACEHOLDER = re.compile(r"\{(?:prompt|task)\}")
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

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.templates, sort_keys=True).encode()).hexdigest()[:16]

    def wrap(self, task: Task) -> Prompt:
        before, *rest = _PLACEHOLDER.split(self.templates.get(task.kind or "any", self.templates["any"]))
        words = task.prompt.encode(errors="replace").decode()  # JSON can hold half a character; a request cannot.
        return Prompt(words.join([before, *rest]), len(before) + len(words))


def load_wrapper(template: Path | None, media: Media) -> PromptWrapper:
    if template is None:
        return PromptWrapper(
            "built-in", {kind: f"{{prompt}}\n\n{hint} {_BY_MEDIA[media]}" for kind, hint in _BY_KIND.items()}
        )
    text = read_text(template).strip()
    if not _PLACEHOLDER.search(text):
        raise InputError(f"{template}: the template must hold {{prompt}}, where each task's words go")
    return PromptWrapper(template.name, {"any": text})
