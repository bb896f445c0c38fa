"""Stand-ins for the hosted services, each speaking its own protocol and following a script."""

import base64
import io
import itertools
import threading
from email.parser import BytesParser

from PIL import Image

from babygen_eval.generate.media import encode_output
from tests.loopback import DROP, Response, chat_picture, chat_reply

KEY = "sk-test-0123456789abcdef"
# The product must send links to other servers to --base-url. This one is a closed port, in case it does not.
ELSEWHERE = "http://127.0.0.1:1"


def picture_bytes(colour="red", size=(48, 48), kind="JPEG"):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, kind)
    return file.getvalue()


PICTURE = picture_bytes()
CLIP = encode_output([Image.new("RGB", (48, 48), "red")] * 2, 8)


def in_flight_budget(seconds="0"):
    """OpenRouter's answer while other requests have reserved the balance."""
    message = "This request would exceed your available credits given your current in-flight requests."
    metadata = {"reason": "in_flight_budget_exhausted", "headers": {"Retry-After": seconds}}
    return Response({"error": {"message": message, "code": 402, "metadata": metadata}}, 402, {"Retry-After": seconds})


def upstream(code, raw, status=None):
    """OpenRouter passing on a fault of the model's own host."""
    metadata = {"raw": raw, "provider_name": "Host"}
    return Response(
        {"error": {"message": "Provider returned error", "code": code, "metadata": metadata}}, status or code
    )


RATE_LIMITED = "maker/painter is temporarily rate-limited upstream. Please retry shortly."
NO_CREDIT = Response({"error": {"message": "Insufficient credits", "code": 402}}, 402, {"Retry-After": "0"})


def _base64(data):
    return base64.b64encode(data).decode()


def data_url(picture):
    return f"data:image/png;base64,{_base64(picture)}"


def _from_data_url(url):
    return base64.b64decode(url.partition(",")[2])


class Service:
    """Each billable request takes the next word of `script`; after the last, every request succeeds."""

    output, suffix, queued = PICTURE, ".png", False
    key_header = "authorization"

    def __init__(self, *script):
        self.script = list(script)
        self.billable = []  # (picture's bytes, prompt, the whole request)
        self.released = threading.Event()  # "hang" waits for this; a queued job stays unfinished until then.
        self.polls = 0
        self.poll_faults = []
        self._jobs, self._ids, self._lock = {}, itertools.count(1), threading.Lock()

    def __call__(self, seen):
        if not self.is_billable(seen):
            return self.serve_job(seen)
        assert KEY in seen.headers[self.key_header]
        with self._lock:
            self.billable.append((*self.read(seen), seen))
            step, job = self.script.pop(0) if self.script else "ok", f"job{next(self._ids)}"
        if fault := self.fault(step):
            return fault
        if self.queued:
            self._jobs[job] = step
            return self.accept(job)
        if step == "hang":
            self.released.wait(120)
        return self.refusal() if step == "refuse" else self.success()

    def is_billable(self, seen):
        return seen.method == "POST"

    def fault(self, step):
        return {
            "429": Response(self.error(429, "slow down"), 429, {"Retry-After": "0"}),
            "bare 429": Response(self.error(429, "slow down"), 429),
            "500": Response(self.error(500, "it broke"), 500),
            "503": Response(self.error(503, "overloaded"), 503),
            "401": Response(self.error(401, f"the key {KEY} is wrong"), 401),
            "404": Response(self.error(404, "this model has been retired"), 404),
            "200 error": Response(self.error(502, "upstream fell over")),
            "200 page": Response(b"<html>sign in to the wifi</html>", headers={"Content-Type": "text/html"}),
            "drop": DROP,
        }.get(step if isinstance(step, str) else None, step if isinstance(step, Response) else None)

    def error(self, code, message):
        return {"error": {"code": code, "message": message}}

    def poll(self, job):
        """A fault to answer with, or how the job stands: running, refuse, fail or ok."""
        with self._lock:
            self.polls += 1
            if self.poll_faults:
                return self.fault(self.poll_faults.pop(0))
        if self._jobs[job] == "hang":
            return "ok" if self.released.is_set() else "running"
        return self._jobs[job]


