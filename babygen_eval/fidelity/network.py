"""LPIPS 0.1 (Zhang et al., "The Unreasonable Effectiveness of Deep Features as a Perceptual Metric", 2018).

It is computed from the weights alone, so there is never a randomly initialised network to fall back on.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from babygen_eval.fidelity.settings import LpipsSettings, Net
from babygen_eval.store.rows import TORCHVISION
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.pictures import Picture

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's.


class _Layer(NamedTuple):
    """A convolution and its ReLU."""

    number: int  # In torchvision's `features`.
    channels: int
    kernel: int = 3
    pool: int = 0  # The side of a max pool, of stride 2, that comes first.
    compared: bool = True
    stride: int = 1


def _vgg_block(first: int, count: int, channels: int) -> list[_Layer]:
    return [_Layer(first + 2 * i, channels, 3, 2 if first and not i else 0, i == count - 1) for i in range(count)]


_LAYERS: dict[Net, list[_Layer]] = {
    "alex": [_Layer(0, 64, 11, stride=4), _Layer(3, 192, 5, 3), _Layer(6, 384, 3, 3), _Layer(8, 256), _Layer(10, 256)],
    "vgg": [
        layer
        for block in ((0, 2, 64), (5, 2, 128), (10, 3, 256), (17, 3, 512), (24, 3, 512))
        for layer in _vgg_block(*block)
    ],
}
_TORCHVISION_NAMES = {"alex": "alexnet", "vgg": "vgg16"}


class Lpips:
    def __init__(self, settings: LpipsSettings) -> None:
        self._torch = import_extra("torch", "lpips")
        self._layers = _LAYERS[settings.net]
        state = self._read(settings.file) if settings.file else _from_torchvision(settings.net)
        self._backbone = self._convolutions(state, settings)
        heads = self._read(settings.heads)
        self._heads = [heads[f"lin{index}.model.1.weight"][0] for index in range(len(heads))]

    def __call__(self, one: Picture, other: Picture) -> float:
        """The distance between two pictures of one size, at least 32 pixels a side; 0 for equal ones."""
        pair = self._torch.from_numpy((np.stack([one, other]) / 255 - _MEAN) / _DEVIATION).float()
        distance = 0.0
        with self._torch.inference_mode():
            for features, head in zip(self._features(pair.permute(0, 3, 1, 2)), self._heads, strict=True):
                unit = features / (features.square().sum(dim=1, keepdim=True).sqrt() + 1e-10)
                distance += float(((unit[0] - unit[1]).square() * head).sum(dim=0).mean())
        return distance

    def _features(self, batch: Any) -> Iterator[Any]:
        functional = self._torch.nn.functional
        for layer, (weight, bias) in zip(self._layers, self._backbone, strict=True):
            if layer.pool:
                batch = functional.max_pool2d(batch, layer.pool, 2)
            batch = functional.conv2d(batch, weight, bias, layer.stride, 1 if layer.kernel == 3 else 2).relu()
            if layer.compared:
                yield batch

    def _read(self, file: Path) -> Any:
        try:
            return self._torch.load(file, map_location="cpu", weights_only=True)  # Runs no code from the file.
        except Exception as error:  # Unpickling raises many types, with advice that is unsafe to pass on.
            raise InputError(f"{file}: not a state dict that torch reads safely ({type(error).__name__})") from error

    def _convolutions(self, state: Any, settings: LpipsSettings) -> list[tuple[Any, Any]]:
        def tensor(name: str, *shape: int) -> Any:
            found: Any = state.get(name) if isinstance(state, dict) else None
            if not self._torch.is_tensor(found) or tuple(found.shape) != shape or not found.isfinite().all():
                raise InputError(
                    f"{settings.file or TORCHVISION}: not the weights of torchvision's "
                    f"{_TORCHVISION_NAMES[settings.net]}, whose {name} is finite and of shape {shape}; "
                    "does --lpips-net name the file's network?"
                )
            return found.float()

        inputs = [3, *(layer.channels for layer in self._layers)]
        return [
            (
                tensor(f"features.{layer.number}.weight", layer.channels, before, layer.kernel, layer.kernel),
                tensor(f"features.{layer.number}.bias", layer.channels),
            )
            for layer, before in zip(self._layers, inputs, strict=False)
        ]


def _from_torchvision(net: Net) -> Any:
    try:
        from torchvision.models import get_model_weights

        weights = get_model_weights(_TORCHVISION_NAMES[net])["IMAGENET1K_V1"]
        return weights.get_state_dict(progress=False, check_hash=True, weights_only=True)
    except Exception as error:  # No network, or a torchvision that was built for another torch.
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"torchvision gave no LPIPS backbone ({cause}); name a file with --lpips-weights") from error
