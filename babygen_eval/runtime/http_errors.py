"""What a failure means: whether the request may be sent again, and whether the run can go on."""

import json
import math
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Literal

# A refusal is final, so these are the providers' own codes and phrases, never a bare word that an option's name shares.
_REFUSAL_MESSAGE = re.compile(
    r"moderation_blocked|content[_ ]policy|content_filter|no_media_generated|was flagged|flagged_input|image_safety"
    r"|prohibited[_ ](content|use)|safety (system|violation|filter|polic)|usage guidelines|input blocked"
    r"|blocked by your current safety settings|responsible ai practices|support codes?: \d{8}",
    re.IGNORECASE,
)
# Faults of the key, the account or the model that some providers send as 400 or 429.
_FATAL_MESSAGE = re.compile(
    r"api_key_invalid|invalid_api_key|api key (not valid|expired)|insufficient_quota|billing_hard_limit"
    r"|model_not_found|not a valid model|model\b.{0,80}(does not exist|retired|deprecated|no longer|shut down)"
    r"|no provider\b.{0,120}supports the requested parameter",
    re.IGNORECASE,
)
# Google's word for a model that the account may not use at all. It still names a delay, after which nothing changes.
_NO_QUOTA = re.compile(r'(?<![\w-])limit: 0(?!\.?\d)|"quota_limit_value":\s*"0"')
# OpenRouter's, by status: requests on their way have reserved the balance, or the model's own host is rate-limiting.
_CONGESTION = {
    402: re.compile(r"in_flight_budget|in-flight requests", re.IGNORECASE),
    429: re.compile(r'rate-limited upstream|provider returned error|"provider_name":\s*"', re.IGNORECASE),
}
_FATAL_STATUSES = (401, 402, 403, 404, 410)
# The SDKs run on two HTTP libraries, whose exceptions share their names and nothing else.
_NEVER_CONNECTED = ("ConnectError", "ConnectTimeout", "PoolTimeout")


@dataclass
class RequestError(Exception):
    """A request that brought no answer from the model."""

    message: str
    kind: Literal[
        "failed",  # May have been billed, so only the next run repeats it.
        "unbilled",  # Turned away before any work: safe to send again.
        "refused",  # Blocked for its content, which counts as a reply with no picture.
        "lost",  # A queued job that can no longer be collected.
        "fatal",  # Every other request would fail too.
    ] = "failed"
    status: int | None = None
    retry_after: float | None = None
    is_congestion: bool = False  # Unbilled, and passes by itself, but may take minutes to.

    def __str__(self) -> str:
        return self.message


def classify(error: BaseException) -> RequestError:
    """Read any SDK's exception, however it wraps the response or the transport's error."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, RequestError):
            return cause
    for cause in causes:
        response = getattr(cause, "response", None)
        if response is not None and getattr(response, "status_code", 0) >= 400:
            return from_response(response.status_code, response.text, response.headers)
    for cause in causes:
        if type(cause).__name__ in _NEVER_CONNECTED:
            return RequestError(f"no connection: {cause}", "unbilled")
    return RequestError(f"{type(causes[-1]).__name__}: {causes[-1]}")


def from_response(status: int, body: str, headers: Mapping[str, str]) -> RequestError:
    message, delay = f"HTTP {status}: {_message_in(body)}", _retry_after(headers, body)
    if status in (400, 403, 422) and _REFUSAL_MESSAGE.search(body):
        return RequestError(message, "refused", status)
    if status == 429 and _NO_QUOTA.search(body):
        return RequestError(f"the account has no quota for this model; is billing on? {message}", "fatal", status)
    if _is_congestion(status, body):
        return RequestError(message, "unbilled", status, delay, is_congestion=True)
    if status in _FATAL_STATUSES or (status in (400, 429) and _FATAL_MESSAGE.search(body)):
        return RequestError(message, "fatal", status)
    if status == 503 or (status == 429 and delay is not None):
        return RequestError(message, "unbilled", status, delay)
    return RequestError(message, "failed", status)


def from_error_object(error: object) -> RequestError:
    """An error inside a successful response. The work may have begun, so only congestion is `unbilled`."""
    body = json.dumps({"error": error}, default=str)
    code = error.get("code") if isinstance(error, dict) else None
    message = f"the provider answered with an error: {_message_in(body)}"
    if _REFUSAL_MESSAGE.search(body):
        return RequestError(message, "refused")
    if code in _FATAL_STATUSES or code == 429:
        failure = from_response(code, body, {})
        if failure.kind == "fatal" or failure.is_congestion:
            return replace(failure, message=message, status=200)
    return RequestError(message, "fatal" if _FATAL_MESSAGE.search(body) else "failed", 200)


def _is_congestion(status: int, body: str) -> bool:
    return status in _CONGESTION and bool(_CONGESTION[status].search(body)) and not _FATAL_MESSAGE.search(body)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # A chain may loop.
        if error is None:
            return
        yield error
        error = error.__cause__


def _message_in(body: str) -> str:
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        return body
    place = ""
    while not isinstance(value, str):
        if isinstance(value, list) and value:
            value = value[0]
        elif isinstance(value, dict) and (
            inner := [value[name] for name in ("error", "detail", "message", "msg") if value.get(name)]
        ):
            place = f" ({value['loc']})" if value.get("loc") else place  # fal names the faulty argument apart.
            place = _upstream_cause(value.get("metadata")) or place
            value = inner[0]
        else:
            return body
    return value + place


def _upstream_cause(metadata: object) -> str:
    """OpenRouter says only "Provider returned error", and quotes the model's own host apart."""
    if not isinstance(metadata, dict) or not (raw := metadata.get("raw")):
        return ""
    host = f"{metadata['provider_name']}: " if metadata.get("provider_name") else ""
    return f" ({host}{_message_in(raw if isinstance(raw, str) else json.dumps(raw))})"


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    stated = headers.get("retry-after")
    if stated is None:  # Google puts the delay in the body, and so may OpenRouter.
        match = re.search(r'"(?:retryDelay|Retry-After)":\s*"(\d+(?:\.\d+)?)s?"', body)
        return float(match[1]) if match else None
    try:
        seconds = float(stated)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(stated).timestamp() - time.time()
        except ValueError:
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None
