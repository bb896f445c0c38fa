"""The viewer's routes. A request names a row, a task or an audit item, never a file."""

import mimetypes
from collections.abc import Callable
from pathlib import Path

from flask import Flask, Response, abort, render_template, request, send_file
from jinja2 import FileSystemLoader
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException

from babygen_eval.report.formats.html import TEMPLATES
from babygen_eval.store.audit import AuditPlan, read_plan, write_plan
from babygen_eval.store.reviews import Review
from babygen_eval.store.rows import LocatedRow
from babygen_eval.tasks.errors import InputError, first_problem
from babygen_eval.view import decisions, guard, payloads
from babygen_eval.view.audit import Audit
from babygen_eval.view.decisions import History, HumanVerdict
from babygen_eval.view.key_folder import KeyFolder
from babygen_eval.view.key_routes import KeyRoutes
from babygen_eval.view.live import LiveResults
from babygen_eval.view.media import Media
from babygen_eval.view.payloads import Payload
from babygen_eval.view.sources import Sources
from babygen_eval.view.writeback import WriteBack

MAX_NOTE = 2000  # Characters.
_MAX_BODY = 64 * 1024
_BLIND_MEDIA = ("puzzle", "answer", "output", "video")  # The others show what the judge thought.
# Thumbnails and strips are slow to get from a video, and fixed by the row's version. The answer follows a mended key.
_CACHE_SECONDS = {"thumbnail": 86_400, "strip": 86_400, "answer": 0}


class _OutputBody(BaseModel):
    hash: str | None = None  # Of the output that the person saw.


class _VerdictBody(_OutputBody):
    verdict: HumanVerdict | None  # None withdraws.
    note: str | None = Field(None, max_length=MAX_NOTE)
    seen: str | None = None  # The decision that the page showed; empty for none.


class _NoteBody(_OutputBody):
    note: str = Field(max_length=MAX_NOTE)
    was: str  # The note that the page showed.


