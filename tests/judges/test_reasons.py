import re
from pathlib import Path
from typing import get_args

from babygen_eval.judges.judgement import Reason

DOCS = Path(__file__).parents[2] / "docs"


def test_the_docs_list_every_reason_and_no_other():
    pages = [DOCS / "judging.md", *(DOCS / "judges").glob("*.md")]
    tables = (re.search(r"^\| Reason \|.*\n((?:\|.*\n)+)", page.read_text("utf-8"), re.MULTILINE)[1] for page in pages)
    first_cells = " ".join(row.split("|")[1] for table in tables for row in table.splitlines())
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(get_args(Reason))