class OpenRouter(Service):
    model, path = "openrouter:maker/painter", "/api/v1"

    def read(self, seen):
        assert seen.path == "/api/v1/chat/completions"
        return chat_picture(seen), seen.json["messages"][0]["content"][1]["text"]

    def success(self):
        return chat_reply(picture=self.output, usage={"cost": 0.25, "total_tokens": 9})

    def refusal(self):
        return chat_reply("I cannot help with that")


class OpenRouterImageOnly(OpenRouter):
    """Turns away, unbilled, a request for text; with `chat=False`, any chat; and the `unsupported` arguments."""

    def __init__(self, *script, chat=True, unsupported=()):
        super().__init__(*script)
        self.chat, self.unsupported = chat, unsupported

    def __call__(self, seen):
        if "text" in seen.json.get("modalities", []):
            words = "No endpoints found that support the requested output modalities: image, text"
            return Response(self.error(404, words), 404)
        if "messages" in seen.json and not self.chat:
            words = "This model cannot be used with the chat/completions endpoint. Use the /api/v1/images endpoint."
            return Response(self.error(404, words), 404)
        if name := next((name for name in self.unsupported if name in seen.json), None):
            words = f"No provider for maker/painter supports the requested parameter(s). Host: {name}: not supported."
            return Response(self.error(400, words), 400)
        return super().__call__(seen)

    def read(self, seen):
        if self.chat:
            return super().read(seen)
        assert seen.path == "/api/v1/images"
        (reference,) = seen.json["input_references"]
        return _from_data_url(reference["image_url"]["url"]), seen.json["prompt"]

    def success(self):
        listed = {"created": 0, "data": [{"b64_json": _base64(self.output)}], "usage": {"cost": 0.25}}
        return super().success() if self.chat else listed


class OpenAI(Service):
    model, path = "openai:painter", "/v1"

    @staticmethod
    def form(seen):
        message = BytesParser().parsebytes(f"Content-Type: {seen.headers['content-type']}\r\n\r\n".encode() + seen.body)
        parts = message.get_payload()
        return {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in parts}

    def read(self, seen):
        assert seen.path == "/v1/images/edits"
        return self.form(seen)["image"], self.form(seen)["prompt"].decode()

    def success(self):
        return Response({"created": 0, "data": [{"b64_json": _base64(self.output)}]}, headers={"x-request-id": "r1"})

    def refusal(self):
        return Response(self.error("moderation_blocked", "I cannot help with that"), 400)


class Gemini(Service):
    model, path, key_header = "gemini:gemini-3-pro-image", "", "x-goog-api-key"

    def read(self, seen):
        assert seen.path.endswith("/models/gemini-3-pro-image:generateContent")
        picture, words = seen.json["contents"][0]["parts"]
        return base64.urlsafe_b64decode(picture["inlineData"]["data"]), words["text"]

    def success(self):
        answer = {"inlineData": {"mimeType": "image/png", "data": _base64(self.output)}}
        draft = {"thought": True, "inlineData": {"mimeType": "image/png", "data": _base64(picture_bytes("blue"))}}
        content = {"role": "model", "parts": [draft, answer, draft]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}], "responseId": "r1"}

    def refusal(self):
        return {
            "candidates": [{"content": {"parts": [{"text": "I cannot help with that"}]}, "finishReason": "NO_IMAGE"}]
        }


