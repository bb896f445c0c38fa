"""Compare the models of results folders, and write the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from babygen_eval.report.analysis import Analysis, analyse
from babygen_eval.report.examples import choose_examples
from babygen_eval.report.exports import write_analysis
from babygen_eval.report.publish import write_joint_summary, write_summary
from babygen_eval.report.tables import TITLE
from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.stats.summary import Summary
from babygen_eval.store.locks import lock_as_command
from babygen_eval.store.official import official_files, set_aside_official
from babygen_eval.store.results import EVAL_NAME, open_results
from babygen_eval.tasks.errors import InputError, import_extra
from babygen_eval.tasks.io.dataset import Dataset
from babygen_eval.tasks.io.files import check_folder


@dataclass(frozen=True)
class Report:
    analysis: Analysis
    folder: Path
    notes: list[str]  # On what was not written.
    errors: int  # Our own rows with the verdict `error`.


def compare_folders(
    paths: Sequence[Path], dataset: Dataset | None = None, published: bool = False, baseline: str | None = None
) -> Analysis:
    """`dataset` is the denominator of the official toolkit's results."""
    check_folders(paths)
    folders, notes = {}, []
    for path, name in zip(paths, _short_names(paths), strict=True):
        folders[name], its_notes = _summarise(path, name, dataset)
        notes += its_notes
    return analyse(folders, notes, published, baseline)


def write_report(
    paths: Sequence[Path],
    dataset: Dataset | None = None,
    out: Path | None = None,
    *,
    published: bool = False,
    baseline: str | None = None,
    figure: Sequence[str] = (),
    charts: bool = True,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> Report:
    """Report on results folders, into `out` or else into the one folder. No row is changed.

    `figure` names the tasks whose puzzles and outputs are drawn side by side.
    """
    check_folders(paths)  # Before `out` is made for the lock.
    if out is None and len(paths) > 1:
        raise InputError("several results folders need --out, a folder for the comparison")
    out = out or paths[0]
    if _holds_results(out) and not (len(paths) == 1 and out.samefile(paths[0])):
        raise InputError(f"{out}: holds results of its own, whose summary would be replaced; choose another --out")
    if figure:
        import_extra("matplotlib", "charts")
    with lock_as_command(out):
        analysis = compare_folders(paths, dataset, published, baseline)
        examples = choose_examples(analysis, figure, dataset)
        notes = _write_summaries(out, analysis, overwrite) + write_analysis(out, analysis, charts, examples, progress)
    rows = (row for run in analysis.runs.values() for row in run.rows)
    return Report(analysis, out, notes, sum(row.verdict == "error" and row.format_version is not None for row in rows))


def check_folders(paths: Sequence[Path]) -> None:
    for index, path in enumerate(paths):
        check_folder(path)
        if not _holds_results(path):
            above = [parent for parent in path.resolve().parents[:2] if any(path.glob(f"**/{EVAL_NAME}"))]
            hint = next((f"; did you mean {parent}?" for parent in above if _holds_results(parent)), "")
            raise InputError(f"{path}: holds no <model>/<round>/{EVAL_NAME}{hint}")
        if any(path.samefile(earlier) for earlier in paths[:index]):
            raise InputError(f"{path}: named twice")


def _holds_results(path: Path) -> bool:
    return any(path.glob(f"*/*/{EVAL_NAME}"))


def _short_names(paths: Sequence[Path]) -> list[str]:
    """As much of each path as tells it from the others."""
    parts = [path.resolve().parts for path in paths]
    depths = range(1, max(map(len, parts)) + 1)
    choices = [["/".join(each[-depth:]) for each in parts] for depth in depths]
    return next((names for names in choices if len(set(names)) == len(names)), choices[-1])


def _summarise(path: Path, name: str, dataset: Dataset | None) -> tuple[Summary, list[str]]:
    """The folder's summary, and notes on its rows and its denominator."""
    results = open_results(path)
    if not results.rows():
        raise InputError(f"{path}: its {EVAL_NAME} files hold no readable row")
    ids = results.task_ids
    notes = [
        f"{file}: {count} damaged row(s) could not be read, and are left out."
        for file, count in sorted(Counter(results.damaged).items())
    ]
    if dataset:
        listed = [task.id for task in dataset.tasks]
        unlisted = set(ids) - set(listed)
        if len(unlisted) == len(ids):
            raise InputError(f"{path}: none of its tasks is in {dataset.source}")
        if results.manifest is None:  # The official toolkit divides by the whole dataset.
            ids = listed
            if unlisted:
                notes.append(f"{name}: {len(unlisted)} task(s) are not in --data, and are left out.")
        elif set(ids) != set(listed):
            notes.append(f"{name}: measured on the {len(ids)} task(s) that it was scored on, not on those of --data.")
    elif results.manifest is None:
        notes.append(f"{name}: accuracy is over the {len(ids)} task(s) that have a row; --data gives the full count.")
    return Summary(results, ids), notes


def _write_summaries(out: Path, analysis: Analysis, overwrite: bool) -> list[str]:
    official, text = [path for path in official_files(out) if path.parent == out], out / "summary.txt"
    if text not in official and text.is_file() and not text.read_bytes().startswith(TITLE.encode()):
        official.append(text)
    if official and not overwrite:
        names = " and ".join(path.name for path in official)
        return [f"Another tool's {names} stay(s), and ours is not written; pass --overwrite or another --out."]
    for path in official:
        set_aside_official(path)
    if len(analysis.folders) > 1:
        write_joint_summary(out, analysis.folders)
    else:
        write_summary(out, *analysis.folders.values())
    return []
