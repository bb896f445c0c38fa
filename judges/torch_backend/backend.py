"""Send a batch to the device, bring it back in one piece, and finish each output exactly on the CPU."""

import logging
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from babygen_eval.judges.backends import Pair, attempt
from babygen_eval.judges.torch_backend.align import align
from babygen_eval.judges.torch_backend.laying import lay
from babygen_eval.judges.torch_backend.pages import make_pages
from babygen_eval.judges.torch_backend.upload import upload_outputs, upload_sheets
from babygen_eval.judges.vision.align import FAITHFUL, KNOTS, as_transform, may_have_slipped, reduction
from babygen_eval.judges.vision.canvas import WORKING_SIDE
from babygen_eval.judges.vision.fitting import Fit
from babygen_eval.judges.vision.ink import WEAK_CHANGE, discount_padding, find_ink
from babygen_eval.judges.vision.observation import Observation, observe, restore, solid_paint
from babygen_eval.judges.vision.sheet import Sheet
from babygen_eval.tasks.io.pictures import Array, Picture

_GPU_BATCH = 32  # The launches cost the same for any batch; this many outputs share them in about 1 GB.
_CPU_BATCH = 4  # There are no launches to share, and larger tensors only leave the cache.
_SIDES = (48, 2.5 * WORKING_SIDE)  # After shrinking. A thinner output has no pyramid; a longer one swells every item.
_MOST_UNLIKE = 0.0005  # Share of the canvas; less than the smallest mark, and more than rounding explains.
_NUMBERS = np.dtype(
    [("score", "f4"), ("bent", "f4"), ("window", "f4", 4), ("matrix", "f4", (2, 3)), ("offsets", "f4", (2, KNOTS**2))]
)
_log = logging.getLogger(__name__)


class TorchBackend:
    def __init__(self, device: str) -> None:
        self.device = torch.device(device)
        self.batch_size = _CPU_BATCH if self.device.type == "cpu" else _GPU_BATCH
        self._warned = False
        self._agrees: bool | None = None  # With OpenCV; unknown until an output has been tried on both.

    def observe(self, pairs: Sequence[Pair]) -> Iterator[Observation | Exception]:
        done = 0
        while batch := pairs[done : done + self.batch_size]:
            try:
                records = {} if self._agrees is False else self._measure(batch)
            except Exception as error:
                if _is_out_of_memory(error) and len(batch) > 1:
                    self.batch_size = len(batch) // 2
                    continue
                self._warn((str(error).strip() or type(error).__name__).splitlines()[0])
                records = {}
            yield from (attempt(self._finish, *pair, records.get(index)) for index, pair in enumerate(batch))
            done += len(batch)

    def _measure(self, batch: Sequence[Pair]) -> dict[int, Array]:
        """By place in the batch, for the outputs of an ordinary size."""
        chosen = [index for index, pair in enumerate(batch) if _is_ordinary(*pair)]
        chosen.sort(key=lambda index: (batch[index][1].shape, reduction(*batch[index])))
        if not chosen:
            return {}
        packed = measure([batch[index] for index in chosen], self.device).cpu().numpy()
        shape = tuple(np.max([batch[index][0].canvas.shape for index in chosen], axis=0))
        planes = [("aligned", "u1", (*shape, 3)), ("visible", "?", shape), ("change", "u1", shape)]
        return dict(zip(chosen, packed.view(np.dtype([("numbers", _NUMBERS), *planes]))[:, 0], strict=True))

    def _finish(self, sheet: Sheet, output: Picture, record: Array | None) -> Observation:
        """OpenCV starts again on a doubtful fit, and on a repainted page, where rounding could tip a correction."""
        if record is None or self._agrees is False or not record["numbers"]["score"] >= FAITHFUL:
            return observe(sheet, output)
        seen = _unpack(sheet, output, record)
        if may_have_slipped(sheet, seen.fit) or solid_paint(seen) is not None or restore(seen) is not seen:
            return observe(sheet, output)
        if self._agrees is None:  # A device that computes wrongly must not decide a verdict.
            exact = observe(sheet, output)
            self._agrees = bool(np.mean(cv2.absdiff(seen.change, exact.change) > WEAK_CHANGE) < _MOST_UNLIKE)
            if not self._agrees:
                self._warn("its first result is not the same as OpenCV's")
                return exact
        return seen

    def _warn(self, cause: str) -> None:
        if not self._warned:
            _log.warning("warning: OpenCV takes over where torch fails on the device %s: %s", self.device, cause)
        self._warned = True


def measure(pairs: Sequence[Pair], device: torch.device) -> Tensor:
    """One row of bytes for each output, still on the device. Nothing here waits for a result."""
    with torch.inference_mode():
        outputs, sheets = upload_outputs(pairs, device), upload_sheets([sheet for sheet, _ in pairs], device)
        pages = make_pages(outputs, sheets.has_bars)
        del outputs  # The largest tensors of all.
        fits, bent = align(sheets, pages)
        aligned, visible, change = lay(sheets, pages, fits)
        parts = fits.score, bent, pages.windows, fits.matrix, fits.offsets
        numbers = torch.cat([part.reshape(len(pairs), -1).float() for part in parts], 1).view(torch.uint8)
        return torch.cat([part.flatten(1) for part in (numbers, aligned.permute(0, 2, 3, 1), visible, change)], 1)


def _unpack(sheet: Sheet, output: Picture, record: Array) -> Observation:
    numbers, canvas = record["numbers"], sheet.canvas
    fit = Fit(numbers["matrix"].astype(float), numbers["offsets"] if numbers["bent"] else None, float(numbers["score"]))
    transform = as_transform(fit, reduction(sheet, output), tuple(numbers["window"].astype(int).tolist()))
    height, width = canvas.shape
    aligned, visible, change = (record[name][:height, :width].copy() for name in ("aligned", "visible", "change"))
    discount_padding(change, sheet.envelope, aligned, visible, canvas)
    return Observation(sheet, output, transform, fit.score, None, aligned, visible, change, find_ink(change, canvas))


def _is_ordinary(sheet: Sheet, output: Picture) -> bool:
    factor = reduction(sheet, output)
    return all(_SIDES[0] <= side // factor <= _SIDES[1] for side in output.shape[:2])


def _is_out_of_memory(error: Exception) -> bool:
    """Only CUDA's allocator has a type for it. MPS, the CPU and the CUDA driver say so in words."""
    said = any(words in str(error) for words in ("out of memory", "can't allocate memory"))
    return said or isinstance(error, torch.OutOfMemoryError | MemoryError)
