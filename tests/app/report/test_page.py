import os
import shutil

from babygen_eval.pipeline.report import write_report
from babygen_eval.report import page as report_page

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_page_stands_alone_shows_text_as_text_and_filters(run, page):
    run.edit_rows(lambda rows: rows[0].update(subtype=HOSTILE))
    run.score(report=True)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((run.results / "report.html").as_uri())
    assert page.locator("td", has_text=HOSTILE).count() == 1
    assert page.locator("img").count() == 4
    page.select_option("select[name=verdict]", "incorrect")
    assert page.locator(".card:visible").count() == 1
    assert "no_mark" in page.locator(".card:visible").inner_text()
    assert [url for url in fetched if not url.startswith("data:")] == [page.url]


def test_a_big_run_is_sampled_across_verdicts_and_says_so(run, monkeypatch):
    monkeypatch.setattr(report_page, "PICTURE_BUDGET", 130_000)
    run.score(report=True)
    html = (run.results / "report.html").read_text(encoding="utf-8")
    assert len(html) < 150_000
    assert f"sample of {html.count('<article')} of the 4 rows" in html


def test_an_unchanged_page_is_not_drawn_again(run):
    run.score(report=True)
    path = run.results / "report.html"
    os.utime(path, (0, 0))
    run.score(report=True)
    assert path.stat().st_mtime == 0
    run.put(3, run.right(3))
    run.score(report=True)
    assert "100.00%" in path.read_text(encoding="utf-8")


def test_a_page_keeps_its_overlays_and_draws_only_new_ones(run):
    run.score(report=True)
    path, drawn = run.results / "report.html", []
    run.put(3, run.right(3))
    run.score(report=False)
    write_report([run.results], charts=False, progress=lambda *stage: drawn.append(stage))
    assert drawn == [("Drawing the report", 1, 1)]
    reused = path.read_bytes()
    path.unlink()
    write_report([run.results], charts=False)
    assert path.read_bytes() == reused
    shutil.rmtree(run.generated)
    write_report([run.results], charts=False)
    assert path.read_bytes() == reused
    write_report([run.results], out=run.root / "paper", charts=False)
    assert (run.root / "paper/report.html").read_bytes() == reused
    shutil.rmtree(run.data)
    write_report([run.results], charts=False)
    assert path.read_bytes() == reused and reused.count(b"data-prompt") == 4
    path.unlink()
    write_report([run.results], charts=False)
    assert path.read_text(encoding="utf-8").count("No overlay: the output is not where it was") == 4
