"""The viewer's routes. A request names a row or an audit item, never a file."""

import mimetypes
from pathlib import Path
from typing import Literal

from flask import Flask, Response, abort, render_template, request, send_file
from jinja2 import FileSystemLoader
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException

from babygen_eval.report.formats.html import TEMPLATES
from babygen_eval.store.audit import AuditPlan, read_plan, write_plan
from babygen_eval.store.reviews import Review, read_reviews
from babygen_eval.store.rows import LocatedRow
from babygen_eval.tasks.errors import InputError, first_problem
from babygen_eval.view import guard, payloads
from babygen_eval.view.audit import Audit
from babygen_eval.view.live import LiveResults
from babygen_eval.view.media import Media
from babygen_eval.view.payloads import Payload
from babygen_eval.view.sources import Sources
from babygen_eval.view.writeback import WriteBack

MAX_NOTE = 2000  # Characters.
_MAX_BODY = 64 * 1024
_BLIND_MEDIA = ("puzzle", "answer", "output", "video")  # The others show what the judge thought.
_LONG_CACHED_MEDIA = ("thumbnail", "strip")  # Slow to get from a video, and fixed by the row's version.


class _VerdictBody(BaseModel):
    verdict: Literal["correct", "incorrect"] | None  # None withdraws.
    note: str = Field("", max_length=MAX_NOTE)
    hash: str | None = None  # Of the output that the person saw.


class _SampleBody(BaseModel):
    size: int = Field(ge=2)
    model: str | None = None


