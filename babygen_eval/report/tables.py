"""The table and the document that every format renders. They hold plain text, which each format escapes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

TITLE = "BabyVision-Gen results"
NOT_AVAILABLE = "n/a"
_MOST_NAMED = 5


@dataclass(frozen=True)
class Marked:
    """Text with footnote marks."""

    text: str
    marks: Sequence[str]

    def __str__(self) -> str:
        return f"{self.text} [{','.join(self.marks)}]" if self.marks else self.text


@dataclass(frozen=True)
class Styled:
    """Text that LaTeX and Markdown set apart."""

    text: str
    style: Literal["plain", "bold", "italic", "indented"]
    aside: str = ""  # Follows it, in small plain type.

    def __str__(self) -> str:
        return f"{self.text} {self.aside}".rstrip()


Cell = str | float | Marked | Styled | None  # None, an empty cell, is for spreadsheets only.


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    labels: int = 1  # Leading columns that hold names, not figures.
    name: str = ""  # Of its file.
    findings: Sequence[str] = ()  # Sentences above it.
    method: str = ""  # Below it: how its figures were made.
    fold: Literal["open", "closed"] | None = None  # On the page, a detail that can be folded away.
    groups: Sequence[str] = ()  # For each column, a heading that it shares with its neighbours, or "".
    rules: Collection[int] = ()  # Rows that begin a section.

    @classmethod
    def from_records(cls, name: str, records: Sequence[Mapping[str, Cell]]) -> Self:
        header = list(dict.fromkeys(column for record in records for column in record))
        return cls(name, header, [[record.get(column) for column in header] for record in records], name=name)

    def text_rows(self) -> list[list[str]]:
        return [[str(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True)
class Document:
    intro: Sequence[str]
    tables: Sequence[Table]  # The first is the leaderboard.
    caveats: Sequence[str]  # On single rows and files.
    footnotes: Sequence[str] = ()
    notes: Sequence[str] = ()  # On the leaderboard as a whole.
    title: str = TITLE


def percent(share: float | None) -> str:
    return NOT_AVAILABLE if share is None else f"{share:.2%}"


def decimal(value: float | None, places: int) -> str:
    return NOT_AVAILABLE if value is None else f"{value:.{places}f}"


def some_of(names: list[str], separator: str = ", ") -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return separator.join(names[:_MOST_NAMED]) + more
