"""Code that the tests run on workers."""

import os
import signal
import time
from pathlib import Path

from PIL import ImageDraw

from babygen_eval.scoring.packed_job import judge_packed_job


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def stall_once(marker):
    """The first worker to get here leaves its pid and hangs, so that a test can kill it in mid-job."""
    try:
        marker.symlink_to(str(os.getpid()))  # Atomic, with its content.
    except FileExistsError:
        return
    time.sleep(300)


def judge_unless_poison(packed):
    if any(output.model == "poison" for output in packed.job.outputs):
        die()
    return judge_packed_job(packed)


def judge_after_a_stall(marker, packed):
    stall_once(marker)
    return judge_packed_job(packed)


def paint(image, prompt, seed, task_id, notes=None, together=0, stall=None, kill=None, fail=None):
    """A model whose picture depends on its seed, and whose options say how to misbehave."""
    if notes:
        Path(notes, f"{os.getpid()}.gpu").write_text(os.environ.get("CUDA_VISIBLE_DEVICES", ""))
    deadline = time.monotonic() + 120
    while together and len(list(Path(notes).glob("*.gpu"))) < together and time.monotonic() < deadline:
        time.sleep(0.05)
    if task_id == stall:
        stall_once(Path(notes, "stalled"))
    if task_id == kill:
        die()
    if task_id == fail:
        raise ValueError("no paint left")
    ImageDraw.Draw(image).text((1, 1), str(seed), fill="red")
    return image
