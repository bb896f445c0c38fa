"""The families of puzzles, and making one puzzle from a seed."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import NamedTuple
from uuid import UUID, uuid4

import numpy as np

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.pictures import Picture
from babygen_eval.tasks.keys import Key
from babygen_eval.tasks.keys.fingerprint import fingerprint
from babygen_eval.tasks.keys.storage import format_key, parse_key
from babygen_eval.tasks.kinds import AnswerKind
from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.worksheets import colouring, counting, mazes, quilts, robots, tangles

DIFFICULTIES = range(1, 6)

_DETAIL, _TRACKING = "Fine-grained Discrimination", "Visual Tracking"
_SPACE, _PATTERNS = "Spatial Perception", "Visual Pattern Recognition"


@dataclass(frozen=True)
class Family:
    kind: AnswerKind
    type: str
    subtype: str
    draw: Callable[[np.random.Generator, int], Draft]
    tasks: int = 0  # How many of the benchmark's 280 it stands for.


class Recipe(NamedTuple):
    family: str
    seed: int
    difficulty: int = 2


@dataclass(frozen=True)
class Puzzle:
    picture: Picture = field(compare=False)
    key: Key = field(compare=False)
    prompt: str = field(compare=False)
    type: str = field(compare=False)
    subtype: str = field(compare=False)
    # It survives pickling, so a worker process knows a puzzle that it has prepared before.
    _identity: UUID = field(default_factory=uuid4, init=False, repr=False)


def _suite(module: str) -> Callable[[np.random.Generator, int], Draft]:
    """The function named after its module, imported when first drawn: all 21 would add a second to every start."""

    def draw(rng: np.random.Generator, difficulty: int) -> Draft:
        family = getattr(import_module(f"{__package__}.suite.{module}"), module.rpartition(".")[2])
        drawn: Draft = family(rng, difficulty)
        return drawn

    return draw


# The first five cover the five kinds, so that even a very small dataset has them all.
WORKSHEETS: dict[str, Family] = {
    "odd_one_out": Family("select", _DETAIL, "Find the different", robots.odd_one_out),
    "maze": Family("path", _TRACKING, "Maze", mazes.walled_maze),
    "match_pairs": Family("links", _DETAIL, "Match the shadows", robots.match_pairs),
    "count_objects": Family("text", _DETAIL, "Count objects", counting.count_objects),
    "missing_piece": Family("region", _PATTERNS, "Paint the missing piece", quilts.missing_piece),
    "find_shadow": Family("select", _DETAIL, "Find the shadow", robots.find_shadow),
    "tangled_lines": Family("path", _TRACKING, "Connect the lines", tangles.tangled_lines),
    "count_cubes": Family("text", _SPACE, "Count 3D blocks", counting.count_cubes),
    "colour_by_legend": Family("region", _PATTERNS, "Colour by legend", colouring.colour_by_legend),
    "pattern_completion": Family("select", _DETAIL, "2D Pattern Completion", quilts.pattern_completion),
    "letter_maze": Family("path", _TRACKING, "Letter maze", mazes.letter_maze),
    "compare_counts": Family("text", _DETAIL, "Compare counts", counting.compare_counts),
    "find_all": Family("select", _DETAIL, "Find the same", robots.find_all),
}
SUITE: dict[str, Family] = {
    "find_the_different": Family("select", _DETAIL, "Find the different", _suite("lookalikes.find_the_different"), 16),
    "find_the_same": Family("select", _DETAIL, "Find the same", _suite("lookalikes.find_the_same"), 10),
    "find_the_shadow": Family("select", _DETAIL, "Find the shadow", _suite("lookalikes.find_the_shadow"), 14),
    "reconstruction": Family("links", _DETAIL, "Reconstruction", _suite("paper.reconstruction"), 13),
    "pattern_completion_2d": Family(
        "select", _DETAIL, "2D Pattern Completion", _suite("tiled.pattern_completion_2d"), 19
    ),
    "colour_completion": Family(
        "select", _DETAIL, "Pattern and Color Completion", _suite("tiled.colour_completion"), 16
    ),
    "count_same_patterns": Family("select", _DETAIL, "Count Same Patterns", _suite("counting.count_same_patterns"), 31),
    "count_clusters": Family("text", _DETAIL, "Count Clusters", _suite("counting.count_clusters"), 9),
    "dense_maze": Family("path", _TRACKING, "Maze", _suite("routes.dense_maze"), 18),
    "connect_the_lines": Family("path", _TRACKING, "Connect the lines", _suite("routes.connect_the_lines"), 12),
    "overlapping_characters": Family(
        "text", _TRACKING, "Recognize numbers and letters", _suite("characters.overlapping_characters"), 13
    ),
    "metro_map": Family("path", _TRACKING, "Metro map", _suite("routes.metro_map"), 12),
    "views_3d": Family("select", _SPACE, "3D Views", _suite("solids.views_3d"), 19),
    "cube_unfold": Family("select", _SPACE, "3D Cube Unfold", _suite("solids.cube_unfold"), 12),
    "paper_folding": Family("select", _SPACE, "Paper Folding", _suite("paper.paper_folding"), 5),
    "pattern_completion_3d": Family(
        "select", _SPACE, "3D Pattern Completion", _suite("solids.pattern_completion_3d"), 18
    ),
    "count_blocks": Family("text", _SPACE, "Count 3D blocks", _suite("solids.count_blocks"), 5),
    "overlay_patterns": Family("select", _PATTERNS, "Overlay Patterns", _suite("tiled.overlay_patterns"), 15),
    "logic_patterns": Family("select", _PATTERNS, "Logic Patterns", _suite("logic.logic_patterns"), 11),
    "rotation_patterns": Family("select", _PATTERNS, "Rotation Patterns", _suite("tiled.rotation_patterns"), 9),
    "mirroring_patterns": Family("select", _PATTERNS, "Mirroring Patterns", _suite("tiled.mirroring_patterns"), 3),
}
FAMILIES = WORKSHEETS | SUITE


def suite_turns() -> list[str]:
    """The suite's families, each as often as its subtype is among the 280.

    Any beginning of the list is near those proportions, and the first 21 are one of each.
    """
    turns = [(turn / each.tasks, name) for name, each in SUITE.items() for turn in range(each.tasks)]
    return [name for _, name in sorted(turns, key=lambda turn: turn[0])]


def make_puzzle(family: str, seed: int, difficulty: int = 2) -> Puzzle:
    """The same arguments always give the same puzzle."""
    check_recipe(family, seed, difficulty)
    chosen = FAMILIES[family]
    picture, key, prompt, _ = draft_puzzle(family, seed, difficulty)
    key = key.model_copy(update={"fingerprint": fingerprint(picture)})
    # Rounded as in its file, so that a key judges alike from memory and from disk.
    return Puzzle(picture, parse_key(format_key(key)), prompt, chosen.type, chosen.subtype)


def draft_puzzle(family: str, seed: int, difficulty: int) -> Draft:
    return FAMILIES[family].draw(np.random.default_rng([zlib.crc32(family.encode()), difficulty, seed]), difficulty)


def check_recipe(family: str, seed: int, difficulty: int) -> None:
    if family not in FAMILIES:
        raise InputError(f"there is no puzzle family {family!r}; choose from {', '.join(FAMILIES)}")
    if difficulty not in DIFFICULTIES:
        raise InputError(f"the difficulty must be {DIFFICULTIES[0]} to {DIFFICULTIES[-1]}, not {difficulty}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
