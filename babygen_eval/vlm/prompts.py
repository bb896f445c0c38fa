"""What the VLM is shown of a task and an output, and the digest under which its reply is cached."""

import base64
import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from babygen_eval.runtime.http_clients import png_data_url
from babygen_eval.store.answers import answer_picture, stored_key, without_overruled_image
from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import read_bytes
from babygen_eval.tasks.io.pictures import MAX_PICTURE_BYTES, Picture, encode_picture, fit, load_picture
from babygen_eval.tasks.keys import Key, PathKey
from babygen_eval.vlm.rubrics import ANY_ROUTE, CAPTIONS, rubric, rubric_version
from babygen_eval.vlm.settings import Setup

_MAX_SIDE = 1280  # Keeps a generator's 1024 px whole, and any PNG under the 5 MB that some providers allow.
_MEDIA_TYPES = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "WEBP": "webp", "GIF": "gif"}  # That endpoints take.


class Shown(NamedTuple):
    picture: Picture
    file: Path | None  # None for a video's frame or a drawn key.


@dataclass(frozen=True)
class TaskPrompt:
    """The part of a request that is the same for every output of one task."""

    rubric: str
    puzzle: Shown
    answer: Shown
    setup: Setup

    def digest(self, model: str, output_digest: str | None) -> str:
        return hashlib.sha256(ascii((model, self._digest, output_digest)).encode()).hexdigest()

    def content(self, output: Shown) -> list[dict[str, Any]]:
        """The parts of one user message: not every server takes a system message."""
        parts: list[dict[str, Any]] = []
        for caption, url in zip(CAPTIONS, (*self._urls, self._data_url(output)), strict=True):
            parts += [{"type": "text", "text": caption}, {"type": "image_url", "image_url": {"url": url}}]
        return [*parts, {"type": "text", "text": self.rubric}]

    @cached_property
    def _digest(self) -> tuple[object, ...]:
        """The default setup adds nothing, so that the first release's cache still answers."""
        setup, pictures = self.setup, (picture_digest(self.puzzle.picture), picture_digest(self.answer.picture))
        options = (setup.protocol, setup.max_tokens) if setup.description else ()
        return CAPTIONS if setup.rubric else rubric_version(), self.rubric, *pictures, *options

    @cached_property
    def _urls(self) -> tuple[str, str]:
        return self._data_url(self.puzzle), self._data_url(self.answer)

    def _data_url(self, shown: Shown) -> str:
        picture, is_official = shown.picture, self.setup.protocol == "official"
        if is_official and shown.file and (url := _file_url(shown.file)):
            return url
        shrinks = not is_official and max(picture.shape[:2]) > _MAX_SIDE
        return png_data_url(encode_picture(fit(picture, _MAX_SIDE) if shrinks else picture))


def build_prompt(task: Task, key_source: KeySource | None, setup: Setup) -> TaskPrompt:
    """Raises `InputError` if there is no puzzle or no right answer to show."""
    puzzle, key = Shown(load_picture(task.image), task.image), stored_key(task, key_source)
    words = setup.rubric.text_for(task) if setup.rubric else _built_in_rubric(task, key)
    shown = task if setup.protocol == "official" else without_overruled_image(task, key_source)
    return TaskPrompt(words, puzzle, _answer(shown, key), setup)


def picture_digest(picture: Picture) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()


def _built_in_rubric(task: Task, key: Key | None) -> str:
    prompt = f"{task.prompt.strip()} {ANY_ROUTE}" if isinstance(key, PathKey) and not key.shortest else task.prompt
    return rubric(key.kind if key else task.kind, prompt)


def _answer(task: Task, key: Key | None) -> Shown:
    with suppress(MediaError):
        if task.answer_image:
            return Shown(load_picture(task.answer_image), task.answer_image)
    return Shown(answer_picture(task, key), None)


def _file_url(file: Path) -> str | None:
    """The file's own bytes, typed by content: a generator's JPEG is saved under a .png name."""
    data = read_bytes(file, MAX_PICTURE_BYTES, MediaError)
    with Image.open(io.BytesIO(data)) as image:
        kind = _MEDIA_TYPES.get(image.format or "")
    return kind and f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
