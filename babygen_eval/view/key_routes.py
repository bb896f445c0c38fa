"""The routes that show a task's key, and mend it."""

import threading
from typing import TYPE_CHECKING

from flask import Flask, Response, abort, request
from pydantic import BaseModel, ConfigDict, Field

from babygen_eval.store.key_files import load_custom_key
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, normalise_id
from babygen_eval.tasks.io.pictures import Picture, encode_picture, fit, load_picture
from babygen_eval.tasks.keys import Key, SelectKey, TextKey
from babygen_eval.tasks.keys.drawing import draw_key
from babygen_eval.tasks.keys.geometry import Box, outline
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.view.key_edits import with_answer, with_new_option, with_right_options
from babygen_eval.view.key_folder import KeyFolder, revision_of
from babygen_eval.view.live import LiveResults
from babygen_eval.view.payloads import Payload
from babygen_eval.view.sources import Sources

if TYPE_CHECKING:
    from babygen_eval.pipeline.keys import KeyInForce

_SIDE = 1400


class _EditBody(BaseModel):
    """With no change named, the key is saved as it is, which settles a conflict in its favour."""

    model_config = ConfigDict(allow_inf_nan=False)

    revision: str  # Of the custom key that the page showed.
    right: list[int] | None = None
    box: Box | None = None  # Of a new right option,
    alone: bool = True  # which is to be the only one.
    blank: str | None = None
    text: str = Field("", max_length=40)
    from_answer_image: bool = False
    restore: str | None = None  # An earlier revision.


class KeyRoutes:
    def __init__(self, live: LiveResults, sources: Sources) -> None:
        self._live, self._sources = live, sources
        self._editing = threading.Lock()
        self._replaced: dict[tuple[str, str], bytes | None] = {}  # By task and revision, so that an undo is exact.

    def add_to(self, app: Flask) -> None:
        app.get("/api/tasks/<task_id>/key")(self.key)
        app.post("/api/tasks/<task_id>/key")(self.edit_key)
        app.get("/api/tasks/<task_id>/<name>")(self.task_picture)

    def key(self, task_id: str) -> Payload:
        folder, task = self._find(task_id)
        found, key = _in_force(task, folder)
        rows = [each.row for each in self._live.snapshot().rows_by_id.values() if each.row.task_id == task.id]
        return _editable_parts(key) | {
            "prompt": task.prompt,
            "subtype": task.subtype,
            "kind": key.kind,
            "size": key.size,
            "derived": key.derived,
            "source": found.source,
            "notes": [each for each in (found.warning, key.note) if each],
            "conflict": found.conflict,
            "hasRival": found.rival is not None,
            "file": str(folder.file(task.id).resolve()),
            "revision": revision_of(folder.read(task.id)),
            "due": sum(map(folder.is_due, rows)),
            "locked": self._why_locked(task, found),
        }

    def edit_key(self, task_id: str) -> Payload:
        asked = _EditBody.model_validate(request.get_json())
        with self._editing:
            folder, task = self._find(task_id)
            before = folder.read(task.id)
            if asked.revision != revision_of(before):
                abort(409, "This key was changed elsewhere meanwhile, so your change was not saved.")
            if asked.restore is None:
                content: bytes | None = self._edited(task, folder, asked).encode()
            elif (task_id, asked.restore) in self._replaced:
                content = self._replaced[task_id, asked.restore]
            else:
                abort(409, "That change was made before the viewer was last started, and cannot be undone here.")
            self._replaced[task_id, asked.revision] = before
            folder.write(task.id, content)
        return {"revision": revision_of(content)}

    def task_picture(self, task_id: str, name: str) -> Response:
        folder, task = self._find(task_id)
        return Response(encode_picture(_picture(task, folder, name), ".jpg", 92), mimetype="image/jpeg")

    def _edited(self, task: Task, folder: KeyFolder, asked: _EditBody) -> str:
        found, key = _in_force(task, folder)
        if why_not := self._why_locked(task, found):
            abort(409, why_not)
        if asked.right is not None:
            return format_key(with_right_options(key, asked.right))
        if asked.box is not None:
            return format_key(with_new_option(key, asked.box, asked.alone))
        if asked.blank is not None:
            return format_key(with_answer(key, asked.blank, asked.text))
        if asked.from_answer_image:
            return found.rival or abort(409, "The answer image gives no other key.")
        return found.text

    def _why_locked(self, task: Task, found: "KeyInForce") -> str | None:
        if task.custom_key and found.source != "custom":
            return f"{task.custom_key} is the key of another picture; move it away, or name another --key-dir."
        if self._live.snapshot().read_only and self._sources.key_dir is None:
            return "These results are read-only; pass --key-dir to name a folder for keys."
        return None

    def _find(self, task_id: str) -> tuple[KeyFolder, Task]:
        folder = self._sources.keys(self._live.snapshot().results)
        return folder, folder.task(normalise_id(task_id)) or abort(404, "The puzzle was not found; pass --data.")


def _in_force(task: Task, folder: KeyFolder) -> tuple["KeyInForce", Key]:
    from babygen_eval.pipeline.keys import key_in_force  # The judges would slow the start.

    if task.custom_key:
        load_custom_key(task.custom_key)  # What `score` would refuse is told here too.
    found = key_in_force(task, folder.derive)
    return found, parse_key(found.text)


def _editable_parts(key: Key) -> Payload:
    if isinstance(key, SelectKey):
        options = [
            {
                "name": option.name,
                "role": option.role,
                "shapes": [outline(part).tolist() for part in (option.figure, option.label, option.tick) if part],
            }
            for option in key.all_options()
        ]
        return {"options": options}
    if isinstance(key, TextKey):
        return {"blanks": [blank.model_dump(mode="json") for blank in key.blanks]}
    return {}


def _picture(task: Task, folder: KeyFolder, name: str) -> Picture:
    if name == "puzzle":
        return fit(load_picture(task.image), _SIDE)
    if name == "drawn":
        return draw_key(load_picture(task.image), _in_force(task, folder)[1])
    if name == "answer" and task.answer_image and task.answer_image.exists():
        return fit(load_picture(task.answer_image), _SIDE)
    raise InputError("the task has no answer image" if name == "answer" else "there is no such picture")
