"""A client of `babygen serve`, to copy into a trainer. It needs only the Pillow and torch that a trainer has."""

import base64
import io
import json
import os
import urllib.error
import urllib.request

from PIL import Image

_AT_ONCE = 64  # Images in a request, which keeps it within the server's limits.


def babygen_reward(url: str):
    """A reward function as Flow-GRPO calls it. Each image's metadata holds its "task": an id or a recipe."""

    def reward(images, prompts, metadata):
        if hasattr(images, "permute"):  # (n, 3, height, width), from 0 to 1.
            pixels = (images.float() * 255).round().clamp(0, 255).byte().permute(0, 2, 3, 1).cpu().numpy()
            images = [Image.fromarray(each) for each in pixels]
        items = [{"task": meta["task"], "image": _encoded(image)} for image, meta in zip(images, metadata, strict=True)]
        rewards = _post(url, "rewards", items)
        return [each["score"] for each in rewards], {"reasons": [each["reason"] for each in rewards]}

    return reward


def fetch_puzzles(url: str, tasks: list) -> list[tuple[Image.Image, str]]:
    """The picture and the prompt of each task."""
    puzzles = _post(url, "puzzles", [{"task": task} for task in tasks])
    return [(Image.open(io.BytesIO(base64.b64decode(each["image"]))), each["prompt"]) for each in puzzles]


def _encoded(image: Image.Image) -> str:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    return base64.b64encode(file.getvalue()).decode()


def _post(url: str, route: str, items: list[dict]) -> list[dict]:
    token = os.environ.get("BABYGEN_SERVE_TOKEN", "")
    headers, replies = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}, []
    for first in range(0, len(items), _AT_ONCE):
        body = json.dumps({"items": items[first : first + _AT_ONCE]}).encode()
        try:
            with urllib.request.urlopen(urllib.request.Request(f"{url}/v1/{route}", body, headers)) as reply:
                replies += json.load(reply)[route]
        except urllib.error.HTTPError as error:
            raise RuntimeError(f"babygen serve answered {error.code}: {error.read().decode()}") from None
    return replies
