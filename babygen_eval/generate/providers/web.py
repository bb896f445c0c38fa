"""What the hosted providers share: placeholders in options, and downloads."""

import base64
import json
import re
from collections.abc import Sequence
from typing import Any

from babygen_eval.generate.canvas import aspect_ratio
from babygen_eval.generate.interface import ModelSpec, Reply, Request, png_bytes
from babygen_eval.runtime.http_clients import CONNECT_SECONDS, event_hooks, png_data_url
from babygen_eval.runtime.http_errors import RequestError

MAX_DOWNLOAD_BYTES = 2**30


def picture_url(request: Request) -> str:
    return png_data_url(png_bytes(request.picture))


def uses(placeholder: str, options: dict[str, Any]) -> bool:
    return placeholder in json.dumps(options)


def fill_placeholders(options: Any, request: Request) -> Any:
    """Replace the placeholders in `options` with facts about the request."""
    if isinstance(options, dict):
        return {name: fill_placeholders(value, request) for name, value in options.items()}
    if isinstance(options, list):
        return [fill_placeholders(value, request) for value in options]
    if not isinstance(options, str):
        return options
    if options == "{image}":
        return picture_url(request)
    width, height = size = request.picture.size
    facts = {"{width}": width, "{height}": height, "{aspect_ratio}": aspect_ratio(size), "{seed}": request.seed}
    return facts.get(options, re.sub(r"\{\w+\}", lambda found: str(facts.get(found[0], found[0])), options))


def listed_urls(body: dict[str, Any]) -> list[str]:
    """The pictures of a reply in the form of OpenAI's Images API."""
    if body.get("data") is None:
        raise RequestError("the reply has no `data`: is this an OpenAI-compatible server?")
    urls = (f"data:;base64,{each['b64_json']}" if each.get("b64_json") else each.get("url") for each in body["data"])
    return [url for url in urls if url]


def fetch_pictures(urls: Sequence[str], spec: ModelSpec) -> Reply:
    """The last as the answer, and the others as its drafts."""
    if not urls:
        return Reply(None)
    data, drafts, message = _download(urls[-1], spec), [], None
    for url in urls[:-1]:
        try:
            drafts.append(_download(url, spec))
        except (RequestError, ValueError):  # The answer is paid for, and must not be lost with it.
            message = "a draft could not be fetched"
    return Reply(data, message, drafts=drafts)


def _download(url: str, spec: ModelSpec) -> bytes:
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
