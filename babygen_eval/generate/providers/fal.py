"""Any endpoint on fal's queue."""

import json
from typing import Any

from babygen_eval.generate.interface import Generator, ModelSpec, QueuedJob, Reply, Request
from babygen_eval.generate.polling import from_failed_job
from babygen_eval.generate.providers.web import download, fill_placeholders
from babygen_eval.runtime.http_clients import CONNECT_SECONDS, event_hooks
from babygen_eval.runtime.http_errors import RequestError, classify
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError, import_extra

# Without this, fal may answer from another model while the one that was asked for is unhealthy.
_HEADERS = {"x-app-fal-disable-fallback": "true"}
# Endpoints take the picture under one of these names, and ignore arguments that they do not know.
_DEFAULT_PICTURE_ARGUMENTS = {"image_url": "{image}", "image_urls": ["{image}"]}


def open_generator(spec: ModelSpec) -> Generator:
    return FalQueue(spec)


class FalQueue(Generator):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._sdk: Any = import_extra("fal_client.client", "fal")
        import httpx

        key = read_key("FAL_KEY")
        # fal-client has no public way to send a request only once, or to another server.
        if not hasattr(self._sdk, "MAX_ATTEMPTS") or not hasattr(self._sdk.SyncClient, "_client"):
            raise InputError("this release of fal-client cannot be kept from re-sending; install fal-client 1.0.3")
        vars(self._sdk)["MAX_ATTEMPTS"] = 1
        timeout = httpx.Timeout(spec.timeout, connect=CONNECT_SECONDS)
        self._http = httpx.Client(
            timeout=timeout,
            headers={"Authorization": f"Key {key}"},
            event_hooks=event_hooks(
                spec.base_url or self._sdk.QUEUE_URL_FORMAT.rstrip("/")
            ),  # The key goes to one host.
            follow_redirects=True,
        )
        self._queue = self._sdk.SyncClient(key=key, default_timeout=timeout)
        vars(self._queue)["_client"] = self._http
        names_picture = '"{image}"' in json.dumps(spec.options)
        self._arguments = spec.options if names_picture else {**_DEFAULT_PICTURE_ARGUMENTS, **spec.options}

    def generate(self, request: Request) -> QueuedJob:
        arguments = {**fill_placeholders(self._arguments, request), "prompt": request.prompt, "seed": request.seed}
        handle = self._queue.submit(self.spec.id, arguments, headers=_HEADERS)
        return {"id": handle.request_id, "status": handle.status_url, "result": handle.response_url}

    def collect(self, job: QueuedJob) -> Reply | None:
        handle = self._sdk.SyncRequestHandle(
            request_id=job["id"], status_url=job["status"], response_url=job["result"], cancel_url="", client=self._http
        )
        status = handle.status()
        if not isinstance(status, self._sdk.Completed):
            return None
        try:
            result = self._http.get(job["result"]).raise_for_status().json()
        except Exception as error:
            failure = classify(error)
            if failure.status == 200:  # The result is itself an error.
                raise RequestError(failure.message, "lost") from error
            if failure.kind == "refused" or not status.error:
                raise
            raise from_failed_job({"message": status.error, "type": status.error_type}) from error
        if any(result.get("has_nsfw_concepts") or []):  # The picture is then a black stand-in.
            return Reply(None, "blocked by the endpoint's safety checker", job["id"])
        url = _output_url(result)
        if url is None and status.error:
            raise from_failed_job({"message": status.error, "type": status.error_type})
        if url is None and not {"images", "image", "video", "videos"} & result.keys():
            raise RequestError(f"the result has no images or video, only: {', '.join(result)}", "lost")
        return Reply(download(url, self.spec) if url else None, None if url else result.get("description"), job["id"])


def _output_url(result: dict[str, Any]) -> str | None:
    for field in ("video", "videos", "images", "image"):
        file = result.get(field)
        file = file[0] if isinstance(file, list) and file else file
        url = file.get("url") if isinstance(file, dict) else file
        if url:
            return str(url)
    return None
