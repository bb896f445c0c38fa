"""Splitting a dataset between commands that run at the same time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task


@dataclass(frozen=True)
class Shard:
    """Every `count`-th task of the dataset, starting at position `index`."""

    index: int = 0
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        """``I/N``. ``N/N`` is ``0/N``, so a job array may count from 0 or from 1."""
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text.strip())
        if match is None or int(match[1]) > int(match[2]) or int(match[2]) == 0:
            raise InputError(f"--shard {text}: write I/N, with I from 0 to N-1 or from 1 to N")
        return cls(int(match[1]) % int(match[2]), int(match[2]))

    def select(self, chosen: Sequence[Task], dataset: Sequence[Task]) -> list[Task]:
        """Its part of `chosen`. Positions are the whole dataset's, so shards never meet, whatever their filters."""
        ids = {task.id for task in chosen}
        return [task for task in dataset[self.index :: self.count] if task.id in ids]

    def overlaps(self, other: "Shard") -> bool:
        return (self.index - other.index) % math.gcd(self.count, other.count) == 0

    def __str__(self) -> str:
        return f"{self.index}-of-{self.count}"
