"""The study's comparison, where it was made on the run's rows and class."""

from collections.abc import Iterator

from lvqstudio.analysis.comparison import wording
from lvqstudio.analysis.comparison.baselines import BASELINES
from lvqstudio.analysis.comparison.column_sets import added_columns
from lvqstudio.analysis.comparison.criteria import ACCURACY, AUC, BRIER, Criterion
from lvqstudio.analysis.comparison.earlier_runs import why_other_cases
from lvqstudio.analysis.comparison.pairwise_tests import REFERENCE, PairwiseTests, ranking_criterion
from lvqstudio.analysis.comparison.results import Comparison
from lvqstudio.analysis.comparison.scoreboard import DIFFERENCE, Scoreboard, interval_text, scoreboard
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.parallel.progress import no_progress
from lvqstudio.phrases import counted, joined, listed
from lvqstudio.plots.charts.comparison_plot import ComparisonPlot
from lvqstudio.report.document import Element, Figure, Heading, Listing, Paragraph, single_figure
from lvqstudio.report.literature import Citations
from lvqstudio.report.privacy import redact_cases
from lvqstudio.report.views import view_factory

_MOST_NAMED, _MOST_DRAWN = 20, 30
_INTERVALS = {
    AUC: "Differences in AUC have paired intervals by DeLong's method [delong].",
    BRIER: "Differences in Brier score [brier] have paired t intervals, from each case's squared errors.",
    ACCURACY: "Differences in accuracy have Tango's paired score intervals [tango].",
}
_INFLATION = {
    AUC: "1 + 2(1 − AUC), where AUC is the mean of the pair",
    BRIER: "1 + r², where r is the pair's mean Brier score over that of the class proportions",
    ACCURACY: "1 + r², where r is the pair's mean error rate over that of the majority class",
}


def comparison_section(comparison: Comparison | None, run: Run, cite: Citations) -> Iterator[Element]:
    if comparison is None or run.table is None:
        return
    contest = next((each for each in comparison.contests if not why_other_cases(run.table, each.table)), None)
    if contest is None:
        return
    tests = PairwiseTests(comparison.candidates, contest, no_progress, ranking_criterion(comparison))
    if len(tests.tested) < 2:
        return
    board = scoreboard(tests, comparison.reference)
    yield Heading("Comparison")
    yield Paragraph(" ".join([f"{board.headline}.", *board.sentences]))
    for text in redact_cases([*board.cautions, *board.problems], contest.table):
        yield Paragraph(text, "caution")
    yield Paragraph(" ".join(_methods(tests, comparison.seed, cite)))
    if sets := list(_sets(tests)):
        yield Paragraph(" ".join(sets))
    yield _listing(tests, board)
    title = wording.metric_name(tests)
    caption = "A bar is the 95 % CI of one model, and the dashed line marks a reference. Bars can overlap although "
    caption += "the paired difference is clear."
    if any(tests.candidates[at].settings is None for at in tests.tested):
        caption += " Hollow dots are methods without prototypes."
    view = view_factory(ComparisonPlot, ComparisonPlot.show_board, board, False)
    height = 40 + 20 * min(len(tests.tested), _MOST_DRAWN)
    yield single_figure(Figure(f"The {title} of each model", caption, view, height))


def _methods(tests: PairwiseTests, seed: int, cite: Citations) -> Iterator[str]:
    criterion, tried = tests.criterion, [tests.candidates[at] for at in tests.tested]
    method = next(iter(tests.tested.values())).method
    yield f"The {len(tried)} models were tested on the same cases with {method} (seed {seed})."
    if tests.is_cross_validated:
        yield "All had the same folds, and all that a model learned came from its training folds."
    names = {each.name for each in tried}
    if baselines := [each.title.lower() for name, each in BASELINES.items() if name in names and each.fit]:
        yield f"For {joined(baselines)}, scikit-learn got the encoded columns, with no tuning or recalibration."
    yield cite(_INTERVALS[criterion])
    if tests.is_cross_validated:
        between = "between two methods " if criterion is ACCURACY else ""
        yield (
            f"Since folds share training cases, the variance {between}was multiplied by {_INFLATION[criterion]}, and "
            "by at most 2. That rule is the program's own, and rests on simulations."
        )
    if any(difference.comparisons > 1 for difference in tests.differences.values()):
        yield "The intervals were widened for the number of pairs by Bonferroni's rule."
    yield "A difference is called clear if its interval excludes 0."
    yield from wording.remarks(tests)[1:]


def _sets(tests: PairwiseTests) -> Iterator[str]:
    sets = sorted(
        dict.fromkeys(each.columns for each in tests.candidates if each.columns), key=lambda each: len(each.columns)
    )
    for each in sets:
        added = added_columns(each.columns, sets[0].columns)
        if added:
            yield f"“{each.name}” adds {counted(len(added), 'columns')}: {listed(added, _MOST_NAMED)}."
        elif each is not sets[0] and set(each.columns) == set(sets[0].columns):
            yield f"“{each.name}” has the same columns as “{sets[0].name}”."
        else:
            yield f"“{each.name}” has {counted(len(each.columns), 'columns')}: {listed(each.columns, _MOST_NAMED)}."


def _listing(tests: PairwiseTests, board: Scoreboard) -> Listing:
    criterion, verdicts = tests.criterion, board.table.column("Verdict").values.tolist()
    others = [each for each in tests.possible_criteria if each is not criterion]
    rows = tuple(
        (
            tests.candidates[at].title,
            _estimate(tests, at),
            *(cell_text(board.table.column(name), at) for name in (DIFFERENCE, "Verdict")),
            *(_number(tests, at, each) for each in others),
        )
        for at in tests.ranked
    )
    header = "Model", f"{criterion.heading} with 95 % CI", DIFFERENCE, "Verdict", *(each.heading for each in others)
    caption = f"Each difference is the model's {wording.metric_name(tests)} less that of the reference"
    caption += " with the same method." if verdicts.count(REFERENCE) > 1 else "."
    if len(tests.tested[tests.ranked[0]].classes) > 2 and others:
        caption += " The AUC is the mean over the classes, and the Brier score the sum."
    if unfinished := sum(not each.finished for each in tests.contest.results):
        caption += f" The comparison was stopped, and {counted(unfinished, 'models')} had not finished."
    return Listing("Models compared on the same cases", header, rows, caption, (1, 2, *range(4, len(header))))


def _estimate(tests: PairwiseTests, at: int) -> str:
    value, interval = _number(tests, at, tests.criterion), interval_text(tests.criterion, *tests.values[1:, at])
    return f"{value} ({interval})" if interval else value


def _number(tests: PairwiseTests, at: int, criterion: Criterion) -> str:
    return format(criterion.scale * criterion.estimate(tests.tested[at])[0], criterion.layout)
