"""The right answer to a stored row, as a person or a VLM is shown it."""

from dataclasses import replace

from babygen_eval.store.key_files import key_files
from babygen_eval.store.rows import KeySource
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.storage import load_key
from babygen_eval.tasks.simulator import reference_answer


def stored_key(task: Task, source: KeySource | None) -> Key | None:
    """The key that a row names as its source. A derived key is in no file."""
    path = source and key_files(task).get(source)
    return load_key(path) if path else None


def without_overruled_image(task: Task, source: KeySource | None) -> Task:
    """The task without its answer image, where a custom key overrules that."""
    return replace(task, answer_image=None) if source == "custom" else task


def answer_picture(task: Task, key: Key | None) -> Picture:
    """The task's answer image, else the key drawn on the puzzle. Raises `MediaError` with neither."""
    try:
        if task.answer_image is None:
            raise MediaError(f"task {task.id} has no answer image, and no key to draw one from")
        return load_picture(task.answer_image)
    except MediaError:
        if key is None:
            raise
        return reference_answer(load_picture(task.image), key)
