"""The findings of a comparison on one table, in sentences that a paper can use."""

import numpy as np

from lvqstudio.analysis.comparison.candidates import in_words, shared_changes
from lvqstudio.analysis.comparison.column_sets import added_columns
from lvqstudio.analysis.comparison.criteria import ACCURACY
from lvqstudio.analysis.comparison.pairwise_tests import BETTER, UNCLEAR, WORSE, PairwiseTests
from lvqstudio.model.task import case_kind
from lvqstudio.phrases import CI, counted, listed

_MOST_NAMED = 3


def metric_name(tests: PairwiseTests) -> str:
    return tests.criterion.title_for(max((len(each.classes) for each in tests.tested.values()), default=2))


def headline(tests: PairwiseTests) -> str:
    if tests.best is None:
        return "No row has a result"
    criterion, column = tests.criterion, tests.contest.table.class_column
    name, target = metric_name(tests), f" for “{column.name}”" if column else ""
    if pairs := _column_pairs(tests):
        at, base = pairs[0]
        subject, old, new = _added(tests, at, base), *(criterion.text(tests.values[0, each]) for each in (base, at))
        if subject:
            effect = {BETTER: "improves", WORSE: "worsens", UNCLEAR: "does not clearly change"}[tests.verdict(at, base)]
            return f"Adding {subject} {effect} the {name}{target}: from {old} to {new}"
        relation = {BETTER: "is better than", WORSE: "is worse than", UNCLEAR: "does not clearly differ from"}
        return (
            f"“{_set_name(tests, at)}” {relation[tests.verdict(at, base)]} “{_set_name(tests, base)}”{target}: "
            f"{name} {new} against {old}"
        )
    value, title = tests.values[0, tests.best], tests.candidates[tests.best].title
    if tests.candidates[tests.best].columns:
        title = f"“{title}”"  # a name of the user's
    if len(tests.tested) == 1:
        return f"{title}{target}: {name} {criterion.text(value)}"
    shares = np.isclose(tests.values[0], value, 0, 1e-9).sum() > 1
    return f"{title} {'shares' if shares else 'has'} the {criterion.best} {name}{target}: {criterion.text(value)}"


def sentences(tests: PairwiseTests, chosen: int | None = None) -> list[str]:
    if (reference := tests.reference(chosen)) is None:
        return []
    if chosen not in tests.tested and (pairs := _column_pairs(tests)):
        said = [_column_sentence(tests, at, base) for at, base in pairs[:_MOST_NAMED]]
        if _added(tests, *pairs[0]) and tests.verdict(*pairs[0]) == WORSE:
            said.append("Columns that tell little can do that, since the model has more to learn from the same rows.")
        said += _other_methods(tests, *pairs[0])
    elif len(tests.tested) == 2 and tests.majority is None:
        [other] = tests.tested.keys() - {reference}
        names = (f"“{tests.candidates[at].title}”" for at in (reference, other))
        said = [_pair_sentence(tests, reference, other, *names)]
    else:
        said = _against_all(tests, reference)
    majority = tests.majority
    if majority is not None and len(tests.tested) > 1 and not any(tests.beats(at, majority) for at in tests.tested):
        said.insert(0, "No method is clearly better than always predicting the majority class.")
    return said


def _column_pairs(tests: PairwiseTests) -> list[tuple[int, int]]:
    """The first method's sets of columns, the best first, each with the smallest set."""
    base = tests.reference(None)
    return [(at, tests.bases[at]) for at in tests.ranked if at != base and tests.bases.get(at) == base]


def _set_name(tests: PairwiseTests, at: int) -> str:
    columns = tests.candidates[at].columns
    assert columns
    return columns.name


def _columns(tests: PairwiseTests, at: int) -> tuple[str, ...]:
    columns = tests.candidates[at].columns
    return columns.columns if columns else ()


def _added(tests: PairwiseTests, at: int, base: int) -> str:
    added = added_columns(_columns(tests, at), _columns(tests, base))
    return listed(added) if len(added) <= 2 else counted(len(added), "columns")


def _column_sentence(tests: PairwiseTests, at: int, base: int) -> str:
    first, second = (
        f"“{_set_name(tests, each)}” ({counted(len(_columns(tests, each)), 'columns')})" for each in (at, base)
    )
    return _pair_sentence(tests, at, base, first, second, f"With {tests.candidates[at].method_title}, the")


