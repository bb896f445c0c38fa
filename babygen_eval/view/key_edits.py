"""A key with other right options, or another text in a blank."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count

from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.keys import Key, SelectKey, TextKey
from babygen_eval.tasks.keys.geometry import Box, bounds
from babygen_eval.tasks.keys.select import Option, Role
from babygen_eval.tasks.keys.text import CHARACTERS, Alphabet

_NAMED_BY_ROLE = re.compile(r"the keyed option|(answer|other) \d+")  # As a derived key names them.
_REPLACED = 0.5  # Of an option that lies in a new one: it was a part of that, or a poor outline of it.


def with_right_options(key: Key, right: Collection[int]) -> SelectKey:
    """`right` are places in ``key.all_options()``."""
    if not isinstance(key, SelectKey):
        raise InputError(f"A {key.kind} key has no options.")
    options = key.all_options()
    if not right:
        raise InputError("One option at least must be right; choose the right one first.")
    if not set(right) <= set(range(len(options))):
        raise InputError("The key has no such option.")

    taken = {option.name for option in options}
    free = (name for number in count(1) if (name := f"option {number}") not in taken)

    def changed(place: int, option: Option) -> Option:
        role: Role = "right" if place in right else "neutral" if option.role == "neutral" else "wrong"
        name = next(free) if key.derived and _NAMED_BY_ROLE.fullmatch(option.name) else option.name
        return option.model_copy(update={"role": role, "name": name})

    update: dict[str, object] = {"options": tuple(changed(*each) for each in enumerate(key.options))}
    if key.grid:
        cells = enumerate(key.grid.cells(), len(key.options))
        update["grid"] = key.grid.model_copy(update={"right": tuple(cell for place, cell in cells if place in right)})
    if any(option.role == "right" and place not in right for place, option in enumerate(options)):
        update["unsure"] = ()  # They were doubts about an option that is no longer right.
    return key.model_copy(update=update)


def with_new_option(key: Key, box: Box, alone: bool) -> SelectKey:
    """For a right option that the key lacks, or outlines badly. Unless `alone`, the other right ones stay so."""
    if not isinstance(key, SelectKey):
        raise InputError(f"A {key.kind} key has no options.")
    if min(box.width, box.height) < 1 or not box.share_in(Box(0, 0, *key.size)):
        raise InputError("The box is empty, or off the puzzle.")

    def stays(option: Option) -> bool:
        own = bounds(option.figure)
        return own.share_in(box) < _REPLACED and (option.role != "right" or box.share_in(own) < _REPLACED)

    kept = [option for option in key.all_options() if stays(option)]
    names = {option.name for option in kept}
    name = next(each for number in count(1) if (each := f"added option {number}") not in names)
    replaces_right = any(option.role == "right" and not stays(option) for option in key.all_options())
    options = (*kept, Option(name=name, figure=box))
    grown = key.model_copy(update={"options": options, "grid": None, "unsure": () if replaces_right else key.unsure})
    others = [] if alone else [place for place, option in enumerate(kept) if option.role == "right"]
    return with_right_options(grown, [*others, len(kept)])


def with_answer(key: Key, name: str, text: str) -> TextKey:
    """The alphabet grows if the answer needs it."""
    if not isinstance(key, TextKey) or name not in (blank.name for blank in key.blanks):
        raise InputError(f"The key has no blank {name}.")
    text = "".join(unicodedata.normalize("NFKC", text).split())
    if not text:
        raise InputError("A blank needs an answer.")
    blanks = tuple(
        blank.model_copy(update={"answer": text, "also": ()}) if blank.name == name and blank.answer != text else blank
        for blank in key.blanks
    )
    used = {character for blank in blanks for character in blank.answer}
    choices: tuple[Alphabet, ...] = (key.alphabet, "alphanumeric", "signs")
    alphabet = next((each for each in choices if used <= set(CHARACTERS[each])), None)
    if alphabet is None:
        raise InputError(f"The judge cannot read “{text}” here: a key holds digits and Latin letters, or <, > and =.")
    return key.model_copy(update={"blanks": blanks, "alphabet": alphabet})
