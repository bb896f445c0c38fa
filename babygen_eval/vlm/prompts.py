"""What the VLM is shown of a task and an output, and the digest under which its reply is cached."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from babygen_eval.runtime.http_clients import png_data_url
from babygen_eval.store.answers import answer_picture, stored_key
from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture, encode_picture, fit, load_picture
from babygen_eval.tasks.keys import PathKey
from babygen_eval.vlm.rubrics import ANY_ROUTE, CAPTIONS, rubric, rubric_version

_MAX_SIDE = 1280  # Keeps a generator's 1024 px whole, and any PNG under the 5 MB that some providers allow.


@dataclass(frozen=True)
class TaskPrompt:
    """The part of a request that is the same for every output of one task."""

    rubric: str
    puzzle: Picture
    answer: Picture

    def digest(self, model: str, output_digest: str | None) -> str:
        return hashlib.sha256(ascii((model, self._digest, output_digest)).encode()).hexdigest()

    def content(self, output: Picture) -> list[dict[str, Any]]:
        """The parts of one user message: not every server takes a system message."""
        parts: list[dict[str, Any]] = []
        for caption, url in zip(CAPTIONS, (*self._urls, _data_url(output)), strict=True):
            parts += [{"type": "text", "text": caption}, {"type": "image_url", "image_url": {"url": url}}]
        return [*parts, {"type": "text", "text": self.rubric}]

    @cached_property
    def _digest(self) -> tuple[str, ...]:
        return rubric_version(), self.rubric, picture_digest(self.puzzle), picture_digest(self.answer)

    @cached_property
    def _urls(self) -> tuple[str, str]:
        return _data_url(self.puzzle), _data_url(self.answer)


def build_prompt(task: Task, key_source: KeySource | None) -> TaskPrompt:
    """Raises `InputError` if there is no puzzle or no right answer to show."""
    puzzle, key = load_picture(task.image), stored_key(task, key_source)
    prompt = f"{task.prompt.strip()} {ANY_ROUTE}" if isinstance(key, PathKey) and not key.shortest else task.prompt
    return TaskPrompt(rubric(key.kind if key else task.kind, prompt), puzzle, answer_picture(task, key))


def picture_digest(picture: Picture) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()


def _data_url(picture: Picture) -> str:
    return png_data_url(encode_picture(fit(picture, _MAX_SIDE) if max(picture.shape[:2]) > _MAX_SIDE else picture))
