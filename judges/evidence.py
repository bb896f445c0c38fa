"""All that an overlay needs, in a form that can be stored."""

import base64
import zlib
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, ConfigDict

from babygen_eval.judges.identity import REJECTIONS
from babygen_eval.judges.judgement import Figure, Judgement
from babygen_eval.judges.vision.canvas import Canvas, Transform
from babygen_eval.judges.vision.observation import Observation
from babygen_eval.tasks.io.pictures import Mask


class VideoEvidence(BaseModel):
    """Times in seconds."""

    model_config = ConfigDict(frozen=True)

    time: float  # Of the judged frame.
    first_right: float | None = None  # Of the first sampled frame that is correct, whatever the verdict.
    strip: tuple[float, ...]


class Evidence(BaseModel):
    model_config = ConfigDict(frozen=True)

    canvas: Canvas
    fit: float
    transform: Transform | None = None  # None when the output could not be laid on the puzzle.
    ink: str = ""  # The canvas's mask: one bit a pixel, row by row, in zlib, in base64.
    figures: tuple[Figure, ...] = ()
    video: VideoEvidence | None = None

    @classmethod
    def of(cls, seen: Observation, judgement: Judgement, video: VideoEvidence | None = None) -> "Evidence":
        if judgement in REJECTIONS.values():
            return cls(canvas=seen.canvas, fit=round(seen.fit, 3), video=video)
        return cls.of_ink(seen.canvas, seen.fit, seen.transform, seen.ink, judgement, video)

    @classmethod
    def of_ink(
        cls,
        canvas: Canvas,
        fit: float,
        transform: Transform,
        ink: Mask,
        judgement: Judgement,
        video: VideoEvidence | None = None,
    ) -> "Evidence":
        packed = base64.b64encode(zlib.compress(np.packbits(ink).tobytes(), 3)).decode()
        figures = judgement.figures
        return cls(canvas=canvas, fit=round(fit, 3), transform=transform, ink=packed, figures=figures, video=video)

    def ink_mask(self) -> Mask:
        height, width = self.canvas.shape
        packed = zlib.decompress(base64.b64decode(self.ink)) if self.ink else b"\0"
        return np.unpackbits(np.frombuffer(packed, np.uint8), count=height * width).reshape(height, width).view(bool)


@dataclass(frozen=True)
class Judged:
    judgement: Judgement
    evidence: Evidence | None = None  # None with the verdict `error`.
