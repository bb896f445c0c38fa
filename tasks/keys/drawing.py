"""A key drawn on its puzzle, for checking by eye: right answers in green, the rest in blue, zones in orange."""

import cv2
import numpy as np

from babygen_eval.tasks.io.pictures import Picture, fit
from babygen_eval.tasks.keys import Key, LinksKey, PathKey, RegionKey, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Point, Polyline, Shape, bounds, outline

_Colour = tuple[int, int, int]
_RIGHT, _OTHER, _ZONE = (0, 170, 60), (30, 90, 255), (255, 130, 0)
_MOST_NAMED = 40  # Beyond this, names would hide the puzzle.


def draw_key(puzzle: Picture, key: Key, long_side: int = 900) -> Picture:
    page = (fit(puzzle, long_side) * 0.7 + 76).astype(np.uint8)
    key = key.mapped((page.shape[1] / key.size[0], page.shape[0] / key.size[1]))
    match key:
        case SelectKey():
            _draw_select(page, key)
        case PathKey():
            _draw_path(page, key)
        case LinksKey():
            _draw_links(page, key)
        case TextKey():
            for blank in key.blanks:
                _shape(page, blank.box, _RIGHT, 2)
                _write(page, " / ".join((blank.answer, *blank.also)), blank.box.centre, _RIGHT, 0.8)
        case RegionKey():
            _draw_region(page, key)
    return page


def _draw_select(page: Picture, key: SelectKey) -> None:
    options = key.all_options()
    for zone in (key.hole, *key.unsure):
        _shape(page, zone, _ZONE, 2)
    for option in sorted(options, key=lambda option: option.role == "right"):
        colour = {"right": _RIGHT, "wrong": _OTHER, "neutral": _ZONE}[option.role]
        for part in (option.figure, option.label, option.tick):
            _shape(page, part, colour, 3 if option.role == "right" else 1)
        for part in filter(None, (option.label, option.tick)):
            _line(page, (bounds(option.figure).centre, part.centre), colour)
        if len(options) <= _MOST_NAMED:
            _write(page, option.name, bounds(option.figure).centre, colour)


def _draw_path(page: Picture, key: PathKey) -> None:
    for edge in key.edges:
        _line(page, key.points(edge), _OTHER)
    for route in key.routes():
        _line(page, route.points, _RIGHT, 3)
    _line(page, key.given, _ZONE, 3)
    for point in key.nodes.values():
        cv2.circle(page, _pixel(point), 3, _OTHER, -1, cv2.LINE_AA)
    for name, node, zone in (("start", key.start, key.start_zone), ("end", key.end, key.end_zone)):
        _shape(page, zone, _ZONE, 2)
        cv2.circle(page, _pixel(key.nodes[node]), round(key.reach), _ZONE, 2, cv2.LINE_AA)
        _write(page, name, Point(key.nodes[node].x, key.nodes[node].y - key.reach - 10), _ZONE)


def _draw_links(page: Picture, key: LinksKey) -> None:
    points = {anchor.name: anchor.point for anchor in key.anchors}
    for pairs, colour in ((key.pairs, _RIGHT), (key.given, _ZONE)):
        for a, b in pairs:
            _line(page, (points[a], points[b]), colour, 3)
    for anchor in key.anchors:
        for part in filter(None, (anchor.figure, anchor.label)):
            _shape(page, part, _OTHER)
            _line(page, (anchor.point, bounds(part).centre), _OTHER)
        cv2.circle(page, _pixel(anchor.point), 5, _OTHER, 2, cv2.LINE_AA)
        _write(page, anchor.name, Point(anchor.point.x, anchor.point.y - 16), _OTHER)


def _draw_region(page: Picture, key: RegionKey) -> None:
    for area in key.areas:
        if area.colour:
            cv2.fillPoly(page, [outline(area.shape).round().astype(np.int32)], tuple(bytes.fromhex(area.colour[1:])))
        _shape(page, area.shape, _RIGHT if area.colour or area.pattern else _OTHER, 2)


def _pixel(point: Point) -> tuple[int, int]:
    return round(point.x), round(point.y)


def _shape(page: Picture, shape: Shape | None, colour: _Colour, width: int = 1) -> None:
    if shape:
        cv2.polylines(page, [outline(shape).round().astype(np.int32)], True, colour, width, cv2.LINE_AA)


def _line(page: Picture, points: Polyline, colour: _Colour, width: int = 1) -> None:
    if points:
        cv2.polylines(page, [outline(points).round().astype(np.int32)], False, colour, width, cv2.LINE_AA)


def _write(page: Picture, text: str, centre: Point, colour: _Colour, size: float = 0.5) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, size, 1)
    x, y = round(centre.x - width / 2), round(centre.y + height / 2)
    cv2.rectangle(page, (x - 2, y - height - 1), (x + width + 1, y + 3), (255, 255, 255), -1)
    cv2.putText(page, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, colour, 1, cv2.LINE_AA)
