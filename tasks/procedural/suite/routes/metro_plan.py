"""A metro map in pixels: its rails, its stations with room for their names, and the journey that is asked."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array
from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.routes.metro_journey import Track, find_journey
from babygen_eval.tasks.procedural.suite.routes.metro_lines import Place, further_line, interchanges, ring_line, termini
from babygen_eval.tasks.procedural.suite.routes.metro_names import MOST_NAMES, Plate, find_plate, is_clear_of
from babygen_eval.tasks.procedural.surface import sample

Role = Literal["interchange", "terminus", "stop"]
RADII: dict[Role, float] = {"interchange": 11, "terminus": 12, "stop": 8}
_BORDER = (66, 36)  # Pixels beside and above the lattice, for names.
_ROUNDING = 0.36  # Of a step: how far before a bend the rails begin to turn.
_TRIES = 6  # For each line.
_PATIENCE = 20  # Maps that fail before one line fewer will do.
_SAMPLES = 9  # Points of a rail for each place.


class Station(NamedTuple):
    centre: Array
    role: Role
    plate: Plate
    line: int  # One of those that stop there.
    heading: Array


class Plan(NamedTuple):
    size: tuple[int, int]
    stations: list[Station]
    tracks: list[Track]
    journey: tuple[int, int]


def plan_metro(rng: Generator, side: int, pitch: int, count: int, least_changes: int) -> Plan:
    """`count` lines on a lattice with `side` places each way, `pitch` pixels apart."""
    size = (side - 1) * pitch + 2 * _BORDER[0], (side - 1) * pitch + 2 * _BORDER[1]
    failures = 0
    while True:
        wanted, failures = count - (failures > _PATIENCE), failures + 1
        network = _Network([ring_line(rng, side)] if count > 3 and rng.random() < 0.35 else [], pitch, size)
        for _ in range(_TRIES * count):
            if not (line := further_line(rng, side, network.lines)):
                break
            if (grown := _Network([*network.lines, line], pitch, size)).name_the_main_stations(network):
                network = grown
            if len(network.lines) == wanted:
                network.add_stops(rng)
                tracks = network.tracks()
                if journey := find_journey(rng, tracks, len(network.stations), least_changes):
                    return Plan(size, list(network.stations.values()), tracks, journey)
                break


class _Network:
    def __init__(self, lines: list[list[Place]], pitch: int, size: tuple[int, int]) -> None:
        self.lines, self.rails = lines, [_rail(np.array(line) * pitch + _BORDER) for line in lines]
        self.stations: dict[Place, Station] = {}
        self._seats = {place: (number, index) for number, line in enumerate(lines) for index, place in enumerate(line)}
        self._main: dict[Place, Role] = dict.fromkeys(interchanges(lines), "interchange")
        self._main |= dict.fromkeys(termini(lines), "terminus")
        between = [(rail[1:, 0] + rail[:-1, -1]) / 2 for rail in self.rails]
        self._points = np.vstack([np.empty((0, 2)), *(rail.reshape(-1, 2) for rail in self.rails), *between])
        self._field = Box(0, 0, *size)

    def name_the_main_stations(self, before: "_Network") -> bool:
        """Whether there is room for the names of all interchanges and termini. New ones are likeliest to lack it."""
        return all(
            self._add(place, self._main[place]) for place in sorted(self._main, key=before.stations.__contains__)
        )

    def add_stops(self, rng: Generator) -> None:
        """Wherever a name fits."""
        for place in sample(rng, [place for place in self._seats if place not in self._main]):
            plates = [station.plate for station in self.stations.values()]
            if len(plates) < MOST_NAMES and is_clear_of(self._centre(place), plates):
                self._add(place, "stop")

    def tracks(self) -> list[Track]:
        tracks, stations = [], list(self.stations)
        for number, (line, rail) in enumerate(zip(self.lines, self.rails, strict=True)):
            calls = [(index, stations.index(place)) for index, place in enumerate(line) if place in stations]
            if line[0] == line[-1] and line[0] not in stations:  # On past a ring's beginning.
                calls.append((calls[0][0] + len(line) - 1, calls[0][1]))
            points = np.vstack([rail, rail[1:]]).reshape(-1, 2)[_SAMPLES // 2 :]
            for (first, a), (last, b) in pairwise(calls):
                tracks.append(Track(a, b, number, points[first * _SAMPLES : last * _SAMPLES + 1]))
        return tracks

    def _centre(self, place: Place) -> Array:
        number, index = self._seats[place]
        return np.asarray(self.rails[number][index, _SAMPLES // 2])

    def _add(self, place: Place, role: Role) -> bool:
        others = np.array([self._centre(other) for other in {**self._main, **self.stations} if other != place])
        centre, plates = self._centre(place), [station.plate for station in self.stations.values()]
        if plate := find_plate(centre, RADII[role], others, self._points, plates, self._field):
            number, index = self._seats[place]
            heading = self.rails[number][index, -1] - self.rails[number][index, 0]
            self.stations[place] = Station(centre, role, plate, number, heading / np.hypot(*heading))
        return plate is not None


def _rail(corners: Array) -> Array:
    """For each place of a line, the points that lead through it, round the corner if there is one."""
    is_ring = (corners[0] == corners[-1]).all()
    padded = np.vstack([corners[-2 if is_ring else 0], corners, corners[1 if is_ring else -1]])
    t = np.linspace(0, 1, _SAMPLES)[:, None]
    back, ahead = (padded[:-2] - corners)[:, None], (padded[2:] - corners)[:, None]
    return np.asarray(corners[:, None] + _ROUNDING * ((1 - t) ** 2 * back + t**2 * ahead))
