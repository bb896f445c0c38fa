import csv
import re
import shutil
import subprocess
from html import escape
from io import StringIO

import pytest
from markdown_it import MarkdownIt

from babygen_eval.report.exports import text_exports
from babygen_eval.report.formats import latex_text, markdown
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
    assert html.split("</table>")[0].count("<tr>") == 1 + len(awkward.models) + len(awkward.chances)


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
    assert latex_text.escape(r"a_b 5% \x{} --[") == r"a\_b 5\% \textbackslash{}x\{\} -{}-{[}"
    assert latex_text.escape("e\u0301 λ 模型") == r"\'{e} $\lambda$ {\ifdefined\Umathcode 模型\else[U+6A21 U+578B]\fi}"


def test_latex_raises_footnote_marks_and_no_part_of_a_name(tmp_path):
    known = {"model": "fal:x", "prompt": "built-in", "promptHash": "p1"}
    plain = analysed(ours(tmp_path / "plain", {"m [1]": ["1"]}, runs={"m [1]": known}))
    assert "\nm {[}1{]} & " in exported(plain, ".tex")["accuracy"]
    marked = analysed(ours(tmp_path / "marked", {"m": ["1"]}))
    assert "\nm\\textsuperscript{1,2} & " in exported(marked, ".tex")["accuracy"]


def compiled(tables, folder):
    """pdfLaTeX's log."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs LaTeX")
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
    body = "\n\\clearpage\n".join(tables)
    (folder / "paper.tex").write_text(f"{preamble}\n{body}\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return (folder / "paper.log").read_text(errors="replace")


def test_latex_compiles(awkward, tmp_path):
    tables = exported(awkward, ".tex")
    assert "longtable" in tables["pairs"]
    assert "Float too large" not in compiled(tables.values(), tmp_path)


def test_latex_compiles_in_any_script(tmp_path):
    names = ["模型-v2", "модель", "Łódź ðþ ą «é»", "β=0.1 🍌", "نموذج", "x" * 200, "[1]\\\\", "%s &"]
    groups = {"type": "類型", "subtype": lambda task: names[task]}
    folder = ours(tmp_path / "результаты", {name: ["110", "1?0"] for name in names}, options={1: 2}, **groups)
    tables = exported(analysed(folder, baseline=names[0]), ".tex")
    every_letter = latex_text.escape("".join(map(chr, [*range(0x500), *range(0x1E00, 0x2200)])).replace("a", " a"))
    assert "Missing character" not in compiled([*tables.values(), every_letter], tmp_path)


def test_the_papers_table_is_continued_for_many_models(tmp_path):
    models = {f"step-{step}": ["1" * (step == 77) + "0" * (2 - (step == 77))] for step in range(120)}
    table = exported(analysed(ours(tmp_path / "results", models), baseline="step-0"), ".tex")["paper_table"]
    assert (table.count("(continued)"), table.count(r"\footnotesize"), table.count(r"\textbf{50.0}")) == (10, 1, 2)
    assert all(re.search(rf"{name}\b", table) for name in models)
    assert "Overfull" not in compiled([table], tmp_path)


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
