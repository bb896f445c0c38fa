import csv
import shutil
import subprocess
from html import escape
from io import StringIO

import pytest
from markdown_it import MarkdownIt

from babygen_eval.report.exports import text_exports
from babygen_eval.report.formats import latex, markdown
from tests.app.report.folders import analysed, official, ours

AWKWARD = [
    "=HYPERLINK(1,2)",
    "-1+2",
    "+ item",
    "1. item",
    "@x",
    "[a](b)|*c*_d_`e`",
    "<img src=x>&amp;",
    r"\input{x}50%$#^~",
    '*a,"b"--c',
]


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    top = tmp_path_factory.mktemp("awkward")
    models = {name: ["110?!-"] for name in AWKWARD}
    first = ours(top / "a_&b", models, type="T|$", subtype=lambda task: f"=S_{task}\n%")
    return analysed(first, official(top / "theirs", {AWKWARD[0]: ["010000"]}))


def exported(analysis, suffix):
    return {name.removesuffix(suffix): text for name, text in text_exports(analysis).items() if name.endswith(suffix)}


@pytest.mark.parametrize("text", [*AWKWARD, "# h", "> q", "~~s~~", "---", "a\\", "<http://x>", "![i](x)", "模型 é"])
def test_markdown_shows_text_as_typed(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    escaped, shown = markdown.escape(text), escape(text, quote=False).replace('"', "&quot;")
    assert f"<li>{shown}</li>" in parser.render(f"- {escaped}")
    assert f"<td>{shown}</td>" in parser.render(f"| a |\n| - |\n| {escaped} |")


def test_the_markdown_report_keeps_its_tables_whole(awkward):
    html = MarkdownIt().enable("table").render(exported(awkward, ".md")["report"])
    assert "<img" not in html
    assert "<a " not in html
    assert html.split("</table>")[0].count("<tr>") == 1 + len(awkward.models)


def test_csv_holds_numbers_and_no_formula(awkward):
    sheets = {name: list(csv.DictReader(StringIO(text))) for name, text in exported(awkward, ".csv").items()}
    assert sheets.keys() == {"accuracy", "pairs", "failures", "failure_split", "disputes"}
    for cell in {cell for rows in sheets.values() for row in rows for cell in row.values()}:
        if cell.startswith(("=", "+", "-", "@")):
            assert float(cell) < 0
    row = next(row for row in sheets["accuracy"] if row["model"] == '*a,"b"--c')
    assert [float(row[name]) for name in ("accuracy", "upper_bound", "ambiguous", "error", "missing")] == pytest.approx(
        [1 / 3, 2 / 3, 1, 1, 1]
    )


def test_every_export_names_versions_overrides_and_unknowns(awkward):
    for text in text_exports(awkward).values():
        for wanted in ("0.1.0+j1", "bundled k1", "verrides", "Prompt: unknown"):
            assert wanted in text


def test_latex_escapes():
    assert latex.escape(r"a_b 5% \x{} --[") == r"a\_b 5\% \textbackslash{}x\{\} -{}-{[}"


def test_latex_raises_footnote_marks_and_no_part_of_a_name(tmp_path):
    known = {"model": "fal:x", "prompt": "built-in", "promptHash": "p1"}
    plain = analysed(ours(tmp_path / "plain", {"m [1]": ["1"]}, runs={"m [1]": known}))
    assert "\nm {[}1{]} & " in exported(plain, ".tex")["accuracy"]
    marked = analysed(ours(tmp_path / "marked", {"m": ["1"]}))
    assert "\nm\\textsuperscript{1,2} & " in exported(marked, ".tex")["accuracy"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles(awkward, tmp_path):
    body = "\n\\clearpage\n".join(exported(awkward, ".tex").values())
    assert "longtable" in body
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1500:]


def test_charts_are_repeatable_and_take_any_name(tmp_path):
    pytest.importorskip("matplotlib")
    from babygen_eval.report.charts import draw_charts

    analysis = analysed(ours(tmp_path, {r"$\frac$": ["000"], "_模型": ["000"]}))
    files, notes = draw_charts(analysis)
    assert draw_charts(analysis)[0] == files
    for name in ("accuracy", "types", "radar"):
        assert files[f"{name}.pdf"].startswith(b"%PDF")
        assert b"/Type3" not in files[f"{name}.pdf"]
        assert files[f"{name}.png"].startswith(b"\x89PNG")
        assert "_模型" in files[f"{name}.svg"].decode()
    assert notes == ["The charts' font lacks some characters of the names, which show as boxes."]
