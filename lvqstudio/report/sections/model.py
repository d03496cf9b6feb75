"""What the model learned: the map, the prototypes and the importance of the columns."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil

import numpy as np

from lvqstudio.analysis.projection.embedding import Projection, embedding
from lvqstudio.analysis.prototypes import relevances
from lvqstudio.analysis.prototypes.bars import Bars
from lvqstudio.analysis.prototypes.channels import ChannelCurves
from lvqstudio.analysis.prototypes.profiles import Shape, natural_shape, profiles
from lvqstudio.analysis.prototypes.ranking import has_ranking, importance_help
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.prototypes.summarised import SummaryFeatureSummaries
from lvqstudio.analysis.prototypes.text_columns import WORDS_HELP, ranked_words
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.spectra.regions import part_noun, regions_of
from lvqstudio.engine.arrays import Indices
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.model import Model
from lvqstudio.parallel.progress import Progress
from lvqstudio.phrases import amount, listed, percent
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.plots.maps.projection_plot import ProjectionPlot
from lvqstudio.plots.prototypes.channel_plot import ChannelPlot
from lvqstudio.plots.prototypes.feature_plot import FeaturePlot
from lvqstudio.plots.prototypes.grid_plots import Gallery, HeatMap
from lvqstudio.plots.prototypes.profile_plot import ProfilePlot
from lvqstudio.report.document import Card, Element, Figure, Heading, Listing, Paragraph, single_figure
from lvqstudio.report.parts import Part
from lvqstudio.report.sections.grid import distances_figure, grid_section
from lvqstudio.report.views import show_features, view_factory, with_close_up, with_legend

MOST_CARDS = 30
LEADING_PARTS = 8  # on the first page
_FEW_CARDS, _FEATURES_OF_FEW, _FEATURES_OF_MANY = 6, 10, 5
_MOST_BARS, _MOST_UNITS, _MOST_PROFILES = 20, 15, 60


def model_section(run: Run, summaries: PrototypeSummaries, progress: Progress) -> Iterator[Element]:
    model = run.model
    yield Heading("The model in detail")
    yield Paragraph(_how_to_get(model), label=Part.FULL_MODEL)
    if model.kind.has_grid:
        yield from grid_section(run, summaries)
        yield from _units(summaries)
    elif model.kind.condenses:
        yield from _prototypes(run, summaries, progress)
    if summaries.known and model.kind.condenses and model.has_classes:
        yield from _map(summaries.known)
    yield from _importance(run)


def _how_to_get(model: Model) -> str:
    held = "the prototypes, the distance" if model.kind.condenses else "the training cases themselves"
    return (
        f"Predictions need the model file, which “Save model” in LVQ Studio writes. It is plain JSON, and holds "
        f"{held}, the preparation and encoding of the inputs, and the rule for probabilities and classes. "
        "With it, others can validate the model on their own data."
    )


def _map(known: TrainingRows) -> Iterator[Element]:
    yield Heading("Map", 3)
    drawn = embedding(known, Projection.DISCRIMINANT)
    caption = "Small markers are training rows and large ones prototypes, on the plane where the classes lie farthest "
    caption += f"apart. The plane was fitted to these rows, so it is no test. {drawn.caption}"
    yield single_figure(
        Figure(
            "Cases and prototypes",
            caption,
            view_factory(ProjectionPlot, ProjectionPlot.show_projection, drawn.map, known.model.classes),
            420,
        )
    )


def _units(summaries: PrototypeSummaries) -> Iterator[Element]:
    model, won = summaries.model, summaries.won
    yield Heading("Units", 3)
    if not summaries.known:
        yield Paragraph(f"The map has {len(won):,} units. Export the codebook for their values.")
        return
    idle = np.count_nonzero(won == 0)
    yield Paragraph(f"The map has {len(won):,} units; {idle:,} of them won no training row.", leads=True)
    header, caption = ["Unit (column, row)", "Rows"], "Export the codebook for all units."
    if model.has_classes:
        header.append("Purity")
        caption = f"Taken from each class in turn. {caption}"
    rows = []
    for at in busiest(summaries, _MOST_UNITS).tolist():
        if won[at]:
            purity = [percent(summaries.purity[at], 0)] if model.has_classes else []
            rows.append((model.names[at], amount(won[at]), *purity, summaries.sentence(at)))
    numeric = tuple(range(1, len(header)))
    yield Listing("The busiest units", (*header, "What sets it apart"), tuple(rows), caption, numeric)


def _prototypes(run: Run, summaries: PrototypeSummaries, progress: Progress) -> Iterator[Element]:
    model, shown, shape = summaries.model, busiest(summaries, MOST_CARDS), natural_shape(summaries)
    yield Heading("Prototypes", 3)
    said = [f"The model has {len(model.codebook):,} prototypes, each a typical case of one class."]
    if len(shown) < len(model.codebook):
        order = "those that win the most rows" if summaries.known else "the first"
        said.append(
            f"Only {len(shown)} have a card here: {order}, from each class in turn. Export the codebook for all."
        )
    said += model.encoding.notes
    if model.encoding.kind.is_text:
        said.append("Bars show how much more a term weighs in a prototype than in its rivals.")
    yield Paragraph(" ".join(said), leads=True)
    if isinstance(summaries, SummaryFeatureSummaries) and (curves := summaries.class_curves()):
        yield single_figure(_curves("The classes as curves", curves))
    if model.encoding.kind.has_features and shape is not Shape.IMAGES and not regions_of(model):
        if shape is not Shape.CURVES and len(model.codebook) <= _MOST_PROFILES:
            yield single_figure(_profiles(run, summaries, shape))
        key = f"Each card shows the most telling {part_noun(model)}s. The upright line is the prototype, and the "
        key += "small numbers are the ends of the axis."
        if summaries.known:
            key += " Coloured bars are the rows for which it stands, and grey bars those of its rivals:"
            key += " the middle half, and nine in ten. Categories and codes are shown as shares."
        yield Paragraph(key, "small", leads=True)
    features = _FEATURES_OF_FEW if len(shown) <= _FEW_CARDS else _FEATURES_OF_MANY
    for done, prototype in enumerate(shown.tolist()):
        progress(done / len(shown))
        yield _card(summaries, prototype, 0 if shape is Shape.IMAGES else features)


def _curves(title: str, curves: ChannelCurves) -> Figure:
    height = 20 + 76 * ceil(len(curves.names) / 4) + (60 if len(curves.names) < 4 else 0)
    return Figure(title, curves.caption, view_factory(ChannelPlot, ChannelPlot.show_curves, curves), height)


def prototypes_picture(run: Run, summaries: PrototypeSummaries) -> Figure | None:
    """For the first page, if the prototypes are better seen whole than as numbers."""
    model = summaries.model
    if model.kind.has_grid:
        return distances_figure(run, summaries)
    if curves := summaries.overview(None):
        figure = _curves("The prototypes as curves", curves)
        return replace(figure, view=with_legend(figure.view, model.classes), height=figure.height + 25)
    if not model.encoding.kind.has_columns or (shape := natural_shape(summaries)) not in (Shape.CURVES, Shape.IMAGES):
        return None
    if shape is Shape.CURVES:
        return _profiles(run, summaries, shape)
    drawn, shown = profiles(summaries, shape, run), busiest(summaries, MOST_CARDS)
    view = view_factory(Gallery, Gallery.show_images, drawn.values[shown], [model.names[at] for at in shown])
    which = f" These are {len(shown)} of the {len(model.codebook):,}." if len(shown) < len(model.codebook) else ""
    return Figure("The prototypes as images", drawn.caption + which, view, 84 * ceil(len(shown) / 10))


def _profiles(run: Run, summaries: PrototypeSummaries, shape: Shape) -> Figure:
    model, drawn = summaries.model, profiles(summaries, shape, run)
    lines = view_factory(ProfilePlot, ProfilePlot.show_profiles, drawn, model.codebook.labels, model.classes, None)
    height = 345 if shape is Shape.CURVES else 110 + 20 * len(drawn.places)
    return Figure("Profiles", f"One line for each prototype. {drawn.caption}", lines, height)


def busiest(summaries: PrototypeSummaries, most: int) -> Indices:
    """Each class's busiest prototype, then each one's second, and so on."""
    labels = summaries.model.codebook.labels
    order = np.lexsort((-np.nan_to_num(summaries.won), labels))
    places = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    shown = order[np.lexsort((-np.nan_to_num(summaries.won[order]), places))[:most]]
    return shown[np.lexsort((shown, labels[shown]))]


def _card(summaries: PrototypeSummaries, prototype: int, features: int) -> Card:
    """The window's own facts and passages are not used, since they show real cases."""
    card = summaries.card(prototype)
    own_class = card.classes[card.label]
    facts = [] if card.name == own_class else [f"A prototype of “{own_class}”."]
    if (won := summaries.won[prototype]) > 0:
        own = percent(summaries.purity[prototype], 0)
        facts.append(f"Training rows that it wins: {amount(won)} (purity {own}).")
    if len(summaries.model.codebook) > 2 and (rival := summaries.rival(prototype)) is not None:
        facts.append(f"Main rival: “{summaries.model.names[rival]}”.")
    if summaries.known and len(card.rivals) > 1 and card.features and features and not card.spectra:
        facts.append(f"Grey: {card.others}.")
    figure = None
    if card.words and card.features:
        facts.append(f"Its telling words: {listed(card.words.names[:_FEATURES_OF_FEW], _FEATURES_OF_FEW)}.")
    if (words := card.words) and not card.features:
        words = replace(words, names=words.names[:features], values=words.values[:features])
        figure = _bars(card.name, ", ".join(words.names), words)
    elif chart := card.spectra:
        used = [each for each in card.features[:features] if each.position is not None]
        lines = (f"{each.feature.bare_name}: {each.text}" for each in used)
        facts.append(f"{chart.caption} {'; '.join(lines)}.")
        views = [view_factory(ChartPlot, ChartPlot.show_chart, each) for each in (chart, *card.close_ups.values())]
        figure = Figure(card.name, chart.caption, with_close_up(views[0], views[1]), 190)
    elif card.curves:
        figure = _curves(card.name, card.curves)
    elif card.features and features:
        used = [summary for summary in card.features[:features] if summary.position is not None]
        card = replace(card, features=used)
        values = "; ".join(f"{summary.feature.bare_name}: {summary.text}" for summary in card.features)
        figure = Figure(card.name, values, view_factory(FeaturePlot, show_features, card), 28.5 * len(card.features))
    paragraphs = Paragraph(card.sentence), Paragraph(" ".join([*facts, card.flag]), "small")
    return Card(Heading(card.name, 4), paragraphs, figure)


