"""The pictures and the video of one row. Each raises `InputError` to say why there is none."""

import io
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cv2

from babygen_eval.judges.evidence import Evidence
from babygen_eval.judges.vision.canvas import Canvas
from babygen_eval.report import overlay, pictures
from babygen_eval.scoring.versions import key_hash
from babygen_eval.store.key_files import fits
from babygen_eval.store.outputs import judged_picture, unchanged_output
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import Stamp, file_hash, stamp_of
from babygen_eval.tasks.io.pictures import Picture, encode_picture, fit, load_picture, resize
from babygen_eval.tasks.io.videos import FRAME_RATE, all_frames, encode_video, frames_at, is_video, plays_in_browsers

_MAX_SIDE = 2048  # Enough to zoom in on, and quick to send.
_THUMBNAIL_ZOOM = 0.8
_QUALITY = 92
_PLAYED_SIDE = 960  # Of a video that has to be encoded again.


@dataclass(frozen=True)
class Media:
    row: Row
    task: Task | None
    path: Path | None
    derived_keys: bool

    @property
    def is_video(self) -> bool:
        if self.row.evidence:
            return bool(self.row.evidence.get("video"))
        return self.path is not None and self.path.exists() and is_video(self.path)

    @property
    def task_changed(self) -> bool:
        """Whether the puzzle, prompt or key is no longer the one that the row was judged by."""
        return bool(self.task and self.row.key_hash and self.row.key_hash != key_hash(self.task, self.derived_keys))

    def output_file(self) -> Path:
        """The output, only while it is the file that was judged."""
        if self.row.missing:
            raise MediaError("there is no output")
        if self.path is None or not self.path.exists():
            raise MediaError("the output was not found; pass --generated if it has moved")
        if not self.row.format_version or _hash_of_file(self.path, stamp_of(self.path)) == self.row.output_hash:
            return self.path
        return unchanged_output(self.row, self.path)

    @property
    def absent(self) -> str | None:
        """Why the output that was judged cannot be shown."""
        try:
            self.output_file()
        except MediaError as error:
            return str(error)
        return None

    @property
    def unreadable(self) -> bool:
        """A row without evidence may have failed for another reason before its output was opened."""
        if self.row.opinions[0].reason == "unreadable_output":
            return True
        if self.row.evidence or self.absent:
            return False
        try:
            if self.is_video:
                next(frames_at(self.output_file(), [0]))
            else:
                self._output()
        except MediaError:
            return True
        return False

    def video(self) -> Path | io.BytesIO:
        """The output if browsers can play it, or else the frames that the judge saw, as an MP4 file."""
        if not self.is_video:
            raise MediaError("the output is not a video")
        path = self.output_file()
        copy = _playable_copy(path, self.row.output_hash or file_hash(path))
        return path.absolute() if copy is None else io.BytesIO(copy)

    def picture(self, name: str) -> tuple[bytes, str]:
        """A picture by its name on the page, and its media type."""
        for layer in overlay.LAYERS:
            if name == layer:
                drawn = cv2.cvtColor(overlay.layer_picture(self._evidence(), layer), cv2.COLOR_RGBA2BGRA)
                return cv2.imencode(".png", drawn)[1].tobytes(), "image/png"
        drawers: dict[str, Callable[[], Picture]] = {
            "puzzle": lambda: _on_canvas(load_picture(self._task().image)),
            "answer": self._answer,
            "output": lambda: _on_canvas(self._output()),
            "aligned": self._aligned,
            "thumbnail": self._thumbnail,
            "strip": lambda: pictures.film_strip(self.row, self.output_file()),
        }
        if name not in drawers:
            raise MediaError("there is no such picture")
        return encode_picture(drawers[name](), ".jpg", _QUALITY), "image/jpeg"

    def _output(self) -> Picture:
        path = self.output_file()
        return judged_picture(self.row, path) if self.row.format_version else load_picture(path)

    def _aligned(self) -> Picture:
        """What the layers lie on. The evidence outlives the output, and is then shown on the puzzle."""
        evidence = self._evidence()
        if self.absent and evidence.transform and self.task:
            return _on_canvas(load_picture(self.task.image))
        return overlay.base_picture(evidence, self._output())

    def _thumbnail(self) -> Picture:
        if self.row.evidence:
            return overlay.draw_overlay(self._evidence(), self._output(), _THUMBNAIL_ZOOM)
        output = self._output()
        return fit(output, round(max(Canvas.around(output).shape) * _THUMBNAIL_ZOOM))

    def _answer(self) -> Picture:
        from babygen_eval.store.answers import answer_picture, stored_key, without_overruled_image  # Slow to import.

        task = self._task()
        custom = stored_key(task, "custom")  # Also one that no scoring has used yet.
        if custom and fits(custom, load_picture(task.image)):
            return _on_canvas(answer_picture(without_overruled_image(task, "custom"), custom))
        return _on_canvas(answer_picture(task, stored_key(task, self.row.key_source)))

    def _task(self) -> Task:
        if self.task is None:
            raise MediaError("the puzzle was not found; pass --data")
        return self.task

    def _evidence(self) -> Evidence:
        if not self.row.evidence:
            raise MediaError("the row holds no evidence")
        return Evidence.model_validate(self.row.evidence)


@lru_cache(4096)  # The audit asks about its whole sample after each answer.
def _hash_of_file(path: Path, _stamp: Stamp | None) -> str | None:
    """None for a folder of frames, whose stamp does not follow theirs."""
    with suppress(OSError):
        return file_hash(path) if path.is_file() else None
    return None


@lru_cache(4)  # A browser asks for a video piece by piece.
def _playable_copy(path: Path, _version: str) -> bytes | None:
    return None if plays_in_browsers(path) else encode_video(all_frames(path, _PLAYED_SIDE), FRAME_RATE)


def _on_canvas(picture: Picture) -> Picture:
    """With the overlay's margin, so that the two zoom to the same place; never with fewer pixels than it."""
    canvas = Canvas.around(picture)
    zoom = max(min(max(picture.shape), _MAX_SIDE) / canvas.side, overlay.ZOOM)
    inner, margin = resize(picture, *(round(side * zoom) for side in canvas.inner)), round(canvas.margin * zoom)
    return cv2.copyMakeBorder(inner, margin, margin, margin, margin, cv2.BORDER_CONSTANT, value=(255, 255, 255))
