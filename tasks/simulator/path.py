"""Tracing routes. A plan lists the lines to draw."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from babygen_eval.tasks.io.pictures import Array, Picture
from babygen_eval.tasks.keys import PathKey
from babygen_eval.tasks.keys.geometry import Polyline, bounds, outline
from babygen_eval.tasks.simulator.curves import arrowhead, gaps, resample, smooth, travelled
from babygen_eval.tasks.simulator.hand import BLACK, Hand, Stroke, shuffled

Plan = list[Array]

# Distances are in reaches: halves of a corridor.
_STEP = 0.25
_DASH, _DASH_GAP = 6, 2  # In steps.
_CLEARLY_OFF = 1.9  # In the next corridor.
_CLEARLY_LONG = 4  # Two cells, and...
_CLEARLY_LONG_SHARE = 0.06  # ...this share of the page, since a thin line has a tiny reach.


def right(key: PathKey, hand: Hand) -> Plan:
    line = outline(hand.choose(key.routes()).points)
    if not key.shortest and hand.rng and hand.sometimes(0.5):
        line = next(_detours(key, hand.rng), line)
    if hand.sometimes(0.3):
        line = _run_on(key, _run_on(key, line, at_start=True)[::-1], at_start=False)[::-1]
    elif key.given and hand.sometimes(0.5):
        line = _dense(key, line)
        printed = gaps(line, _dense(key, outline(key.given))) < key.reach
        line = line[max(0, int(np.argmin(printed)) - round(2 / _STEP)) :]
    return [line]


def draw(puzzle: Picture, key: PathKey, plan: Plan, hand: Hand) -> Picture:
    rounding = hand.choose((0, hand.between(0.2, 0.45, 0))) / _STEP
    aside = np.array([hand.between(-0.12, 0.12, 0) for _ in "xy"]) * key.reach
    strokes = []
    for line in plan:
        curve = smooth(_dense(key, line), rounding) if rounding else _dense(key, line) if hand.rng else line
        strokes.append(Stroke(hand.shake(curve + aside, 0.2 * key.reach, 10 * key.reach), 0.65 * key.reach))
    last, length = strokes[-1].points, min(key.reach, 0.025 * max(key.size))
    if hand.sometimes(0.15):
        strokes = [dash for stroke in strokes for dash in _dashes(key, stroke, length if hand.sometimes(0.5) else 0)]
    if hand.sometimes(0.25):
        strokes.append(Stroke(arrowhead(last, length), length / 2.5))
    if key.terrain == "metro":  # A coloured stroke would pass for one more line of the map.
        return hand.draw(puzzle, strokes, BLACK, insist=True)
    return hand.draw(puzzle, strokes)


def _dashes(key: PathKey, stroke: Stroke, barb: float) -> Iterator[Stroke]:
    """The stroke in pieces, each an arrow if it has a `barb`."""
    points = _dense(key, stroke.points)
    for first in range(0, len(points) - 1, _DASH + _DASH_GAP):
        dash = points[first : first + _DASH + 1]
        yield stroke._replace(points=dash)
        if barb:
            yield Stroke(arrowhead(dash, barb / 2), barb / 4)


def _run_on(key: PathKey, line: Array, at_start: bool) -> Array:
    """Begin `line` in the figure at that end, if it lies just behind the first point."""
    if zone := key.start_zone if at_start else key.end_zone:
        centre, first = np.array(bounds(zone).centre), _dense(key, line)[:4]
        back, behind = centre - first[0], first[0] - first[-1]
        distance = np.linalg.norm(back)
        if distance < 3 * key.reach and back @ behind > 0.9 * distance * np.linalg.norm(behind):
            return np.vstack([centre, line])
    return line


def _dense(key: PathKey, line: Array) -> Array:
    return resample(line, _STEP * key.reach)


def _routes(key: PathKey) -> list[Array]:
    return [_dense(key, outline(route.points)) for route in key.routes()]


def _long(key: PathKey) -> float:
    return max(_CLEARLY_LONG * key.reach, _CLEARLY_LONG_SHARE * max(key.size))


def _strays(key: PathKey, line: Array, others: list[Array]) -> bool:
    """Whether a long stretch of the dense `line` lies away from `others`, the printed start and the end figures."""
    away = gaps(line, np.vstack([*others, *([_dense(key, outline(key.given))] if key.given else [])]))
    for zone in filter(None, (key.start_zone, key.end_zone)):
        box = bounds(zone)
        away[((line >= box[:2]) & (line <= box[2:])).all(axis=1)] = 0
    return bool(away.max() > _CLEARLY_OFF * key.reach and (away > key.reach).sum() * _STEP * key.reach > _long(key))


def _misses_every_route(key: PathKey, plan: Plan, routes: list[Array]) -> bool:
    drawn = [_dense(key, line) for line in plan]
    return all(_strays(key, route, drawn) for route in routes)


def _cut(key: PathKey, rng: Generator, cuts: list[tuple[float, float]]) -> Iterator[Plan]:
    """The route without the stretch between two shares of its length."""
    routes = _routes(key)
    for low, high in shuffled(rng, cuts):
        line = routes[0]
        plan = [part for part in (line[: round(low * len(line))], line[round(high * len(line)) :]) if len(part) > 1]
        if plan and _misses_every_route(key, plan, routes):
            yield plan


def stops_short(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return _cut(key, rng, [(share, 1) for share in (0.5, 0.6, 0.7, 0.8)])


def starts_late(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return _cut(key, rng, [(0, share) for share in (0.25, 0.35, 0.45)])


def broken_line(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return _cut(key, rng, [(share, share + 0.3) for share in (0.2, 0.3, 0.4, 0.5)])


def _bridged(key: PathKey, rng: Generator, shortest: float, longest: float) -> Iterator[Plan]:
    """The route with a detour replaced by a straight jump of `shortest` to `longest` pixels."""
    routes = _routes(key)
    line = routes[0][:: max(1, len(routes[0]) // 400)]
    along = travelled(line)
    jumps = np.linalg.norm(line[:, None] - line[None], axis=2)
    saved = along[None] - along[:, None] - jumps
    pairs = np.argwhere((jumps >= shortest) & (jumps <= longest) & (saved > 0.75 * _long(key)))
    for first, last in shuffled(rng, pairs[:: len(pairs) // 24 + 1].tolist()):
        plan = [np.vstack([line[: first + 1], line[last:]])]
        if _misses_every_route(key, plan, routes):
            yield plan


def shortcut(key: PathKey, rng: Generator) -> Iterator[Plan]:
    """Through a wall, over forbidden cells, or across open paper."""
    found = False
    for longest in (2.2 * key.reach, 1.5 * _long(key), 4 * _long(key)):  # The smallest jump is the nearest miss.
        for plan in _bridged(key, rng, 1.8 * key.reach, longest):
            found = True
            yield plan
        if found:
            return


def added_shortcut(key: PathKey, rng: Generator) -> Iterator[Plan]:
    """The whole route, and a straight stroke between two distant stretches of it."""
    route = _routes(key)[0]
    line = route[:: max(1, len(route) // 400)]
    along, jumps = travelled(line), np.linalg.norm(line[:, None] - line[None], axis=2)
    pairs = np.argwhere((jumps < _long(key)) & (along[None] - along[:, None] > 2 * _long(key)))
    for first, last in shuffled(rng, pairs[:: len(pairs) // 48 + 1].tolist()):
        stroke = _dense(key, line[[first, last]])
        if gaps(stroke, route).max() > (0.9 if key.terrain == "maze" else _CLEARLY_OFF) * key.reach:
            yield [stroke, route]


def skipped_loop(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return _bridged(key, rng, 0, 0.5 * key.reach) if key.terrain == "line" else iter(())


def straight_line(key: PathKey, rng: Generator) -> Iterator[Plan]:
    plan = [outline((key.nodes[key.start], key.nodes[key.end]))]
    if _misses_every_route(key, plan, _routes(key)):
        yield plan


def _side_ways(key: PathKey, rng: Generator) -> Iterator[tuple[Array, Array]]:
    """The route as far as a fork, and the longest way on from there that clearly leaves every valid route."""
    ways: dict[str, list[tuple[str, Polyline]]] = defaultdict(list)
    for edge in key.edges:
        ways[edge.a].append((edge.b, key.points(edge)))
        ways[edge.b].append((edge.a, key.points(edge)[::-1]))
    valid, routes = key.routes(), _routes(key)
    taken = {node for route in valid for node in route.nodes}
    for fork in shuffled(rng, valid[0].nodes[:-1]):
        reached: dict[str, Polyline] = {fork: (key.nodes[fork],)}
        frontier = [fork]
        for node in frontier:
            for other, points in ways[node]:
                if other not in taken and other not in reached:
                    reached[other] = reached[node] + points[1:]
                    frontier.append(other)
        if len(frontier) > 1:
            branch = _dense(key, max(map(outline, reached.values()), key=lambda line: travelled(line)[-1]))
            if _strays(key, branch, routes):
                yield outline(valid[0].points[: valid[0].points.index(key.nodes[fork]) + 1]), branch


def side_branch(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return ([branch, _routes(key)[0]] for _, branch in _side_ways(key, rng))


def wrong_turn(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return ([np.vstack([before, branch])] for before, branch in _side_ways(key, rng))


def longer_route(key: PathKey, rng: Generator) -> Iterator[Plan]:
    return ([line] for line in _detours(key, rng) if key.shortest)


def _detours(key: PathKey, rng: Generator) -> Iterator[Array]:
    """Routes that keep to the ways, and are clearly longer than the cheapest."""
    valid, routes = key.routes(), _routes(key)
    if len(key.edges) < len({name for edge in key.edges for name in (edge.a, edge.b)}):
        return  # A tree has one way only.
    for place in shuffled(rng, range(len(valid[0].nodes) - 1)):
        closed = [set(route.nodes[place : place + 2]) for route in valid]
        edges = tuple(edge for edge in key.edges if {edge.a, edge.b} not in closed)
        try:
            detour = PathKey.model_validate(dict(key) | {"edges": edges, "slack": 0}).routes()[0]
        except ValueError:  # Those steps were the only ways through.
            continue
        line = _dense(key, outline(detour.points))
        if detour.cost > valid[0].cost * (1.1 + key.slack) and _strays(key, line, routes):
            yield line


def changed_line(key: PathKey, rng: Generator) -> Iterator[Plan]:
    """Onto another printed line at a crossing, and along it to its end."""
    if key.terrain != "line":
        return
    routes, taken = _routes(key), set(key.routes()[0].nodes)
    for edge in shuffled(rng, [edge for edge in key.edges if not {edge.a, edge.b} & taken]):
        other = _dense(key, outline(key.points(edge)))
        for crossing in shuffled(rng, np.flatnonzero(gaps(routes[0], other) < _STEP * key.reach).tolist()):
            joined = int(gaps(other, routes[0][crossing : crossing + 1]).argmin())
            plan = [np.vstack([routes[0][: crossing + 1], other[joined:]])]
            if _misses_every_route(key, plan, routes):
                yield plan


MISTAKES = (
    stops_short,
    starts_late,
    broken_line,
    shortcut,
    added_shortcut,
    skipped_loop,
    straight_line,
    side_branch,
    wrong_turn,
    longer_route,
    changed_line,
)
