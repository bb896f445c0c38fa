"""Count what a GPU would be asked to do, on any torch device."""

from collections import Counter
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves


class Operations(TorchDispatchMode):  # type: ignore[misc]
    """Composite calls such as `matmul` and `to` count as their parts. Views move no data, and are not counted."""

    def __init__(self) -> None:
        super().__init__()
        self.launched = Counter[str]()
        self.bytes_sent = 0  # From the host to another device.
        self.types: set[Any] = set()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if torch._C._dispatch_has_kernel_for_dispatch_key(function.name(), "CompositeImplicitAutograd"):
            with self:
                return function.decompose(*args, **(kwargs or {}))
        result, name = function(*args, **(kwargs or {})), function.overloadpacket.__name__
        if function.is_view or name == "_unsafe_view":
            return result
        self.launched[name] += 1
        self.types |= {each.dtype for each in tree_leaves(result) if isinstance(each, torch.Tensor)}
        if name == "_to_copy" and args[0].is_cpu and not result.is_cpu:
            self.bytes_sent += result.nbytes
        return result