class Viewer:
    def __init__(self, live: LiveResults, sources: Sources, write_back: WriteBack) -> None:
        self._live, self._sources, self._write_back = live, sources, write_back

    def app(self) -> Flask:
        mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which browsers refuse to run.
        app = Flask(__name__)
        app.config["MAX_CONTENT_LENGTH"] = _MAX_BODY
        app.jinja_loader = FileSystemLoader([Path(__file__).parent / "templates", TEMPLATES])
        app.before_request(guard.reject_cross_site_requests)
        app.after_request(guard.add_headers)
        for kind in (HTTPException, InputError, OSError, ValidationError):
            app.register_error_handler(kind, _error_response)
        app.get("/")(self.page)
        app.get("/style.css")(self.shared_style)
        app.get("/api/status")(self.status)
        app.get("/api/overview")(self.overview)
        app.get("/api/rows")(self.rows)
        app.get("/api/rows/<row_id>")(self.row)
        app.post("/api/rows/<row_id>")(self.review)
        app.get("/api/rows/<row_id>/<name>")(self.row_media)
        app.get("/api/audit")(self.audit)
        app.post("/api/audit")(self.draw_sample)
        app.get("/api/audit/findings")(self.findings)
        app.post("/api/audit/items/<token>")(self.answer_blind)
        app.get("/api/audit/items/<token>/<name>")(self.audit_media)
        return app

    def page(self) -> str:
        return render_template("viewer.html", name=self._live.folder.resolve().name, max_note=MAX_NOTE)

    def shared_style(self) -> Response:
        return send_file(TEMPLATES / "style.css", "text/css")

    def status(self) -> Payload:
        snapshot = self._live.snapshot()
        notes = [snapshot.read_only, self._write_back.problem, *self._sources.notes(snapshot.results)]
        return {"readOnly": snapshot.read_only, "notes": [note for note in notes if note]}

    def overview(self) -> Payload:
        return payloads.overview(self._live.snapshot())

    def rows(self) -> list[Payload]:
        return [payloads.card(located) for located in self._live.snapshot().rows_by_id.values()]

    def row(self, row_id: str) -> Payload:
        located = self._find_row(row_id)
        return payloads.detail(located, self._media(located), self._live.snapshot())

    def review(self, row_id: str) -> Payload:
        located, answer = self._find_row(row_id), _VerdictBody.model_validate(request.get_json())
        if located.row.output_hash and answer.hash != located.row.output_hash:
            abort(409, "This output was replaced and scored again; reload the page to see the new one.")
        self._record(self._review(located, answer))
        return self.row(row_id)

    def row_media(self, row_id: str, name: str) -> Response:
        return _send(self._media(self._find_row(row_id)), name)

    def audit(self) -> Payload:
        models = list(dict.fromkeys(model for model, _, _ in self._live.snapshot().results.rounds()))
        if (audit := self._audit()) is None:
            return {"models": models, "items": None}
        media = {token: self._media(located) for token, located in audit.sample.items()}
        return {"models": models} | payloads.audit_progress(audit, media)

    def draw_sample(self) -> Payload:
        """The seed is kept, so that a larger sample holds the smaller one and no answer is wasted."""
        asked, snapshot = _SampleBody.model_validate(request.get_json()), self._live.snapshot()
        if snapshot.read_only:
            abort(409, snapshot.read_only)
        plan = (read_plan(self._live.folder) or AuditPlan(size=asked.size)).model_copy(update=dict(asked))
        if not Audit(plan, list(snapshot.rows_by_id.values()), {}).sample:
            abort(409, "The judge has called no output here correct or incorrect, so there is nothing to audit.")
        write_plan(self._live.folder, plan)
        return self.audit()

    def findings(self) -> Payload:
        return payloads.audit_findings(self._audit() or abort(404, "No audit has been started."))

    def answer_blind(self, token: str) -> Payload:
        located, answer = self._sampled(token), _VerdictBody.model_validate(request.get_json())
        reviews = [self._review(located, answer, blind=True)]
        if answer.verdict is None:  # A verdict given outside the audit stands again.
            earlier = read_reviews(self._live.folder, blind=False).get((located.row.task_id, located.row.output_hash))
            reviews += [earlier] if earlier else []
        self._record(*reviews)
        return self.audit()

    def audit_media(self, token: str, name: str) -> Response:
        if name not in _BLIND_MEDIA:
            abort(404, "there is no such picture")
        return _send(self._media(self._sampled(token)), name)

    def _review(self, located: LocatedRow, answer: _VerdictBody, blind: bool = False) -> Review:
        row = located.row
        if row.output_hash is None:
            abort(409, self._live.snapshot().read_only or "This row has no output to give a verdict on.")
        if answer.verdict:
            self._media(located).output_file()  # No verdict on what the person cannot have seen.
        note = answer.note.strip()
        return Review(task_id=row.task_id, output_hash=row.output_hash, verdict=answer.verdict, note=note, blind=blind)

    def _record(self, *reviews: Review) -> None:
        self._live.record(*reviews)
        self._write_back.request()

    def _find_row(self, row_id: str) -> LocatedRow:
        return self._live.snapshot().rows_by_id.get(row_id) or abort(404, "These results have no such row.")

    def _media(self, located: LocatedRow) -> Media:
        results = self._live.snapshot().results
        task = self._sources.tasks(results).get(located.row.task_id)
        derived = results.manifest is not None and results.manifest.keys == "derived"
        return Media(located.row, task, self._sources.output(results, located), derived)

    def _audit(self) -> Audit | None:
        plan, rows = read_plan(self._live.folder), list(self._live.snapshot().rows_by_id.values())
        return Audit(plan, rows, read_reviews(self._live.folder, blind=True)) if plan else None

    def _sampled(self, token: str) -> LocatedRow:
        audit = self._audit()
        return (audit.sample.get(token) if audit else None) or abort(404, "The audit's sample has changed; reload.")


def _send(media: Media, name: str) -> Response:
    try:
        if name == "video":  # Browsers go by a video's content, so one type serves for every container.
            return send_file(media.video(), "video/mp4", download_name="video")
        content, media_type = media.picture(name)
    except InputError as error:
        abort(404, str(error))
    seconds = 86_400 if name in _LONG_CACHED_MEDIA else 60
    return Response(content, mimetype=media_type, headers={"Cache-Control": f"private, max-age={seconds}"})


def _error_response(error: Exception) -> tuple[Payload, int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, ValidationError):
        return {"error": first_problem(error)}, 400
    return {"error": str(error)}, 409
