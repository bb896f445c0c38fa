"""What a judge offers so that its plain outputs are decided from measurements, on any device."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from babygen_eval.judges.judgement import Judgement
from babygen_eval.judges.probes.arrays import NUMPY, Arrays
from babygen_eval.judges.probes.batch import Aligned
from babygen_eval.judges.probes.page import PageProbes, compile_page
from babygen_eval.judges.vision.sheet import Sheet

AnyKey = TypeVar("AnyKey")
Plan = TypeVar("Plan")
Probes = TypeVar("Probes", bound=tuple[Any, ...])
Measures = TypeVar("Measures", bound=tuple[Any, ...])


@dataclass(frozen=True)
class ProbeRule(Generic[AnyKey, Plan, Probes, Measures]):
    """`Probes` and `Measures` are named tuples of arrays; a `Plan` is whatever `decide` needs of the key.

    A probe array is a map of the canvas, or a list along its first axis whose other axes are the same for all keys.
    In a batch each gains a first axis, and is filled up with zeros. `decide` gets one output's measures, in NumPy.
    """

    compile: Callable[[AnyKey, Sheet], tuple[Plan, Probes] | None]  # None for a key that probes cannot judge.
    measure: Callable[[Arrays, Aligned, Probes], Measures]
    decide: Callable[[Plan, Measures], Judgement | None]  # None unless the measures explain all the ink.


@dataclass(frozen=True, eq=False)
class CompiledKey:
    """A key's probes on its puzzle. A device keeps its copy of them for as long as this lives."""

    sheet: Sheet
    rule: ProbeRule[Any, Any, Any, Any]
    plan: Any
    probes: tuple[Any, ...]
    page: PageProbes

    @classmethod
    def of(cls, rule: ProbeRule[AnyKey, Any, Any, Any], key: AnyKey, sheet: Sheet) -> "CompiledKey | None":
        compiled = rule.compile(key, sheet)
        return None if compiled is None else cls(sheet, rule, *compiled, compile_page(sheet))


def each_field(convert: Callable[[Any], Any], arrays: Probes) -> Probes:
    return type(arrays)(*map(convert, arrays))


def measure_one(measure: Callable[[Arrays, Aligned, Probes], Measures], aligned: Aligned, probes: Probes) -> Measures:
    """The measures of a batch of one in NumPy, without the batch's axis."""
    return each_field(lambda array: array[0], measure(NUMPY, aligned, each_field(lambda array: array[None], probes)))
