"""What the hosted providers share: placeholders in options, and downloads."""

import base64
import re
from typing import Any

from babygen_eval.generate.canvas import aspect_ratio
from babygen_eval.generate.interface import ModelSpec, Request, png_bytes
from babygen_eval.runtime.http_clients import CONNECT_SECONDS, event_hooks, png_data_url
from babygen_eval.runtime.http_errors import RequestError

MAX_DOWNLOAD_BYTES = 2**30


def picture_url(request: Request) -> str:
    return png_data_url(png_bytes(request.picture))


def fill_placeholders(options: Any, request: Request) -> Any:
    """Replace the placeholders in `options` with facts about the request's picture."""
    if isinstance(options, dict):
        return {name: fill_placeholders(value, request) for name, value in options.items()}
    if isinstance(options, list):
        return [fill_placeholders(value, request) for value in options]
    if not isinstance(options, str):
        return options
    if options == "{image}":
        return picture_url(request)
    picture = request.picture
    facts = {"{width}": picture.width, "{height}": picture.height, "{aspect_ratio}": aspect_ratio(picture.size)}
    return facts.get(options) or re.sub(r"\{\w+\}", lambda found: str(facts.get(found[0], found[0])), options)


def download(url: str, spec: ModelSpec) -> bytes:
    """The file behind a data URL or a link. No key goes with the request."""
    if url.startswith("data:"):
        return base64.b64decode(url.partition(",")[2])
    import httpx2

    timeout = httpx2.Timeout(spec.timeout, connect=CONNECT_SECONDS)
    data = bytearray()
    try:
        with (
            httpx2.Client(event_hooks=event_hooks(spec.base_url), timeout=timeout, follow_redirects=True) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                kind: Any = "lost" if response.status_code in (403, 404, 410) else "failed"
                raise RequestError(f"the output could not be downloaded: HTTP {response.status_code}", kind)
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) > MAX_DOWNLOAD_BYTES:
                    raise RequestError(f"the output is over the limit of {MAX_DOWNLOAD_BYTES // 2**20} MB", "lost")
    except httpx2.HTTPError as error:  # Even with no connection this is not `unbilled`: the picture has been made.
        raise RequestError(f"the output could not be downloaded: {error}") from error
    return bytes(data)
