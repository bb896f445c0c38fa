"""The routes, and who may call them."""

import hmac
import json
from collections.abc import Sequence
from typing import Any

from flask import Flask, abort, request
from werkzeug.exceptions import HTTPException

from babygen_eval.runtime.loopback import names_loopback
from babygen_eval.scoring.reward_workers import RewardWorkers
from babygen_eval.scoring.rewards import Rewarded, scores
from babygen_eval.serve.work import describe_puzzle, reward_encoded
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.procedural import FAMILIES
from babygen_eval.tasks.procedural.naming import Source, TaskNames

MAX_ITEMS = 512
Json = dict[str, Any]


class RewardService:
    def __init__(self, workers: RewardWorkers, tasks: Sequence[Task], token: str | None) -> None:
        self._workers, self._token = workers, token
        self._names = TaskNames(tasks, "ids are those of the server's --data" if tasks else "the server has no --data")

    def app(self) -> Flask:
        app = Flask(__name__, static_folder=None)
        app.before_request(self._admit)
        app.get("/health")(self.health)
        app.get("/v1/tasks")(self.tasks)
        app.post("/v1/puzzles")(self.puzzles)
        app.post("/v1/rewards")(self.rewards)
        app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
        app.register_error_handler(InputError, lambda error: ({"error": str(error)}, 400))
        return app

    def health(self) -> Json:
        return {"status": "ready"}

    def tasks(self) -> Json:
        families = [{"family": name, "type": each.type, "subtype": each.subtype} for name, each in FAMILIES.items()]
        return {"ids": self._names.ids, "families": families}

    def puzzles(self) -> Json:
        return {"puzzles": self._workers.map(describe_puzzle, self._sources(_items("task")))}

    def rewards(self) -> Json:
        items = _items("task", "image")
        pairs = list(zip(self._sources(items), (item["image"] for item in items), strict=True))
        return {"rewards": list(map(_entry, self._workers.reward(pairs, reward_encoded)))}

    def _sources(self, items: list[Json]) -> list[Source]:
        """A task that does not exist fails the request: as an entry, it would be a silent reward of 0."""
        sources = []
        for index, item in enumerate(items):
            try:
                sources.append(self._names.resolve(item["task"]))
            except InputError as error:
                raise InputError(f"items[{index}].task: {error}") from error
        return sources

    def _admit(self) -> None:
        if self._token is None:
            # A web page that the user has open can reach loopback too.
            if "Origin" in request.headers or not names_loopback(request.headers.get("Host", "localhost")):
                abort(403, "Without a token, the server answers only programs that call 127.0.0.1 or localhost.")
        elif request.path != "/health":
            given = request.headers.get("Authorization", "")
            if not hmac.compare_digest(given.encode(), f"Bearer {self._token}".encode()):
                abort(401, "Send the server's token as `Authorization: Bearer TOKEN`.")


def _items(*fields: str) -> list[Json]:
    try:
        body = json.loads(request.get_data(cache=False))
    except (ValueError, RecursionError) as error:
        raise InputError(f"the request is not JSON: {error}") from error
    if not isinstance(body, dict) or not isinstance(items := body.get("items"), list):
        raise InputError('the request must be an object with a list of "items"')
    if len(items) > MAX_ITEMS:
        abort(413, f"{len(items):,} items are more than the limit of {MAX_ITEMS}; send them in several requests")
    for index, item in enumerate(items):
        if not isinstance(item, dict) or not item.keys() >= set(fields):
            raise InputError(f"items[{index}] must be an object with {' and '.join(map(json.dumps, fields))}")
    return items


def _entry(rewarded: Rewarded) -> Json:
    said = rewarded.judged.judgement
    return {"verdict": said.verdict, "reason": said.reason, "explanation": said.explanation, **scores(*rewarded)}
