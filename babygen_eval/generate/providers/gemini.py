"""Google: pictures from Gemini, video from Gemini Omni, and video from Veo on Google Cloud."""

import base64
import os
import re
from typing import Any

from PIL import Image
from pydantic import ValidationError

from babygen_eval.generate.interface import Generator, ModelSpec, QueuedJob, Reply, Request, png_bytes
from babygen_eval.generate.options import merged
from babygen_eval.generate.polling import from_failed_job
from babygen_eval.generate.providers.web import fill_placeholders, uses
from babygen_eval.generate.token_limit import cut_off
from babygen_eval.runtime.http_clients import event_hooks
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.secrets import read_key
from babygen_eval.tasks.errors import InputError, first_problem, import_extra

_KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_OMNI_DEFAULTS = {
    "background": True,  # A background job outlives a crash.
    "response_format": {"type": "video"},
    "generation_config": {"video_config": {"task": "image_to_video"}},  # Or Omni may take the puzzle for a reference.
}


def open_generator(spec: ModelSpec) -> Generator:
    if spec.media == "image":
        return GeminiImages(spec)
    return VertexVeo(spec) if spec.id.startswith("veo") else OmniVideos(spec)


class _Google(Generator):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        sdk = import_extra("google.genai", "gemini")
        self._types = sdk.types
        self._client = sdk.Client(
            **self._account(),
            http_options={
                "base_url": spec.base_url and re.sub(r"/v1(beta1?)?$", "", spec.base_url),  # The SDK adds the version.
                "timeout": round(spec.timeout * 1000),
                "retry_options": {"attempts": 1},  # Interactions would be sent five times.
                "client_args": {"event_hooks": event_hooks(spec.base_url)},
            },
        )
        try:  # A misspelt option is reported before any request is made.
            self._config(Request("", Image.new("RGB", self.sizes[0]), "", 0))
        except ValidationError as error:
            raise InputError(f"--option {first_problem(error)}") from error

    def _account(self) -> dict[str, Any]:
        return {"vertexai": False, "api_key": read_key(*_KEY_VARIABLES)}

    def _config(self, request: Request) -> Any:
        return fill_placeholders(self.spec.options, request)


class GeminiImages(_Google):
    def _config(self, request: Request) -> Any:
        defaults = {"response_modalities": ["TEXT", "IMAGE"], "automatic_function_calling": {"disable": True}}
        return self._types.GenerateContentConfig(**{**defaults, **super()._config(request), "seed": request.seed})

    def generate(self, request: Request) -> Reply:
        puzzle = self._types.Part.from_bytes(data=png_bytes(request.picture), mime_type="image/png")
        response = self._client.models.generate_content(
            model=self.spec.id, contents=[puzzle, request.prompt], config=self._config(request)
        )
        reason = response.prompt_feedback and response.prompt_feedback.block_reason
        if not reason and not response.candidates:
            raise RequestError("the reply has neither candidates nor a reason for having none")
        reason = reason or response.candidates[0].finish_reason
        parts = response.parts or []
        pictures = [part for part in parts if part.inline_data and part.inline_data.data]
        answer = next((part for part in reversed(pictures) if not part.thought), None)  # Thoughts hold drafts.
        words = [part.text for part in parts if part.text and not part.thought]
        words += [f"({reason.value})"] if reason else []
        reply = Reply(
            answer.inline_data.data if answer else None,
            message=None if answer else " ".join(words),
            request_id=response.response_id,
            served_model=response.model_version,
            usage=response.usage_metadata and response.usage_metadata.model_dump(mode="json", exclude_none=True),
            drafts=[part.inline_data.data for part in pictures if part is not answer],
        )
        return cut_off(reply, self.spec.options) if reason == "MAX_TOKENS" else reply


class OmniVideos(_Google):
    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self.seeded = uses("{seed}", spec.options)

    def generate(self, request: Request) -> Reply | QueuedJob:
        puzzle = base64.b64encode(png_bytes(request.picture)).decode()
        interaction = self._client.interactions.create(
            model=self.spec.id,
            input=[
                {"type": "image", "data": puzzle, "mime_type": "image/png"},
                {"type": "text", "text": request.prompt},
            ],
            **merged(_OMNI_DEFAULTS, self._config(request)),
        )
        video = interaction.output_video
        needs_download = video is not None and not video.data
        return (None if needs_download else self._reply(interaction)) or {"id": interaction.id}

    def collect(self, job: QueuedJob) -> Reply | None:
        return self._reply(self._client.interactions.get(job["id"]))

    def _reply(self, interaction: Any) -> Reply | None:
        if interaction.status in ("queued", "in_progress"):
            return None
        if interaction.status != "completed":
            errors = [error.model_dump() for error in interaction.errors or []]
            raise from_failed_job(errors or f"the job ended as {interaction.status}")
        video, data = interaction.output_video, None
        if video is not None and video.data:
            data = base64.b64decode(video.data)
        elif video is not None and video.uri:
            name = "files/" + re.split(r"[:?]", video.uri.rpartition("/")[2])[0]
            if self._client.files.get(name=name).state == "PROCESSING":
                return None
            data = self._client.files.download(file=name)
        return Reply(
            data,
            message=None if data else interaction.output_text,
            request_id=interaction.id,
            served_model=interaction.model,
            usage=interaction.usage and interaction.usage.model_dump(mode="json", exclude_none=True),
        )


class VertexVeo(_Google):
    def _account(self) -> dict[str, Any]:
        project = os.environ.get("GOOGLE_CLOUD_PROJECT")
        if not project:
            raise InputError(
                f"--model {self.spec}: Google serves Veo through Google Cloud only. Set GOOGLE_CLOUD_PROJECT, "
                "or use the preset `veo` (fal) or `gemini-omni`"
            )
        credentials = None  # The SDK finds the application default credentials.
        if self.spec.base_url:  # Finding those would mean requests to Google, past the base URL.
            credentials = import_extra("google.oauth2.credentials", "gemini").Credentials(read_key(*_KEY_VARIABLES))
        location = os.environ.get("GOOGLE_CLOUD_LOCATION", "us-central1")
        return {"vertexai": True, "project": project, "location": location, "credentials": credentials}

    def _config(self, request: Request) -> Any:
        return self._types.GenerateVideosConfig(**{**super()._config(request), "seed": request.seed})

    def generate(self, request: Request) -> QueuedJob:
        puzzle = {"image_bytes": png_bytes(request.picture), "mime_type": "image/png"}
        try:
            operation = self._client.models.generate_videos(
                model=self.spec.id, source={"prompt": request.prompt, "image": puzzle}, config=self._config(request)
            )
        except import_extra("google.auth.exceptions", "gemini").GoogleAuthError as error:
            raise RequestError(str(error), "fatal") from error
        if not operation.name:
            raise RequestError("the reply names no operation")
        return {"id": operation.name}

    def collect(self, job: QueuedJob) -> Reply | None:
        operation = self._client.operations.get(self._types.GenerateVideosOperation(name=job["id"]))
        if not operation.done:
            return None
        if operation.error or operation.response is None:
            raise from_failed_job(operation.error or "the job ended with no result")
        videos = operation.response.generated_videos
        if not videos:
            return Reply(None, " ".join(operation.response.rai_media_filtered_reasons or []), job["id"])
        if not videos[0].video.video_bytes:
            raise RequestError(f"the video went to {videos[0].video.uri}; leave output_gcs_uri unset", "fatal")
        return Reply(videos[0].video.video_bytes, request_id=job["id"])
