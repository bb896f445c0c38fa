"""The analysis in sentences."""

from babygen_eval.report.analysis import Analysis
from babygen_eval.report.caveats import chance_note
from babygen_eval.report.leaderboard import flagged, span
from babygen_eval.report.tables import percent
from babygen_eval.stats.disagreement import Disagreement
from babygen_eval.stats.pairs import ALPHA, Pair

_SMALLEST_SHOWN = 0.001
_MOST_PAIRS = 45  # In a terminal: those of ten models.


def p_value(p: float) -> str:
    if p < _SMALLEST_SHOWN:
        return f"< {_SMALLEST_SHOWN}"
    return f"{p:.5f}" if f"{p:.3f}" == f"{ALPHA:.3f}" else f"{p:.3f}"  # Show which side of the line it is on.


def pair_sentences(analysis: Analysis) -> list[str]:
    def remarks(name: str) -> str:
        return "".join(f" {name}: {flag}." for flag in analysis.runs[name].flags)

    return [pair_sentence(pair) + remarks(pair.ahead) + remarks(pair.behind) for pair in analysis.pairs]


def pair_sentence(pair: Pair) -> str:
    relation = (
        f"leads {pair.behind} by {100 * pair.difference:.2f} points" if pair.difference else f"ties {pair.behind}"
    )
    tasks = f" on their {pair.tasks} shared tasks" if pair.tasks_left_out else ""
    p = p_value(pair.p_holm)
    finding = f"{'significant' if pair.significant else 'not significant'} (Holm p {p if '<' in p else '= ' + p})"
    sentence = f"{pair.ahead} {relation}{tasks}: {finding}."
    if pair.fragile:
        outcome = "vanish" if pair.fragile == "lead" else "lose its significance"
        sentence += (
            f" Fragile: the lead would {outcome} if {pair.behind}'s "
            f"{pair.undecided} ambiguous, error or unscored row(s) were correct."
        )
    return sentence if pair.same_judge else f"{sentence} Their judges differ, which may be the cause."


def disagreement_sentence(found: Disagreement) -> str:
    counts = found.confusion
    sentence = (
        f"{found.model}: {found.first} and {found.second} differ on {len(found.disputes)} of {found.outputs} outputs."
    )
    if counts.total:
        kappa = "undefined" if found.kappa is None else f"{found.kappa:.2f}"
        sentence += (
            f" Of the {counts.total} that both decided, they agree on {counts.agreed / counts.total:.1%}"
            f" (kappa {kappa}); only {found.first} accepts {counts.false_accepts},"
            f" and only {found.second} accepts {counts.false_rejects}."
        )
    if found.unverified:
        sentence += f" For {found.unverified} no hash confirms that the file is the same."
    if found.changed:
        sentence += f" {found.changed} more are left out, because the file differs or one folder lacks it."
    return sentence


def chance_notes(analysis: Analysis) -> list[str]:
    firsts = [guess.runs[0] for guess in analysis.guesses]
    return [f"{run.folder}: " * (len(firsts) > 1) + chance_note(run.summary) for run in firsts]


def chance_sentences(analysis: Analysis) -> list[str]:
    return [
        f"{flagged(name, analysis.runs[name].flags)} is {found.finding}{' from' * found.finding.startswith('not')} "
        f"chance on the {found.tasks} task(s) with one right option: "
        f"{percent(found.accuracy)} ({span(found.interval)}) against {percent(found.chance)}."
        for name, found in analysis.against_chance.items()
        if found
    ]


def judges_and_keys(analysis: Analysis) -> str:
    """Their versions, and the verdicts that people overrode."""
    measured = analysis.measured
    judges = "; ".join(dict.fromkeys(analysis.conditions[each.model].judge for each in measured))
    keys = "; ".join(dict.fromkeys(analysis.conditions[each.model].keys for each in measured))
    overrides = ", ".join(f"{each.overall.overridden} for {each.model}" for each in measured if each.overall.overridden)
    return f"Judge: {judges}. Keys: {keys}. Overrides by a person: {overrides or 'none'}."


def terminal_lines(analysis: Analysis) -> list[str]:
    """What follows the leaderboard in a terminal, where footnotes name their models."""
    pairs = pair_sentences(analysis)[:_MOST_PAIRS]
    if rest := analysis.pairs[_MOST_PAIRS:]:
        pairs.append(f"The report has {len(rest)} more pairs, {sum(pair.significant for pair in rest)} significant.")
    against = f" against {analysis.baseline}" if analysis.baseline else ""
    blocks = {
        f"Paired tests over tasks{against}, corrected for {len(analysis.pairs)} pair(s)": pairs,
        "Against chance": [*chance_notes(analysis), *chance_sentences(analysis)],
        "The same outputs, judged twice": [disagreement_sentence(each) for each in analysis.disagreements],
        "Conditions that differ or are unknown": [
            f"{note.text}, for {'every model' if len(note.models) == len(analysis.models) else ', '.join(note.models)}."
            for note in analysis.footnotes
        ],
    }
    lines = []
    for title, block in blocks.items():
        lines += [f"{title}:", *(f"  {line}" for line in block), ""] if block else []
    return [*lines, judges_and_keys(analysis)]
