"""Any endpoint on fal's queue."""

from dataclasses import replace
from typing import Any

from babygen_eval.generate.interface import Generator, ModelSpec, QueuedJob, Reply, Request
from babygen_eval.generate.polling import from_failed_job
from babygen_eval.generate.providers.web import fetch_pictures, fill_placeholders, uses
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
        names_picture = uses('"{image}"', spec.options)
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
        urls = _output_urls(result)
        if not urls and status.error:
            raise from_failed_job({"message": status.error, "type": status.error_type})
        if not urls and not {"images", "image", "video", "videos"} & result.keys():
            raise RequestError(f"the result has no images or video, only: {', '.join(result)}", "lost")
        reply = fetch_pictures(urls, self.spec) if urls else Reply(None, result.get("description"))
        return replace(reply, request_id=job["id"])


def _output_urls(result: dict[str, Any]) -> list[str]:
    for field in ("video", "videos", "images", "image"):
        files = result[field] if isinstance(result.get(field), list) else [result.get(field)]
        links = (file.get("url") if isinstance(file, dict) else file for file in files)
        if urls := [str(link) for link in links if link]:
            return urls
    return []
