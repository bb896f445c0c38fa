"""Offline evaluator for the BabyVision-Gen benchmark.

The names in `__all__` are the Python API; every sub-module is internal. Each is imported when first used, so that
importing the package, and with it the command line, costs nothing.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout, judges/ and tasks/ lie beside this folder. The links to them here are for type checkers and editors,
# and Git on Windows writes a link as a plain file.
if not Path(__file__).with_name("judges").is_dir():
    __path__.append(str(Path(__file__).parents[1]))

# No name may be that of a sub-module, such as `generate` or `report`: importing the one would replace the other.
__all__ = [
    "InputError",
    "Judgement",
    "Results",
    "Reward",
    "compare",
    "generate_outputs",
    "judge",
    "load_dataset",
    "make_puzzle",
    "open_results",
    "score_outputs",
]

_MODULES = {
    "__version__": "runtime.version",
    "InputError": "tasks.errors",
    "Judgement": "api.judgement",
    "Results": "api.results",
    "Reward": "api.reward",
    "compare": "api.comparison",
    "generate_outputs": "api.generating",
    "judge": "api.judging",
    "load_dataset": "api.data",
    "make_puzzle": "api.data",
    "open_results": "api.results",
    "score_outputs": "api.scoring",
}

if TYPE_CHECKING:
    from babygen_eval.api.comparison import compare
    from babygen_eval.api.data import load_dataset, make_puzzle
    from babygen_eval.api.generating import generate_outputs
    from babygen_eval.api.judgement import Judgement
    from babygen_eval.api.judging import judge
    from babygen_eval.api.results import Results, open_results
    from babygen_eval.api.reward import Reward
    from babygen_eval.api.scoring import score_outputs
    from babygen_eval.runtime.version import __version__ as __version__
    from babygen_eval.tasks.errors import InputError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if _MODULES[name].startswith("api."):
            import_module(f"{__name__}.tasks.errors").require_opencv()
        globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