class Omni(Service):
    model, path, key_header = "gemini:gemini-omni-1.1-flash", "", "x-goog-api-key"
    output, suffix, queued = CLIP, ".mp4", True
    by_link = False

    def read(self, seen):
        assert seen.path.endswith("/interactions")
        picture, words = seen.json["input"][0].get("content") or seen.json["input"]
        return base64.b64decode(picture["data"]), words["text"]

    def accept(self, job):
        return {"id": job, "status": "in_progress"}

    def serve_job(self, seen):
        name = seen.path.rpartition("/")[2]
        if name == "clip1":
            return {"name": "files/clip1", "state": "ACTIVE"}
        if name == "clip1:download":
            return Response(status=302, headers={"Location": f"{ELSEWHERE}/storage/bytes"})
        if name == "bytes":
            return Response(self.output)
        state = self.poll(name)
        if isinstance(state, Response):
            return state
        if state in ("running", "fail"):
            return self.accept(name) if state == "running" else {"id": name, "status": "failed"}
        video = {"uri": f"{ELSEWHERE}/v1/files/clip1:download?alt=media"} if self.by_link else {"data": _base64(CLIP)}
        part = {"type": "video", **video} if state == "ok" else {"type": "text", "text": "I cannot help with that"}
        return {"id": name, "status": "completed", "steps": [{"type": "model_output", "content": [part]}]}


class Veo(Service):
    model, path = "gemini:veo-3.1-generate-001", ""
    output, suffix, queued = CLIP, ".mp4", True
    operations = "projects/p/locations/us-central1/publishers/google/models/veo-3.1-generate-001/operations/"
    block = "The input image has been blocked by your current safety settings for person/face generation."

    def is_billable(self, seen):
        return seen.path.endswith(":predictLongRunning")

    def read(self, seen):
        asked = seen.json["instances"][0]
        return base64.urlsafe_b64decode(asked["image"]["bytesBase64Encoded"]), asked["prompt"]

    def accept(self, job):
        return {"name": self.operations + job}

    def serve_job(self, seen):
        name = seen.json["operationName"]
        state = self.poll(name.removeprefix(self.operations))
        if isinstance(state, Response):
            return state
        video = {"bytesBase64Encoded": _base64(self.output), "mimeType": "video/mp4"}
        return {"name": name, "done": state != "running"} | {
            "running": {},
            "fail": self.error(13, "it broke"),
            "block": self.error(3, self.block),
            "refuse": {"response": {"raiMediaFilteredReasons": ["I cannot help with that"]}},
            "ok": {"response": {"videos": [video]}},
        }[state]


class Fal(Service):
    model, path, queued = "fal:fal-ai/nano-banana-pro/edit", "/queue", True

    def read(self, seen):
        assert seen.path == "/queue/" + self.model.removeprefix("fal:")
        return _from_data_url(seen.json.get("image_url") or seen.json["image_urls"][0]), seen.json["prompt"]

    def error(self, code, message):
        return {"detail": message}

    def accept(self, job):
        url = f"{ELSEWHERE}/fal-ai/app/requests/{job}"
        return {"request_id": job, "response_url": url, "status_url": f"{url}/status", "cancel_url": f"{url}/cancel"}

    def serve_job(self, seen):
        if seen.path == "/queue/files/output":
            assert "authorization" not in seen.headers
            return Response(self.output)
        state = self.poll(seen.path.split("/")[5])
        if isinstance(state, Response):
            return state
        if seen.path.endswith("/status"):
            ending = {"error": "it broke", "error_type": "runner_error"} if state == "fail" else {}
            return {"status": "IN_PROGRESS" if state == "running" else "COMPLETED", "logs": None, **ending}
        if state == "refuse":
            return Response({"detail": [{"msg": "I cannot help with that", "type": "content_policy_violation"}]}, 422)
        if state == "fail":
            return Response(self.error(500, "it broke"), 500)
        file = {"url": f"{ELSEWHERE}/files/output"}
        return {"images": [file]} if self.suffix == ".png" else {"video": file}


class FalVideo(Fal):
    model, output, suffix = "fal:fal-ai/veo3.1/image-to-video", CLIP, ".mp4"


SERVICES = [OpenRouter, OpenAI, Gemini, Omni, Veo, Fal]
QUEUES = [service for service in SERVICES if service.queued]
