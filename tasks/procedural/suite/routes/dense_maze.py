"""Maze: between walls from one of several entrances, or along one kind of letter or picture."""

from numpy.random import Generator

from babygen_eval.tasks.procedural.draft import Draft
from babygen_eval.tasks.procedural.suite.routes.maze_steps import maze_of_steps
from babygen_eval.tasks.procedural.suite.routes.maze_walls import maze_with_walls
from babygen_eval.tasks.procedural.surface import pick


def dense_maze(rng: Generator, difficulty: int) -> Draft:
    return pick(rng, (maze_with_walls, maze_of_steps))(rng, difficulty)
