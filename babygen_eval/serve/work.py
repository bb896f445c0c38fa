"""What the server's workers do. They decode and encode pictures too, which would hold up the one front process."""

import base64
from collections.abc import Sequence

from babygen_eval.judges.judgement import Reason
from babygen_eval.scoring.answers import NoKeyError
from babygen_eval.scoring.rewards import Rewarded, Rewarder, failed
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.pictures import Picture, decode_picture, encode_picture
from babygen_eval.tasks.procedural.naming import Source


def reward_encoded(rewarder: Rewarder, items: Sequence[tuple[Source, object]]) -> list[Rewarded]:
    """An image or a puzzle that cannot be read costs only its own entry."""
    results, ready = dict[int, Rewarded](), {}
    for index, (source, image) in enumerate(items):
        try:
            prepared = rewarder.prepared(source)
        except (NoKeyError, MediaError) as error:
            reason: Reason = "no_key" if isinstance(error, NoKeyError) else "unreadable_puzzle"
            results[index] = failed(reason, str(error), rewarder.settings)
            continue
        try:
            ready[index] = prepared, _decoded(image)
        except MediaError as error:
            results[index] = failed("unreadable_output", str(error), rewarder.settings)
    results |= zip(ready, rewarder.judge(list(ready.values())), strict=True)
    return [results[index] for index in range(len(items))]


def describe_puzzle(rewarder: Rewarder, source: Source) -> dict[str, str]:
    puzzle, task, _ = rewarder.prepared(source)
    image = base64.b64encode(encode_picture(task.sheet.original)).decode()
    return {"prompt": puzzle.prompt, "type": puzzle.type, "subtype": puzzle.subtype, "image": image}


def _decoded(image: object) -> Picture:
    if not isinstance(image, str):
        raise MediaError("image: give the base64 of a PNG, JPEG or WebP file, as a string")
    try:
        data = base64.b64decode(image.rpartition(",")[2])  # With or without the head of a data URL.
    except ValueError as error:
        raise MediaError(f"image: not base64 ({error})") from error
    return decode_picture(data, "image")
