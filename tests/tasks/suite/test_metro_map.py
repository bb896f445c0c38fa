"""A metro's tracks and names are read from the pixels, and every route between the two stations is tried."""

import re
from collections import defaultdict
from itertools import combinations

import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage.graph import route_through_array

from babygen_eval.tasks.keys.geometry import Box
from babygen_eval.tasks.procedural.suite.routes.metro_map import metro_map
from tests.tasks.suite.drafts import crop, draft, seed_count
from tests.tasks.suite.print_reading import apart, around, likeness

SEEDS = seed_count(1)
MARK = 14  # Pixels round a station, which hold its mark.


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_keyed_route_is_clearly_best_in_stops_and_in_length(seed, difficulty):
    picture, key, prompt, landmarks = draft(metro_map, seed, difficulty)
    stations = np.array(landmarks["stations"])
    tracks = read_tracks(picture, stations, landmarks["colours"], landmarks["field"])
    assert sum(map(len, tracks.values())) == 2 * len(key.edges)
    names = re.search(r"(?:from|Find) (?:station )?'?(\w+)'? (?:station )?(?:to|and) (?:station )?'?(\w+)", prompt)
    start, end = (station_named(picture, name, landmarks["names"], stations) for name in names.groups())

    best, *others = sorted(routes(tracks, [start], [], end), key=len)
    assert len(others[0]) >= len(best) + 2
    assert min(map(length, others)) > 1.14 * length(best)
    assert len({colour for colour, _ in best}) > 1
    (keyed,) = key.routes()
    assert apart(np.vstack([points for _, points in best]), keyed.points) < key.reach / 2


@pytest.mark.parametrize("difficulty", range(1, 6))
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_station_is_marked_and_has_a_name_of_its_own(seed, difficulty):
    picture, _, _, landmarks = draft(metro_map, seed, difficulty)
    stations, names = np.array(landmarks["stations"]), landmarks["names"]
    assert sorted(owner(box, stations) for box in names) == list(range(len(stations)))
    assert min(a.gap(b) for a, b in combinations(names, 2)) > 4
    rails = sum(painted(picture, colour) for colour in landmarks["colours"])
    assert not any(crop(rails, box).any() for box in names)
    ring = np.abs(np.hypot(*np.mgrid[-9.5:10, -9.5:10]) - 7.7) < 1
    for station in stations:  # White in the track, or a tick that makes a cross with it.
        has_white = around(picture, station, 5).min(axis=2).max() > 215
        assert has_white or ndimage.label(around(rails, station, 10) & ring, np.ones((3, 3)))[1] == 4


def painted(picture, colour):
    return cv2.inRange(picture, np.subtract(colour, 14), np.add(colour, 14)) // 255


def read_tracks(picture, stations, colours, field):
    """For each station, its neighbours with the colour and points of the track to each."""
    between = np.zeros(picture.shape[:2], np.uint8)
    crop(between, field)[:] = 1
    for station in np.rint(stations).astype(int).tolist():
        cv2.circle(between, station, MARK, 0, -1)
    tracks = defaultdict(list)
    for colour in colours:
        pieces = ndimage.label(painted(picture, colour) & between, np.ones((3, 3)))[0]
        for number, (rows, columns) in enumerate(ndimage.find_objects(pieces), 1):
            piece, corner = pieces[rows, columns] == number, (columns.start, rows.start)
            if piece.sum() < 12:  # The blurred edge of something else.
                continue
            pixels = np.argwhere(piece)
            distances = np.linalg.norm(pixels[:, None, ::-1] + corner - stations, axis=2)
            a, b = np.flatnonzero(distances.min(axis=0) < MARK + 3).tolist()  # Unbroken, from station to station.
            depth = ndimage.distance_transform_edt(np.pad(piece, 1))[1:-1, 1:-1]
            ends = (pixels[distances[:, each] < MARK + 3].mean(axis=0).round().astype(int) for each in (a, b))
            way = np.array(route_through_array(1 / (depth + 0.1), *map(tuple, ends))[0])[3:-3:4, ::-1] + corner
            points = np.vstack([stations[a], way, stations[b]])
            tracks[a].append((b, colour, points))
            tracks[b].append((a, colour, points[::-1]))
    return tracks


def owner(box, stations):
    distances = np.array([box.gap(Box(x, y, x, y)) for x, y in stations.tolist()])
    nearest, second = np.sort(distances)[:2]
    assert second > nearest + 8
    return int(distances.argmin())


def station_named(picture, name, boxes, stations):
    return owner(max(boxes, key=lambda box: likeness(crop(picture, box.grown(2)), name)), stations)


def routes(tracks, visited, legs, end):
    if visited[-1] == end:
        yield legs
        return
    for station, colour, points in tracks[visited[-1]]:
        if station not in visited:
            yield from routes(tracks, [*visited, station], [*legs, (colour, points)], end)


def length(route):
    return np.hypot(*np.diff(np.vstack([points for _, points in route]), axis=0).T).sum()