def _pair_sentence(tests: PairwiseTests, at: int, other: int, first: str, second: str, opening: str = "The") -> str:
    criterion, difference = tests.criterion, tests.differences[at, other]
    lead, low, high = criterion.difference_texts(difference)
    kind = "cross-validated " if tests.is_cross_validated else ""
    ending = ""
    if not tests.tested[at].is_held_out:
        ending = "; on the training rows, that shows nothing"
    elif not difference.is_clear:
        ending = "; the interval includes 0, so no difference was shown"
    return (
        f"{opening} {kind}{metric_name(tests)} was {criterion.text(tests.values[0, at])} for {first} and "
        f"{criterion.text(tests.values[0, other])} for {second}, a difference of {lead}"
        f"{criterion.difference_unit} ({CI} {low} to {high}){ending}."
    )


def _other_methods(tests: PairwiseTests, best: int, first_base: int) -> list[str]:
    """How often the first method's best set beats the smallest with the other methods."""
    verdicts = [
        tests.verdict(at, base)
        for at, base in tests.bases.items()
        if at != best
        and tests.candidates[at].columns == tests.candidates[best].columns
        and (at, base) in tests.differences
    ]
    if not verdicts:
        return []
    subject, wins = f"“{_set_name(tests, best)}” was", verdicts.count(BETTER)
    better = f"clearly better than “{_set_name(tests, first_base)}”"
    others = "the other method" if len(verdicts) == 1 else f"the {len(verdicts)} other methods"
    if 0 < wins < len(verdicts):
        others = f"{wins} of {others}"
    return [f"With {others}, {subject} {better if wins else f'not {better}'}."]


def _against_all(tests: PairwiseTests, reference: int) -> list[str]:
    subject, said = f"“{tests.candidates[reference].title}”", []
    for verdict, sentence in (
        (BETTER, "{} is clearly worse than {}."),
        (WORSE, "{} is clearly better than {}."),
        (UNCLEAR, "{} shows no clear difference from {}; more data might reveal one."),
    ):
        if titles := [tests.candidates[at].title for at in tests.ranked if tests.verdict(at, reference) == verdict]:
            said.append(sentence.format(subject, listed(titles, _MOST_NAMED)))
            subject = "It"
    return said


def remarks(tests: PairwiseTests) -> list[str]:
    said, count = [], len(tests.tested)
    if tests.best is not None:
        said.append(f"Tested with {tests.tested[tests.best].method}.")
    if count > 2 or (count > 1 and not tests.bases):
        said.append(f"The best of {count} results owes something to luck, so expect a little less on new rows.")
    if count > 1 and not tests.is_cross_validated:
        said.append("After a single test, the verdicts hold for these trained models and not for their methods.")
    if tests.possible_criteria == [ACCURACY]:
        said.append("Not every row has predicted probabilities, so only accuracy can be compared.")
    methods = [each for each in tests.candidates if not each.recipe]
    if changes := shared_changes(methods, case_kind(tests.contest.table)):
        said.append(f"Set for the methods that use it: {in_words(changes)}.")
    return said


def cautions(tests: PairwiseTests) -> list[str]:
    """One that does not hold for all sets of columns, or all runs, names those for which it does."""
    owners: dict[str, dict[str, None]] = {}
    for at, evaluation in tests.tested.items():
        columns = tests.candidates[at].columns
        for caution in evaluation.all_cautions:
            owners.setdefault(caution.text, {})[columns.name if columns else ""] = None
    everyone = {each.columns.name for at in tests.tested if (each := tests.candidates[at]).columns}
    return [
        text if "" in names or names.keys() == everyone else f"{listed(names, _MOST_NAMED)}: {text}"
        for text, names in owners.items()
    ]


def problems(tests: PairwiseTests) -> list[str]:
    """One sentence for each message, however many candidates failed with it."""
    failed: dict[str, list[str]] = {}
    for candidate, result in zip(tests.candidates, tests.contest.results, strict=True):
        if result.problem:
            failed.setdefault(result.problem, []).append(candidate.title)
    return [f"{listed(titles, _MOST_NAMED)} failed. {problem}" for problem, titles in failed.items()]
