"""Whether a scoring carries on from before: the puzzles that were answered, and the outputs that were judged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from babygen_eval.scoring.scope import Selection
from babygen_eval.store.generation import puzzle_hash
from babygen_eval.store.layout import RoundFolder
from babygen_eval.store.results import Results, RoundName
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.dataset import Task
from babygen_eval.tasks.io.files import file_hash


def check_puzzles(rounds: Sequence[RoundFolder], tasks: Sequence[Task]) -> None:
    """Raises `InputError` if an output's record names another picture than the dataset has under that id."""
    current = cache(puzzle_hash)
    for each in rounds:
        for task in tasks:
            record = each.records.get(task.id)
            is_answered = record and (task.id in each.outputs or record.status in ("done", "refused"))
            if record and is_answered and record.puzzle_hash and current(task) not in (None, record.puzzle_hash):
                raise InputError(
                    f"{each.folder} answers another puzzle for task {task.id}: {task.image} is not the picture that "
                    "was sent. Give --data the dataset that the outputs were made from"
                )


def displaced_rounds(results: Results, rounds: Sequence[RoundFolder], overwrite: bool) -> list[RoundName]:
    """Stored rounds that bear the name of a model to be scored, and are another's. Only `overwrite` allows any."""
    displaced = []
    for model in dict.fromkeys(each.model for each in rounds):
        new = [each for each in rounds if each.model == model]
        stored = {name: path for name in results.models.get(model, ()) if (path := results.outputs_folder(model, name))}
        homes = {path.parent if path.name == name else path for name, path in stored.items()}
        if not homes or new[0].model_folder.resolve() in homes or _has_moved(results, new):
            continue
        if any(stored.get(each.name) == each.folder.resolve() for each in new):  # Its rounds are links.
            continue
        if not overwrite:
            raise InputError(
                f"{results.folder} already has {model}, scored from other outputs ({min(homes)}). Give "
                f"{new[0].model_folder} another name with --name, or replace all its rounds with --overwrite"
            )
        displaced += [(model, name) for name in results.models[model]]
    return displaced


def _has_moved(results: Results, rounds: Sequence[RoundFolder]) -> bool:
    """Whether some of these outputs have been judged before, and none of those differs."""
    compared = False
    for each in rounds:
        for task, (path, *_) in each.outputs.items():
            row = results.find(each.model, each.name, task)
            with suppress(OSError):
                if row and row.output_hash and path.exists():
                    if file_hash(path) != row.output_hash:
                        return False
                    compared = True
    return compared


def gone_rounds(results: Results, selection: Selection) -> list[RoundName]:
    """Stored rounds whose outputs are neither where they were, nor in the folder that is being scored."""
    found = {(each.model, each.name) for each in selection.survey.rounds if each.outputs}
    found |= {(each.model, each.name) for each in selection.rounds}
    return [
        (model, name)
        for model, name, _ in results.rounds()
        if (model, name) not in found and _is_gone(results, model, name)
    ]


def _is_gone(results: Results, model: str, name: str) -> bool:
    folder = results.outputs_folder(model, name)
    if folder is None:
        return False
    outputs = [folder / row.output for row in results.models[model][name].values() if row.output]
    try:
        return not any(path.exists() for path in outputs or [folder])
    except OSError:  # Out of reach is not gone.
        return False


def changed_verdicts(pairs: Iterable[tuple[Row | None, Row]]) -> list[str]:
    """Notes on outputs that are as they were, and now have another verdict. Each pair is a row before and after."""
    causes = Counter(
        "the puzzle, prompt or key has" if old.key_hash != new.key_hash else "the judge has"
        for old, new in pairs
        if old
        and old.output_hash == new.output_hash
        and old.opinions[0].verdict not in ("error", new.opinions[0].verdict)
    )
    return [
        f"{count} unchanged output(s) have another verdict than before, as {cause} changed."
        for cause, count in causes.items()
    ]
