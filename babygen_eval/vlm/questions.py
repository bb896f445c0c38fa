"""What the VLM is shown of a task and an output, and the digest under which its reply is kept."""

import base64
import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.report.pictures import judged_picture
from babygen_eval.scoring.video import observe_video
from babygen_eval.store.rows import KeySource, Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture, encode_picture, fit, load_picture
from babygen_eval.tasks.io.videos import is_video
from babygen_eval.tasks.keys import Key, PathKey
from babygen_eval.tasks.keys.storage import bundled_key_file, load_key
from babygen_eval.tasks.simulator import reference_answer
from babygen_eval.vlm.rubrics import ANY_ROUTE, CAPTIONS, rubric, rubric_version

_LONGEST_SIDE = 1280  # Keeps a generator's 1024 px whole, and any PNG under the 5 MB that some providers allow.


@dataclass(frozen=True)
class Briefing:
    """All that is the same for every output of one task."""

    rubric: str
    puzzle: Picture
    answer: Picture

    def digest(self, model: str, row: Row, path: Path | None) -> str:
        """A still picture is known by its file. A video is known by its judged frame, which a new judge may move."""
        output = _digest_of(self._output(row, path)) if path and is_video(path) else row.output_hash
        return hashlib.sha256(ascii((model, self._digest, output)).encode()).hexdigest()

    def content(self, row: Row, path: Path | None) -> list[dict[str, Any]]:
        """The parts of one user message: not every server takes a system message."""
        parts: list[dict[str, Any]] = []
        for caption, url in zip(CAPTIONS, (*self._urls, _data_url(self._output(row, path))), strict=True):
            parts += [{"type": "text", "text": caption}, {"type": "image_url", "image_url": {"url": url}}]
        return [*parts, {"type": "text", "text": self.rubric}]

    def _output(self, row: Row, path: Path | None) -> Picture:
        if row.evidence is None and path and is_video(path):  # With no key, the CV judge chose no frame.
            _, video = observe_video(path, Sheet(self.puzzle), lambda _: Judgement("error", "no_key", ""))
            row = row.model_copy(update={"evidence": {"video": video.model_dump()}})
        return judged_picture(row, path)

    @cached_property
    def _digest(self) -> tuple[str, ...]:
        return rubric_version(), self.rubric, _digest_of(self.puzzle), _digest_of(self.answer)

    @cached_property
    def _urls(self) -> tuple[str, str]:
        return _data_url(self.puzzle), _data_url(self.answer)


def brief(task: Task, key_source: KeySource | None) -> Briefing:
    """The answer is the task's answer image, else the key that the CV judge used. Raises `InputError` with neither."""
    puzzle, key = load_picture(task.image), _stored_key(task, key_source)
    prompt = f"{task.prompt.strip()} {ANY_ROUTE}" if isinstance(key, PathKey) and not key.shortest else task.prompt
    words = rubric(key.kind if key else task.kind, prompt)
    try:
        if task.answer_image is None:
            raise MediaError(f"task {task.id} has no answer image, and no key to draw one from")
        return Briefing(words, puzzle, load_picture(task.answer_image))
    except MediaError:
        if key is None:
            raise
        return Briefing(words, puzzle, reference_answer(puzzle, key))


def _stored_key(task: Task, source: KeySource | None) -> Key | None:
    path = task.key_file if source == "dataset" else bundled_key_file(task.id) if source == "bundled" else None
    return load_key(path) if path else None


def _digest_of(picture: Picture) -> str:
    return hashlib.sha256(repr(picture.shape).encode() + picture.tobytes()).hexdigest()


def _data_url(picture: Picture) -> str:
    sent = fit(picture, _LONGEST_SIDE) if max(picture.shape[:2]) > _LONGEST_SIDE else picture
    return "data:image/png;base64," + base64.b64encode(encode_picture(sent)).decode()
