"""What every HTTP client shares: it keeps to the user's server, and lets no error pass for an answer."""

import base64
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from babygen_eval.runtime.http_errors import from_error_object

if TYPE_CHECKING:
    import openai

OPENROUTER_URL = "https://openrouter.ai/api/v1"
CONNECT_SECONDS = 15
_MAX_ERROR_BYTES = 2**16  # A longer body holds a picture, and is not worth parsing twice.
_PAYLOAD_FIELDS = ("choices", "data", "candidates", "status", "name", "request_id", "images", "video")


def openai_client(key: str, base_url: str | None, timeout: float, default_url: str | None = None) -> "openai.OpenAI":
    """`base_url` is the user's server, which every request is kept to. `default_url` serves where there is none."""
    import openai

    return openai.OpenAI(
        api_key=key,
        base_url=base_url or default_url,
        max_retries=0,  # The SDK would send a request again after a 500 or a timeout, and be billed again.
        timeout=openai.Timeout(timeout, connect=CONNECT_SECONDS),
        http_client=openai.DefaultHttpxClient(event_hooks=event_hooks(base_url)),
    )


def without_route(url: str) -> str:
    """The base URL in what a user gave. The official toolkit's setting names the route too."""
    return url.rstrip("/").removesuffix("/chat/completions")


def png_data_url(png: bytes) -> str:
    """A picture inside the request: nothing is uploaded anywhere, and PNG keeps thin lines."""
    return "data:image/png;base64," + base64.b64encode(png).decode()


def event_hooks(base_url: str | None) -> dict[str, list[Callable[[Any], None]]]:
    """Event hooks for an httpx or httpx2 client. They see every request, whichever URL an SDK or a redirect chose."""

    def keep_to_base(request: Any) -> None:
        if base_url is not None:
            request.url = type(request.url)(rebase_url(str(request.url), base_url))
            request.headers["Host"] = request.url.netloc.decode()

    return {"request": [keep_to_base], "response": [_reject_bare_error]}


def rebase_url(url: str, base_url: str) -> str:
    """`url` if it is on the base URL's server, else its path under the base URL."""
    given, base = urlsplit(url), urlsplit(base_url)
    if (given.scheme, given.hostname, given.port) == (base.scheme, base.hostname, base.port):
        return url
    path = given.path if given.path.startswith(base.path + "/") else base.path + given.path
    return given._replace(scheme=base.scheme, netloc=base.netloc, path=path).geturl()


def _reject_bare_error(response: Any) -> None:
    """Gateways send errors with status 200, which the SDKs would hand on as an empty answer."""
    if response.status_code != 200 or "json" not in response.headers.get("content-type", ""):
        return
    if len(response.read()) > _MAX_ERROR_BYTES:
        return
    body = json.loads(response.content)
    if isinstance(body, dict) and not any(body.get(field) for field in _PAYLOAD_FIELDS):
        error = body.get("error") or body.get("detail")
        if error:
            raise from_error_object(error)
