"""All that reading may know of a key: where the options are, and not which of them are right."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from babygen_eval.judges.vision.geometry import area_of, centre_of, convex, sides_of
from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box, Shape, bounds, outline
from babygen_eval.tasks.keys.select import Option, SelectKey

_SLENDER = 4.0  # Length over width from which a figure is a stick.
_THICKEST_STICK = 28  # Pixels. The bars of a chart are wider.
_FEWEST_STICKS = 5  # Fewer long figures than this are ordinary options.


@dataclass(frozen=True, eq=False)
class Target:
    """An option without its role."""

    name: str
    shapes: tuple[Shape, ...]  # The figure, then its label and tick box, if it has them.
    is_example: bool = False

    @property
    def figure(self) -> Box:
        return bounds(self.shapes[0])

    @cached_property
    def parts(self) -> list[Array]:
        """The shapes as convex polygons."""
        return [convex(outline(shape)) for shape in self.shapes]

    @cached_property
    def areas(self) -> list[float]:
        return [area_of(part) for part in self.parts]

    @cached_property
    def centre(self) -> Array:
        """Of the figure."""
        return centre_of(self.parts[0])


@dataclass(frozen=True, eq=False)
class Layout:
    targets: tuple[Target, ...]
    hole: Shape | None
    unsure: tuple[Shape, ...]
    derived: bool

    @classmethod
    def of(cls, key: SelectKey, options: list[Option]) -> Self:
        targets = (
            Target(each.name, tuple(filter(None, (each.figure, each.label, each.tick))), each.role == "neutral")
            for each in options
        )
        return cls(tuple(targets), key.hole, key.unsure, key.derived)

    @cached_property
    def sticks(self) -> list[Array]:
        """The figures, if they are sticks such as matches; else none."""
        if len(self.targets) < _FEWEST_STICKS or any(len(target.shapes) > 1 for target in self.targets):
            return []
        sample = [sides_of(target.parts[0]) for target in self.targets[:: len(self.targets) // _FEWEST_STICKS]]
        slender = [long > _SLENDER * short and short < _THICKEST_STICK for short, long in sample]
        return [target.parts[0] for target in self.targets] if np.mean(slender) > 0.5 else []

    def touching(self, box: Box) -> list[Target]:
        """The targets with a part whose bounds meet the box."""
        owners, extents = self._extents
        met = (extents <= np.array([[box.right], [box.bottom], [-box.left], [-box.top]])).all(axis=0)
        return list(dict.fromkeys(owners[index] for index in np.nonzero(met)[0].tolist()))

    def room_round(self, target: Target) -> float:
        """How far it is from the figure to the nearest part of another option."""
        (owners, extents), box = self._extents, target.figure
        gaps = (extents - np.array([[box.right], [box.bottom], [-box.left], [-box.top]])).max(axis=0)
        first = owners.index(target)
        others = np.delete(gaps, np.s_[first : first + len(target.shapes)])
        return max(float(others.min()), 0) if len(others) else np.inf

    @cached_property
    def _extents(self) -> tuple[list[Target], Array]:
        owners = [target for target in self.targets for _ in target.shapes]
        boxes = np.array([bounds(shape)[:] for target in self.targets for shape in target.shapes])
        return owners, np.ascontiguousarray((boxes * (1, 1, -1, -1)).T)  # So that all four sides compare alike.
