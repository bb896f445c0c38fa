"""Judge batches of pictures as a training reward."""

import weakref
from collections.abc import Iterable, Mapping
from functools import partial
from types import TracebackType
from typing import Any, Self

from babygen_eval.api.arguments import Keys, as_list, check_choice, check_count
from babygen_eval.api.images import as_pictures, check_range
from babygen_eval.api.judgement import Judgement
from babygen_eval.api.judging import published
from babygen_eval.judges.devices import choose_device
from babygen_eval.scoring.reward_workers import RewardWorkers
from babygen_eval.scoring.rewards import Rewarder, RewardSettings
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task, TaskId
from babygen_eval.tasks.io.in_memory import ValueRange
from babygen_eval.tasks.procedural import Puzzle
from babygen_eval.tasks.procedural.naming import Source, TaskNames

Named = Task | Puzzle | TaskId | Mapping[str, Any]

_WHICH_IDS = "a task comes from load_dataset(...).tasks, and its id is known once it is given to Reward(tasks)"


class Reward:
    """Judge batches of pictures in memory; each judgement's `score`, from 0 to 1, is the reward.

    `tasks` are read and prepared now, and held: judging them touches no disk. Any other task or puzzle is prepared
    when it first comes, and the latest `cache_size` of those are kept. Floats are read as lying in `value_range`.
    `device` is as for ``babygen score``; the default leaves the GPU's memory to the trainer. With one worker, tensors
    stay on any other device, unless the CPU has to read one, and each judgement keeps its picture there.

    `strict` also charges for a spoilt page and for a mark other than the prompt's. More than one of `workers` starts
    that many processes, which last until `close`.
    """

    def __init__(
        self,
        tasks: Iterable[Task | Puzzle | Mapping[str, Any]] = (),
        *,
        keys: Keys = "auto",
        value_range: ValueRange = (0, 1),
        cache_size: int = 32,
        device: str = "cpu",
        strict: bool = False,
        workers: int = 1,
    ) -> None:
        check_choice("keys", keys, Keys)
        check_range(value_range)
        check_count("cache_size", cache_size, least=0)
        check_count("workers", workers)
        self._options: dict[str, Any] = {"keys": keys, "value_range": value_range, "cache_size": cache_size}
        self._options |= {"device": device, "strict": strict, "workers": workers}
        given = [tasks] if isinstance(tasks, Mapping) else as_list(tasks)
        self._held = tuple(dict.fromkeys(map(TaskNames((), _WHICH_IDS).resolve, given)))
        self._names = TaskNames((task for task in self._held if isinstance(task, Task)), _WHICH_IDS)
        device = choose_device(device, repays_torch=True)
        settings = RewardSettings(self._held, keys == "derived", cache_size, device, strict)
        self._rewarder = RewardWorkers(settings, workers) if workers > 1 else Rewarder(settings)
        self._keeps_tensors = device != "cpu" and workers == 1
        self._stop = weakref.finalize(self, _stop, self._rewarder)

    def __call__(self, tasks: Named | Iterable[Named], images: Any) -> list[Judgement]:
        """Judge each image as the answer to its task, or all of them as answers to one.

        A task may also be the id of one that is held, or a recipe: ``{"family": "maze", "seed": 7, "difficulty": 3}``.
        `images` is a list of PIL images, arrays or tensors, or one array or tensor of four dimensions.
        """
        if not self._stop.alive:
            raise InputError("this Reward has been closed")
        pictures = as_pictures(images, self._options["value_range"], self._keeps_tensors)
        named = tasks.tolist() if hasattr(tasks, "tolist") else tasks  # A data loader collates ids into a tensor.
        asked = list(map(self._names.resolve, [named] * len(pictures) if _is_one(named) else as_list(named)))
        if len(asked) != len(pictures):
            raise InputError(f"{len(asked)} task(s) for {len(pictures)} image(s); give one each, or one task for all")
        rewarded = self._rewarder.reward(list(zip(asked, pictures, strict=True)))
        return [published(judged, picture, grade) for (judged, grade), picture in zip(rewarded, pictures, strict=True)]

    def close(self) -> None:
        """End the worker processes, as leaving a `with` block or dropping the last reference does."""
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: object, trace: TracebackType | None) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process prepares the tasks for itself: they are far smaller than what is made from them."""
        return partial(type(self), **self._options), (list(self._held),)


def _is_one(tasks: object) -> bool:
    return isinstance(tasks, Source | Mapping | str) or not isinstance(tasks, Iterable)


def _stop(rewarder: Rewarder | RewardWorkers) -> None:
    if isinstance(rewarder, RewardWorkers):
        rewarder.close()
