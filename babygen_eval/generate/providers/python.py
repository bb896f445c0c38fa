"""A user's own function, named as ``python:FILE.py:FUNCTION`` or ``python:MODULE:FUNCTION``."""

import inspect

from babygen_eval.generate.interface import Generator, ModelSpec, Reply, Request
from babygen_eval.generate.media import encode_reply
from babygen_eval.runtime.http_errors import RequestError
from babygen_eval.runtime.user_code import load_function
from babygen_eval.tasks.errors import InputError

_FRAMES_PER_SECOND = 16


def open_generator(spec: ModelSpec) -> Generator:
    return UserFunction(spec)


class UserFunction(Generator):
    """Calls ``function(image, prompt, **options)``, adding `seed` and `task_id` if the function takes them."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        if not spec.id.rpartition(":")[0]:
            raise InputError(f"--model {spec}: write python:FILE.py:FUNCTION or python:MODULE:FUNCTION")
        self._function = load_function(spec.id, f"--model {spec}")
        signature = inspect.signature(self._function)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        self._extras = [name for name in ("seed", "task_id") if takes_any or name in signature.parameters]
        self.seeded = "seed" in self._extras
        try:
            signature.bind(None, "", **dict.fromkeys(self._extras), **spec.options)
        except TypeError as error:
            raise InputError(f"--model {spec}: cannot be called as function(image, prompt, ...): {error}") from error

    def generate(self, request: Request) -> Reply:
        extras = {name: getattr(request, name) for name in self._extras}
        try:
            output = self._function(request.picture, request.prompt, **extras, **self.spec.options)
        except Exception as error:  # Never repeated: nothing is known of what the function had already paid for.
            raise RequestError(f"{type(error).__name__}: {error}") from error
        return Reply(None if output is None else encode_reply(output, _FRAMES_PER_SECOND))
