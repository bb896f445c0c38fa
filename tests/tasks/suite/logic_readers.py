"""Read the attributes of a logic puzzle's tiles from their pixels: a number as an int, anything else as an array."""

import cv2
import numpy as np
from scipy import ndimage


def apart(pixels, colour, levels=30):
    return np.abs(pixels.astype(int) - colour).max(axis=-1) > levels


def form(mask, tolerance=0.075):
    """The outline, as its harmonics round its middle, in units in which alike ones differ by less than 1."""
    points = np.argwhere(ndimage.binary_fill_holes(mask)) @ (1j, 1)
    points -= points.mean()
    turns = points / np.abs(points).clip(1)
    return np.array([(np.abs(points) * turns**fold).mean() for fold in range(1, 7)]) / np.abs(points).mean() / tolerance


def paint(pixels):
    return np.median(pixels.reshape(-1, 3), axis=0) / 12


def patches(mask, least=12):
    labels, count = ndimage.label(mask)
    return [patch for label in range(1, count + 1) if (patch := labels == label).sum() >= least]


def badges(tile, ink):
    whole, inked = apart(tile, tile[0, 0]), ~apart(tile, ink, 45)
    radius = np.linalg.norm(np.argwhere(whole) + 0.5 - len(tile) / 2, axis=1).max()
    colour = np.median(tile[whole & ~inked], axis=0)
    fine = cv2.resize(tile, None, fx=3, fy=3)
    dark = ~apart(fine, ink, np.abs(colour - ink).max() / 2)
    emblem = min(patches(dark, 200), key=lambda patch: np.ptp(np.argwhere(patch), axis=0).max())
    return form(apart(fine, tile[0, 0], 60)), paint(colour), form(emblem), np.array([radius / 5])


def groups(tile, ink):
    card, tint = tile[5:-5, 5:-5], tile[len(tile) // 2, 5]
    copies = patches(ndimage.binary_fill_holes(apart(card, tint, 25)), 60)
    return len(copies), form(copies[0], 0.11), paint(card[ndimage.binary_erosion(copies[0], iterations=2)]), paint(tint)


def frames(tile, ink):
    row = tile[len(tile) // 2, len(tile) // 2 :]
    *bands, _ = np.split(row, [line[0].start for line in ndimage.find_objects(ndimage.label(~apart(row, ink, 75))[0])])
    return tuple(paint(band[-3]) for band in bands)


def dominoes(tile, ink):
    halves = [half[6:-6, 6:-6] for half in np.split(tile, 2, axis=int(tile.shape[1] > len(tile)))]
    return *(len(patches(~apart(half, ink))) for half in halves), paint(tile)


def bars(tile, ink):
    heights = []
    for share in (0.15, 0.42, 0.85):
        column = tile[6:-6, round(share * tile.shape[1])]
        lines = ndimage.label(~apart(column, ink, 90))[1]
        heights.append(lines + (lines == 4 and not apart(column[2], column[-3], 10)))
    return tuple(heights)


def trios(tile, ink):
    """The outlines, then the colours, of the large shape, the one on it, and the one beside it."""
    lines = ndimage.binary_closing(~apart(tile, ink, 80))
    fields = [patch for patch in patches(~lines, 40) if not patch[0, 0]]
    large = max(fields, key=lambda patch: ndimage.binary_fill_holes(patch).sum())
    within = ndimage.binary_fill_holes(large)
    fields = [large, *sorted((each for each in fields if each is not large), key=lambda each: not within[each].any())]
    return *map(form, fields), *(paint(tile[field]) for field in fields)
