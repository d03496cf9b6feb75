"""The first page: the question, the result, the prototypes and the columns that matter."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import shorten

import numpy as np

from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.ranking import FOUND_NOTHING, has_ranking
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import part_noun
from lvqstudio.catalogue.kinds import CASE_KINDS
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.model.task import Task
from lvqstudio.phrases import amount, counted, listed, percent
from lvqstudio.report.assessments import assessments, leading_cautions
from lvqstudio.report.document import Element, Heading, Listing, Paragraph, single_figure
from lvqstudio.report.metric_tables import brief_results, miscalibrations
from lvqstudio.report.parts import Part
from lvqstudio.report.performance import performance_paragraphs
from lvqstudio.report.sections.flow import class_counts
from lvqstudio.report.sections.model import (
    LEADING_PARTS,
    busiest,
    importance_figure,
    leading_features,
    prototypes_picture,
)

_MOST_TESTS, _MOST_PROTOTYPES, _MOST_SENTENCES = 4, 5, 4
_LONGEST_SENTENCE = 260


def summary_section(run: Run, task: Task | None, summaries: PrototypeSummaries) -> Iterator[Element]:
    yield Paragraph(_question(run, task), label="Question")
    yield from _result(run)
    yield from _prototypes(run, summaries)
    if has_ranking(run.model):
        yield Heading(f"The {part_noun(run.model)}s that matter", 3)
        if run.model.found_nothing:
            yield Paragraph(FOUND_NOTHING)
        else:
            yield single_figure(importance_figure(run, LEADING_PARTS))


def _question(run: Run, task: Task | None) -> str:
    model, kind = run.model, run.model.encoding.kind
    kind = next(
        (replace(each, name=kind.name) for each in CASE_KINDS if each.summarised == kind), kind
    )  # as the file has them
    offered = task.features if task else model.offered
    inputs = f"the text in {listed((each.name for each in offered), 3)}"
    if not kind.is_text:
        inputs = counted(len(offered), f"{kind.part}s")
    if not model.has_classes:
        cases = f"the {kind.count(len(task.rows))}" if task else f"the {kind}"
        return f"Which of {cases} are alike, judged by {inputs}?"
    question = f"How well can “{model.class_name}” be predicted from {inputs}?"
    if task:
        counts = class_counts(task.classes, task.y[task.rows])
        question += f" The model was developed on {kind.count(len(task.rows))}: {counts}."
    if model.used_algorithm in VARIANTS:
        chosen = ", chosen automatically" if model.chosen else ""
        question += f" The method is {VARIANTS[model.used_algorithm].title}{chosen}."
    if len(model.encoding.inputs) < len(offered):
        question += f" It uses {len(model.encoding.inputs):,} of the {kind.part}s."
    return question


def _result(run: Run) -> Iterator[Element]:
    yield Heading(Part.RESULT, 3)
    tests = assessments(run)
    if not tests:
        yield Paragraph(run.headline, "headline")
        untested = "This model has no test results, so nothing is known here of how well it classifies new cases."
        is_untested = run.model.has_classes and not run.model.tests
        yield Paragraph(" ".join([run.context, *([untested] if is_untested else []), *run.rule_sentences]))
    else:
        yield Paragraph(tests[0].evaluation.headline, "headline")
        yield Paragraph(" ".join(filter(None, [tests[0].context, run.doubt, *run.rule_sentences])))
    if len(tests) > 1:
        yield brief_results(tests[:_MOST_TESTS], len(tests))
    if faults := list(miscalibrations(tests[:_MOST_TESTS])):
        yield Paragraph(" ".join(faults))
    yield from performance_paragraphs(run.model)
    yield from (Paragraph(text, "caution") for text in run.cautions[: run.model.stopped or run.stopped])
    leading = leading_cautions(tests)
    yield from (Paragraph(text, "caution", label=title if len(tests) > 1 else "") for title, text in leading)
    if more := sum(len(test.warnings) for test in tests) - len(leading):
        yield Paragraph(f"See “{Part.PERFORMANCE}” for {counted(more, 'further cautions')} on the tests.", "small")


def _prototypes(run: Run, summaries: PrototypeSummaries) -> Iterator[Element]:
    model, kind = run.model, run.model.encoding.kind
    yield Heading("The map" if model.kind.has_grid else "Prototypes", 3)
    if not model.kind.condenses:
        kept = kind.count(len(model.codebook))
        yield Paragraph(f"This method condenses nothing: it keeps its {kept}. They are real cases, so none is shown.")
        return
    if picture := prototypes_picture(run, summaries):
        yield single_figure(picture)
        return
    shown = busiest(summaries, _MOST_PROTOTYPES if kind.has_columns else _MOST_SENTENCES).tolist()
    caption = "A prototype is a typical case of its class; a new case is classified by those that it is most like."
    if summaries.known:
        caption += f" Purity is the share of its training {kind} that are of its class, so it is no test."
    if len(shown) < len(model.codebook):
        caption += f" These are {len(shown)} of the {len(model.codebook):,}."
    facts = {}
    if summaries.known:
        facts[f"Training {kind} that it wins"] = [amount(summaries.won[at]) for at in shown]
        facts["Purity"] = [percent(summaries.purity[at], 0) for at in shown]
    names = [model.names[at] for at in shown]
    if kind.has_columns:
        rows = (*_values(run, summaries, shown), *((label, *cells) for label, cells in facts.items()))
        yield Listing(
            "Values in the leading columns", ("Column", *names), rows, caption, tuple(range(1, len(names) + 1))
        )
    else:
        sentences = [_brief(summaries.sentence(at)) for at in shown]
        header, lines = ("Prototype", *facts, "What sets it apart"), zip(names, *facts.values(), sentences, strict=True)
        yield Listing("What each stands for", header, tuple(lines), caption, tuple(range(1, len(facts) + 1)))


def _brief(text: str) -> str:
    """The whole sentences that fit, or else the start of the first."""
    end = f"{text} ".rfind(". ", 0, _LONGEST_SENTENCE)
    return text[: end + 1] if end > 0 else shorten(text, _LONGEST_SENTENCE, placeholder=" …")


def _values(run: Run, summaries: PrototypeSummaries, prototypes: list[int]) -> Iterator[tuple[str, ...]]:
    """As the cards give them, but categories as the share of the one in which the prototypes differ most."""
    positions = {feature.name: at for at, feature in enumerate(run.model.encoding.features)}
    order = np.array([positions[feature.name] for feature in leading_features(run)])
    cards = [CardLines(summaries, prototype, order) for prototype in prototypes]
    for line in range(min(LEADING_PARTS, len(order))):
        cells = [card[line] for card in cards]
        shares = [cell.own for cell in cells if cell.levels and cell.own is not None]
        is_graded = len(cells[0].feature.codes) > 2 and len({cell.text for cell in cells}) > 1
        if len(shares) < len(cells) or is_graded:
            yield cells[0].feature.bare_name, *(cell.text for cell in cells)
        else:
            level = 1 if len(cells[0].levels) == 2 else int(np.ptp(shares, axis=0).argmax())
            yield (
                f"{cells[0].feature.bare_name} = {cells[0].levels[level]}",
                *(percent(own[level], 0) for own in shares),
            )
