"""Resample a whole output onto the canvas. Every output passes here, so each of OpenCV's quick cases is used."""

import cv2
import numpy as np

from babygen_eval.judges.vision.bars import Window
from babygen_eval.judges.vision.canvas import Canvas, Transform
from babygen_eval.tasks.io.pictures import Array, Mask, Picture

_BORDER = 48  # Pixels. OpenCV is slow beyond a picture's edge, where the canvas's margin usually lies.


def warp_page(picture: Picture, window: Window, transform: Transform, canvas: Canvas) -> tuple[Picture, Mask]:
    """The picture with its edges carried on, and where it is visible. Beyond `window` lie its bars."""
    # Four channels take half the time of three.
    source = cv2.copyMakeBorder(cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA), *(_BORDER,) * 4, cv2.BORDER_REPLICATE)
    matrix = transform.matrix + np.array([0, 0, _BORDER])
    whole, window = (np.add(each, _BORDER).tolist() for each in ((0, 0, *picture.shape[1::-1]), window))
    if transform.bend:
        xs, ys = Transform(affine=tuple(matrix.ravel()), bend=transform.bend).grid(canvas)
        warped = cv2.remap(source, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        masks = [_grid_within(xs, ys, each) for each in ([whole] if window == whole else [whole, window])]
    else:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpAffine(source, matrix, canvas.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        masks = [_affine_within(matrix, canvas, each) for each in ([whole] if window == whole else [whole, window])]
    masks[0][canvas.inside] = masks[-1][canvas.inside]  # Bars hide the puzzle; beyond its frame they can hold ink.
    return cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB), masks[0]


def _grid_within(xs: Array, ys: Array, window: Window) -> Mask:
    left, top, right, bottom = window
    return (xs > left - 1) & (xs < right) & (ys > top - 1) & (ys < bottom)


def _affine_within(matrix: Array, canvas: Canvas, window: Window) -> Mask:
    """As `_grid_within`, to half a pixel. A filled polygon takes in the pixels that its outline touches."""
    left, top, right, bottom = np.subtract(window, 0.5)
    corners = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]])
    outline = cv2.transform(corners, cv2.invertAffineTransform(matrix)).clip(-(2**14), 2**14)
    mask = np.zeros(canvas.shape, np.uint8)
    return cv2.fillConvexPoly(mask, (outline * 16).round().astype(np.int32), 1, shift=4).view(bool)