def leading_features(run: Run) -> tuple[Feature, ...]:
    """The columns that the model uses, the most important first. Of a region, only its most important band."""
    features = run.model.encoding.features
    if not run.ranking:
        return features
    shares, places = run.ranking.shares[: len(features)], np.arange(len(features))
    if regions := regions_of(run.model):
        peaks = regions.peaks(np.repeat(shares, np.diff(run.model.encoding.starts)))
        shares, places = regions.sums(shares), np.append(peaks, regions.others)
    return tuple(features[at] for at in places[np.argsort(-shares, kind="stable")])


def importance_figure(run: Run, most: int) -> Figure:
    noun, ranking = part_noun(run.model), run.ranked()
    bars, key = ranking.bars(run.model), ranking.key(run.model, run.table is not None)
    if most > LEADING_PARTS:
        return _bars(f"Importance of the leading {noun}s", key, bars)
    shown = min(len(bars.values) - bars.unused, most) + 1  # the last line stands for all the others
    return _bars(f"Importance of each {noun}", f"{importance_help(noun)} {key}", bars, shown)


def _importance(run: Run) -> Iterator[Element]:
    model, noun = run.model, part_noun(run.model)
    if not has_ranking(model) or model.found_nothing:
        return
    if len(run.ranked().shares) > LEADING_PARTS + 1:  # or else the first page shows them all
        yield Heading(f"Importance of the {noun}s", 3)
        yield single_figure(importance_figure(run, _MOST_BARS))
    if words := ranked_words(model, run.ranked().shares):
        yield Heading("Importance of the words", 3)
        yield single_figure(_bars("Importance of each word", WORDS_HELP, words))
    if weights := relevances.weights(model):
        yield Heading("The learned distance", 3)
        yield single_figure(_bars(f"Relevance of each {noun}", relevances.relevance_help(noun), weights))
    for title, grid in (
        ("Relevances of each class (%)", relevances.by_class(run.model)),
        ("The relevance matrix (%)", relevances.matrix(run.model)),
    ):
        if grid:
            height, strongest = max(110 + 20 * len(grid.row_names), 320), percent(np.abs(grid.values).max())
            caption = f"{grid.caption} The strongest colour stands for {strongest}."
            yield single_figure(Figure(title, caption, view_factory(HeatMap, HeatMap.show_grid, grid), height))


def _bars(title: str, caption: str, bars: Bars, most: int = _MOST_BARS) -> Figure:
    count = min(len(bars.values), most)
    return Figure(
        title,
        caption,
        view_factory(BarsPlot, BarsPlot.show_bars, bars),
        max((14.6 if count < len(bars.values) else 19) * count, 60),
    )
