"""Everything that ``babygen report`` says about some results folders, and its form in ``statistics.json``."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from babygen_eval.report.caveats import caveats
from babygen_eval.report.conditions import Conditions, Footnote, conditions_of, footnotes
from babygen_eval.report.tables import some_of
from babygen_eval.stats.accuracy import ModelAccuracy, aggregate
from babygen_eval.stats.baseline import Change, change_from, pairs_with_baseline
from babygen_eval.stats.chance import AgainstChance, FailureSplit, against_chance, split_failures
from babygen_eval.stats.disagreement import Disagreement, compare_judges
from babygen_eval.stats.guesses import Guess, guesses_beside
from babygen_eval.stats.pairs import Pair, compare_pairs, pairs_to_test, shared_tasks
from babygen_eval.stats.published import load_published
from babygen_eval.stats.runs import Run, common_groups, runs_of
from babygen_eval.stats.summary import Summary, stored_chance
from babygen_eval.stats.sweeps import Sweep, checkpoints_of, find_sweeps, rank

STATISTICS_FORMAT = 1


@dataclass(frozen=True)
class Analysis:
    folders: Mapping[str, Summary]
    models: list[ModelAccuracy]  # Ranked; the published ones come last.
    runs: dict[str, Run]  # Of the measured models.
    guesses: list[Guess]  # The first is that of the first folder.
    conditions: dict[str, Conditions]  # By model.
    steps: dict[str, int]  # Of the models that are checkpoints.
    sweeps: list[Sweep]
    baseline: str | None
    pairs: list[Pair]  # With a baseline, only its own.
    disagreements: list[Disagreement]
    footnotes: list[Footnote]
    notes: list[str]  # On how the runs were measured and joined.
    caveats: list[str]  # On single rows and files, as `score` gives them.

    @property
    def measured(self) -> list[ModelAccuracy]:
        return [model for model in self.models if not model.published]

    @property
    def chances(self) -> list[ModelAccuracy]:
        return [guess.accuracy for guess in self.guesses]

    @cached_property
    def against_chance(self) -> dict[str, AgainstChance | None]:
        return {name: against_chance(run.rounds.values(), run.summary.chances) for name, run in self.runs.items()}

    @cached_property
    def same_tasks(self) -> bool:
        """Whether all the folders hold the same ids, and these stand for the same puzzles."""
        first, *others = self.runs.values()
        return all(
            set(run.summary.task_ids) == set(first.summary.task_ids) and not run.clashes(first) for run in others
        )

    @property
    def changes(self) -> list[Change]:
        return [change_from(self.baseline, pair) for pair in self.pairs] if self.baseline else []

    @cached_property
    def marks(self) -> dict[str, list[str]]:
        return {model: [note.mark for note in self.footnotes if model in note.models] for model in self.conditions}

    def chance_beside(self, model: str) -> ModelAccuracy:
        """On the tasks of a measured model."""
        return next(guess.accuracy for guess in self.guesses if self.runs[model] in guess.runs)

    def failure_splits(self, model: str) -> dict[str, FailureSplit]:
        """Of a measured model, by the tasks that they cover."""
        run, found = self.runs[model], self.against_chance[model]
        splits = {"all": split_failures(run.rounds.values(), run.summary.task_ids, run.summary.chances)}
        return splits | ({"one right option": found.failures} if found else {})

    def stored(self) -> dict[str, Any]:
        by_folder = {
            run.folder: stored_chance(guess.accuracy, len(run.summary.chances), run.summary.unknown_chances)
            for guess in self.guesses
            for run in guess.runs
        }
        return {
            "format_version": STATISTICS_FORMAT,
            "standings": [self._standing(each) for each in self.models],
            "chance": by_folder[next(iter(self.folders))] | {"by_folder": by_folder},
            "sweeps": [asdict(each) for each in self.sweeps],
            "pairs": [asdict(each) for each in self.pairs],
            "baseline": self.baseline,
            "against_baseline": [asdict(each) | {"step": self.steps.get(each.model)} for each in self.changes],
            "disagreements": [asdict(each) for each in self.disagreements],
            "footnotes": [asdict(each) for each in self.footnotes],
            "notes": self.notes,
            "caveats": self.caveats,
        }

    def _standing(self, model: ModelAccuracy) -> dict[str, Any]:
        name, found = model.model, self.against_chance.get(model.model)
        return asdict(model) | {
            "conditions": asdict(self.conditions[name]),
            "step": self.steps.get(name),
            "against_chance": found and asdict(found),
            "failure_split": None if model.published else asdict(self.failure_splits(name)["all"]),
        }


def analyse(folders: Mapping[str, Summary], notes: Sequence[str], published: bool, baseline: str | None) -> Analysis:
    """`notes` tell how the folders were read."""
    runs = runs_of(folders)
    groups, renamed = common_groups(runs)
    checkpoints = checkpoints_of(runs)
    sweeps = find_sweeps(checkpoints)
    ranked = rank(runs, checkpoints, sweeps)
    models = [aggregate(run.label, run.rounds.values(), run.summary.task_ids, groups[run], run.flags) for run in ranked]
    conditions = {run.label: conditions_of(run) for run in ranked}
    judged_twice = {pair: found for pair in combinations(runs, 2) if (found := compare_judges(*pair, groups[pair[0]]))}
    pairs = (
        pairs_to_test(ranked, judged_twice) if baseline is None else pairs_with_baseline(ranked, baseline, judged_twice)
    )

    notes = list(notes)
    if baseline and not pairs:
        notes.append(f"There is no other model to test against {baseline}.")
    if guessed := [run.label for run in ranked if run in checkpoints and not checkpoints[run].recorded]:
        notes.append(f"No run.json gives a step, so it is read from the name, for {some_of(guessed)}.")
    if len({frozenset(summary.task_ids) for summary in folders.values()}) > 1:
        notes.append("The folders hold different tasks, so their accuracies do not compare; tests use shared tasks.")
    notes += dict.fromkeys(note for pair in pairs for note in _joining_notes(*pair))
    if published:
        theirs = load_published(runs, groups[runs[0]])
        renamed |= theirs.renamed
        models += theirs.models
        conditions |= {each.model: Conditions(**theirs.conditions) for each in theirs.models}
        notes.append(f"Published figures were judged by a VLM, and enter no test. Source: {theirs.source}")
    notes += [f"{'/'.join(old)} is listed as {'/'.join(new)}: the tasks are the same." for old, new in renamed.items()]
    return Analysis(
        folders=folders,
        models=models,
        runs={run.label: run for run in ranked},
        guesses=guesses_beside(runs, groups),
        conditions=conditions,
        steps={run.label: each.step for run, each in checkpoints.items()},
        sweeps=sweeps,
        baseline=baseline,
        pairs=compare_pairs([pair for pair in pairs if shared_tasks(*pair)]),
        disagreements=list(judged_twice.values()),
        footnotes=footnotes(conditions),
        notes=notes,
        caveats=[
            f"{name}: {line}" if len(folders) > 1 else line for name in folders for line in caveats(folders[name])
        ],
    )


def _joining_notes(one: Run, other: Run) -> list[str]:
    notes = []
    both = f"{one.folder} and {other.folder}" if one.folder != other.folder else f"{one.label} and {other.label}"
    shared = shared_tasks(one, other)
    if clashes := one.clashes(other):
        notes.append(f"In {both}, {len(clashes)} task id(s) stand for different puzzles or keys, and are not joined.")
    if not shared:
        notes.append(f"{one.label} and {other.label} share no task, and are not compared.")
    elif one.model == other.model:
        notes.append(f"{one.model} has other outputs in each of {both}, so these are compared as two models.")
    keys = [{row.task_id: row.key_hash for row in run.rows if row.key_hash} for run in (one, other)]
    if changed := sum(keys[0][task] != keys[1][task] for task in keys[0].keys() & keys[1].keys() & set(shared)):
        notes.append(f"In {both}, {changed} shared task(s) were judged against different keys, prompts or pictures.")
    return notes
