"""Any text as LaTeX that pdfLaTeX, XeLaTeX and LuaLaTeX all compile, with no package."""

import re
import string
import unicodedata
from itertools import groupby

from babygen_eval.runtime.printable import printable

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SPECIAL = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # A row's end would take these as its arguments.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "\N{MULTIPLICATION SIGN}": r"$\times$",
    "→": r"$\rightarrow$",
    **{
        unicodedata.lookup(
            f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.upper()}".replace("MBD", "MD")
        ): f"$\\{name}$"
        for name in _GREEK.split()
    },
}
_IN_EVERY_FONT = "ßæÆœŒøØłŁ“”…—\N{EN DASH}\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def escape(text: str) -> str:
    """pdfLaTeX stops at a character that its fonts lack, so it is given the code point instead."""
    parts: list[str] = []
    for known, group in groupby(unicodedata.normalize("NFC", printable(text)), lambda each: bool(_spelling(each))):
        characters = "".join(group)
        if known:
            parts += map(_spelling, characters)
        else:
            points = " ".join(f"U+{ord(each):04X}" for each in characters)
            parts.append(rf"{{\ifdefined\Umathcode {characters}\else[{points}]\fi}}")
    return re.sub(r"-(?=-)", "-{}", "".join(parts))  # Two hyphens would become a dash.


def _spelling(character: str) -> str:
    """Empty if LaTeX's own fonts cannot set it."""
    if character in _SPECIAL or character.isascii() or character in _IN_EVERY_FONT:
        return _SPECIAL.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, accent = parts[0], parts[1:]
    if letter in string.ascii_letters and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{letter}}}"
    return ""
