"""HTML from the templates. Every value is escaped."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from babygen_eval.report.tables import Table

TEMPLATES = Path(__file__).parents[1] / "templates"


def table_html(table: Table, notes: Sequence[str]) -> str:
    """For a notebook's cell."""
    return render("cell.html", table=table, notes=notes)


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    loader = FileSystemLoader(TEMPLATES)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
