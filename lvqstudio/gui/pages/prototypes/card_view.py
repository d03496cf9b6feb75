"""One prototype's card, on which it can be renamed and changed."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QMenu

from lvqstudio.analysis.explanation.pictures import prototype_pictures
from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.images import Pictures
from lvqstudio.analysis.prototypes.summaries import PrototypeCard, PrototypeSummaries
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.columns import cell_text
from lvqstudio.gui.pages.prototypes.model_editor import ModelEditor
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner, add_entries
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, card, column, label, literal, row, split, tip
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.gui.widgets.value_editor import ValueEditor, typed_column
from lvqstudio.model import editing
from lvqstudio.model.encoding.columns import value_columns
from lvqstudio.model.encoding.features import numbers
from lvqstudio.model.model import Model
from lvqstudio.plots.charts.bars_plot import BarsPlot
from lvqstudio.plots.charts.chart_plot import ChartPlot
from lvqstudio.plots.prototypes.channel_plot import ChannelPlot
from lvqstudio.plots.prototypes.feature_plot import FeaturePlot
from lvqstudio.plots.prototypes.grid_plots import Gallery
from lvqstudio.plots.prototypes.passage_view import PassageView

_FEATURES_HELP = (
    "Its own rows are those of its class for which it stands. Each bar covers the middle half of the rows, and its "
    "thin line nine rows in ten. Categories and codes are shown as shares. Click a line to change its value."
)
_CURVES_HELP = "Each panel is one channel, in its own units."
_PICTURES_HELP = "The prototype, its main rival, and the real cases that are nearest to it."
_WORDS_HELP = "How much more each word counts for this prototype than for its rivals, against its strongest word."


class CardView(PrototypesView):
    help_topic = "prototypes.md#card"

    def __init__(self, services: Services, editor: ModelEditor) -> None:
        super().__init__(services)
        self._editor = editor
        self.card: PrototypeCard | None = None
        self._card_model: Model | None = None
        self.name = QLineEdit(maxLength=80)
        self.name.setObjectName("title")
        self.name.setFont(label(scale=1.35, bold=True).font())
        self.name.setAccessibleName("The prototype's name")
        self.name.setToolTip(tip("Click to give this prototype a name of your own."))
        self.name.editingFinished.connect(self._rename)
        self.class_button = button("", help="Give this prototype another class.", style="menu")
        self.class_button.setMenu(QMenu(self.class_button))
        self.class_button.menu().aboutToShow.connect(self._offer_classes)
        self.pin_button = button("Pin", self._pin, "A pinned prototype stays where it is when you retrain.")
        self.pin_button.setCheckable(True)
        self.delete_button = button("Delete", lambda: self._edit(editing.without))
        self.sentence, self.facts = label(wrap=True, scale=1.1), label(muted=True, wrap=True)
        self.flag, self.image = Banner(), Gallery()
        heading = row(self.name, self.class_button, self.pin_button, self.delete_button, spacing=4)
        words = column(heading, self.sentence, self.facts, self.flag, STRETCH, spacing=4)
        self.features, self.value, self._value_name = FeaturePlot(), ValueEditor(), ElidedLabel(muted=True)
        self.value.setFixedWidth(130)
        self.features.feature_chosen.connect(self._offer_value)
        self.value.entered.connect(self._change_value)
        self._figure = PlotCard(services, self.features, "Its values", _FEATURES_HELP, self._value_name, self.value)
        self.words, self.passages, self.curves = BarsPlot(), PassageView(), ChannelPlot()
        self._words = PlotCard(services, self.words, "Its telling words", _WORDS_HELP)
        self._passages = card(ElidedLabel("Its most typical documents", bold=True), self.passages)
        self._curves = PlotCard(services, self.curves, "Time course", _CURVES_HELP)
        self.passages.setAccessibleName("Its most typical documents")
        self.spectra, self.close_up = ChartPlot(), ChartPlot()
        self._whole = PlotCard(services, self.spectra, "Its curve", "")
        self._close_up = PlotCard(services, self.close_up, "Close-up", "The region that is selected below.")
        self._spectra = split(Qt.Orientation.Horizontal, (self._whole, 5), (self._close_up, 3))
        self._values = split(Qt.Orientation.Vertical, (self._spectra, 4), (self._figure, 3), (self._curves, 2))
        self._image = PlotCard(services, self.image, "As pictures", _PICTURES_HELP)
        parts = (self._image, 3), (self._values, 4), (self._words, 2), (self._passages, 3)
        body = split(Qt.Orientation.Horizontal, *parts)
        for view in (self._image, self._spectra, self._words, self._passages):
            view.hide()
        box = column(card(words), body)
        box.setStretch(1, 1)
        self.setLayout(box)

    def show_prototype(self, summaries: PrototypeSummaries) -> None:
        prototype = self.prototype
        self._services.jobs.start(
            "card", lambda _: (summaries.card(prototype), prototype_pictures(summaries, prototype)), self._show_card
        )

    def _show_card(self, result: tuple[PrototypeCard, Pictures | None]) -> None:
        assert self.summaries
        new, images = result
        old = self.card  # the same feature stays selected while the card is of the same prototype
        position = (
            old.features[self.features.current].position if old and old.features and old.name == new.name else None
        )
        self.card, self._card_model = new, self.summaries.model
        self.name.setText(new.name)
        self.name.setCursorPosition(0)
        label = self.fontMetrics().elidedText(new.classes[new.label], Qt.TextElideMode.ElideMiddle, 150)
        self.class_button.setText(literal(f"Class: {label}"))
        self.class_button.setVisible(len(new.classes) > 1)
        for each in (self.pin_button, self.delete_button):
            each.setVisible(self.summaries.model.kind.is_flat)
        self.pin_button.setChecked(new.prototype in self.summaries.model.codebook.pinned)
        self.sentence.setText(new.sentence)
        self.facts.setText(" ".join(new.facts))
        self.flag.say(new.flag, "warning")
        self._image.setVisible(images is not None)
        if images:
            self.image.show_images(images.images, images.names)
            self._image.set_caption(images.caption)
        curves = new.cases or new.curves
        self._values.setVisible(bool(curves or new.features))
        self._curves.setVisible(curves is not None)
        self._figure.setVisible(bool(new.features))
        if curves:
            self.curves.show_curves(curves)
            self._curves.retitle("A real sequence like it" if new.features else "Time course", _CURVES_HELP)
            self._curves.set_caption(curves.caption)
        self._spectra.setVisible(new.spectra is not None)
        if new.spectra:
            self.spectra.show_chart(new.spectra)
            self._whole.retitle(new.spectra.title, new.spectra.help)
            self._whole.set_caption(new.spectra.caption)
        if new.features:
            self._show_traits(new, position)
        self._show_words(new)

    def _show_words(self, new: PrototypeCard) -> None:
        self._words.setVisible(bool(new.words) or self._values.isHidden())
        self._words.show_instead("" if new.words else " ")
        if new.words:
            self.words.show_bars(new.words)
        self._passages.setVisible(bool(new.passages))
        self.passages.show_passages(new.passages)

    def _show_traits(self, new: PrototypeCard, position: int | None) -> None:
        assert self.summaries
        known, order = self.summaries.known, "" if self.summaries.model.found_nothing else ", the most telling first"
        self._figure.retitle(f"Its values{order}", _FEATURES_HELP, on_paper=f"Prototype {new.name}")
        spreads = f" Coloured: its own rows. Grey: {new.others}." if known else ""
        self._figure.set_caption(
            " ".join([f"The upright line is the prototype.{spreads}", *self.summaries.model.encoding.notes])
        )
        self.features.show_card(new, new.features.line_of(position) if isinstance(new.features, CardLines) else 0)

    def _offer_value(self, line: int) -> None:
        assert self.card
        summary = self.card.features[line]
        is_used = summary.position is not None
        if close_ups := self.card.close_ups:
            first = next(iter(close_ups.values()))
            self.close_up.show_chart(first if summary.position is None else close_ups.get(summary.position, first))
        self.value.setVisible(is_used)
        assert self._card_model
        features = self._card_model.encoding.features  # the line of a region holds one of its bands
        title = "" if summary.position is None else features[summary.position].title
        name = self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 200)
        self._value_name.setText(f"Change {name} to" if is_used else editing.NOT_EDITABLE)
        [columns] = value_columns([summary.feature], summary.values[None])
        self.value.show_value(summary.feature, cell_text(columns[0], 0), "", may_be_unknown=False)

    def _change_value(self) -> None:
        if not self.card:
            return
        summary, text = self.card.features[self.features.current], self.value.text()

        def change(model: Model, prototype: int) -> Model:
            feature = summary.feature
            nominal = feature.kind is Kind.NOMINAL
            value = feature.categories.index(text) if nominal else numbers(typed_column(feature, text), np.arange(1))[0]
            return editing.with_value(model, prototype, summary.position, value)

        self._edit(change)

    def _edit(self, change: Callable[[Model, int], Model]) -> None:
        """Only the prototype that is on the card is changed, and not while the card lags behind the run."""
        if (card := self.card) and self._card_model is self._editor.model:
            self._editor.edit(lambda model: change(model, card.prototype))

    def _offer_classes(self) -> None:
        if card := self.card:
            self.class_button.menu().clear()
            others = [
                (name, partial(self._edit, partial(editing.relabelled, label=at)))
                for at, name in enumerate(card.classes)
                if at != card.label
            ]
            add_entries(self.class_button.menu(), others)

    def _pin(self) -> None:
        pin = self.pin_button.isChecked()
        self.pin_button.setChecked(not pin)  # until the edit has been made
        self._edit(partial(editing.pinned, pin=pin))

    def _rename(self) -> None:
        if self.card and self.name.isModified() and self._card_model is self.run.model:
            self.name.setModified(False)
            self._editor.rename(self.run, self.card.prototype, self.name.text())