class _UndoBody(_OutputBody):
    decision: str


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
        app.post("/api/rows/<row_id>/note")(self.note)
        app.post("/api/rows/<row_id>/undo")(self.undo)
        app.get("/api/rows/<row_id>/<name>")(self.row_media)
        app.get("/api/audit")(self.audit)
        app.post("/api/audit")(self.draw_sample)
        app.get("/api/audit/findings")(self.findings)
        app.post("/api/audit/items/<token>")(self.answer_blind)
        app.post("/api/audit/items/<token>/note")(self.note_blind)
        app.post("/api/audit/items/<token>/undo")(self.undo_blind)
        app.get("/api/audit/items/<token>/<name>")(self.audit_media)
        KeyRoutes(self._live, self._sources).add_to(app)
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
        snapshot, keys = self._live.snapshot(), self._keys()
        return [payloads.card(located, snapshot, keys) for located in snapshot.rows_by_id.values()]

    def row(self, row_id: str) -> Payload:
        located, keys = self._find_row(row_id), self._keys()
        return payloads.detail(located, self._media(located, keys), self._live.snapshot(), keys)

    def review(self, row_id: str) -> Payload:
        made = self._decide(self._row_as_seen(row_id), blind=False)
        return self.row(row_id) | {"made": made}

    def note(self, row_id: str) -> Payload:
        return self._annotate(self._row_as_seen(row_id))

    def undo(self, row_id: str) -> Payload:
        self._undo(self._row_as_seen(row_id))
        return self.row(row_id)

    def row_media(self, row_id: str, name: str) -> Response:
        return _send(self._media(self._find_row(row_id), self._keys()), name)

    def audit(self) -> Payload:
        models = list(dict.fromkeys(model for model, _, _ in self._live.snapshot().results.rounds()))
        if (audit := self._audit()) is None:
            return {"models": models, "items": None}
        media = self._sample_media(audit, self._keys())
        return {"models": models} | payloads.audit_progress(audit, media, self._live.snapshot())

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
        audit = self._audit() or abort(404, "No audit has been started.")
        keys = self._keys()
        return payloads.audit_findings(audit, self._sample_media(audit, keys), self._live.snapshot(), keys)

    def answer_blind(self, token: str) -> Payload:
        made = self._decide(self._sampled(token), blind=True)
        return self.audit() | {"made": made}

    def note_blind(self, token: str) -> Payload:
        return self._annotate(self._sampled(token))

    def undo_blind(self, token: str) -> Payload:
        self._undo(self._sampled(token))
        return self.audit()

    def audit_media(self, token: str, name: str) -> Response:
        if name not in _BLIND_MEDIA:
            abort(404, "there is no such picture")
        return _send(self._media(self._sampled(token), self._keys()), name)

    def _decide(self, located: LocatedRow, blind: bool) -> str | None:
        """Returns the id by which the decision can be undone."""
        asked, media = _VerdictBody.model_validate(request.get_json()), self._media(located, self._keys())

        def decide(history: History) -> list[Review]:
            decisions.check_seen((decisions.audit_answer if blind else decisions.standing)(history), asked.seen)
            if asked.verdict:
                media.output_file()  # No verdict on what the person cannot have seen.
            if asked.verdict == "correct" and media.unreadable:
                abort(409, "This output cannot be read, so it cannot be marked correct.")
            return decisions.decide(located.row, history, asked.verdict, asked.note, blind)

        return self._record(located, decide)[0].id

    def _annotate(self, located: LocatedRow) -> Payload:
        asked = _NoteBody.model_validate(request.get_json())
        self._record(located, lambda history: decisions.annotate(located.row, history, asked.note, asked.was))
        return {"note": decisions.note_of(self._live.snapshot().history(located.row))}

    def _undo(self, located: LocatedRow) -> None:
        asked = _UndoBody.model_validate(request.get_json())
        self._record(located, lambda history: decisions.undo(located.row, history, asked.decision))

    def _record(self, located: LocatedRow, action: Callable[[History], list[Review]]) -> list[Review]:
        added = self._live.record(located.row, action)
        self._write_back.request()
        return added

    def _find_row(self, row_id: str) -> LocatedRow:
        return self._live.snapshot().rows_by_id.get(row_id) or abort(404, "These results have no such row.")

    def _row_as_seen(self, row_id: str) -> LocatedRow:
        located, seen = self._find_row(row_id), _OutputBody.model_validate(request.get_json())
        if located.row.output_hash and seen.hash != located.row.output_hash:
            abort(409, "This output was replaced and scored again meanwhile, so nothing was changed.")
        return located

    def _keys(self) -> KeyFolder:
        return self._sources.keys(self._live.snapshot().results)

    def _media(self, located: LocatedRow, keys: KeyFolder) -> Media:
        return self._sources.media(self._live.snapshot().results, located, keys)

    def _sample_media(self, audit: Audit, keys: KeyFolder) -> dict[str, Media]:
        results = self._live.snapshot().results
        return {token: self._sources.media(results, located, keys) for token, located in audit.sample.items()}

    def _audit(self) -> Audit | None:
        plan, snapshot = read_plan(self._live.folder), self._live.snapshot()
        return Audit(plan, list(snapshot.rows_by_id.values()), snapshot.histories) if plan else None

    def _sampled(self, token: str) -> LocatedRow:
        audit = self._audit()
        if audit is None or token not in audit.sample:
            abort(404, "That output was replaced, or the audit's sample has changed.")
        return audit.sample[token]


def _send(media: Media, name: str) -> Response:
    try:
        if name == "video":  # Browsers go by a video's content, so one type serves for every container.
            return send_file(media.video(), "video/mp4", download_name="video")
        content, media_type = media.picture(name)
    except InputError as error:
        abort(404, str(error))
    seconds = _CACHE_SECONDS.get(name, 60)
    return Response(content, mimetype=media_type, headers={"Cache-Control": f"private, max-age={seconds}"})


def _error_response(error: Exception) -> tuple[Payload, int]:
    if isinstance(error, HTTPException):
        return {"error": error.description}, error.code or 500
    if isinstance(error, ValidationError):
        return {"error": first_problem(error)}, 400
    return {"error": str(error)}, 409
