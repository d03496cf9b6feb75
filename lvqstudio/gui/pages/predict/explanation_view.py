"""Why this class?"""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from lvqstudio.analysis.explanation.explanation import Explanation
from lvqstudio.analysis.explanation.passages import Passage
from lvqstudio.gui.pages.predict.reasons_card import ReasonsCard
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import ElidedLabel, card, column, label, tip
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.prototypes.channel_plot import ChannelPlot
from lvqstudio.plots.prototypes.grid_plots import Gallery
from lvqstudio.plots.prototypes.passage_view import PassageView

_ALIGNMENT_HELP = "Time is stretched and squeezed until the two fit best (dynamic time warping)."
_COURSE_HELP = "The channels whose summary features counted most. The model does not compare the curves themselves."
_PICTURES_HELP = (
    "The pushes are those of Step by step, each at its pixel. A pixel that the model does not use has none."
)
_TEXTS_KEY = "Marked words speak for the answer, and underlined ones for its rival."
_MOST_TEXT_LINES, _MEASURED = 6, 1000
_PASSAGE_KEY = "Marked words speak for the answer, and underlined ones against it."


class ExplanationView(QWidget):
    def __init__(self, services: Services) -> None:
        super().__init__()
        self.explanation: Explanation | None = None
        self._parts_first = False
        self.headline, self.reason = label(scale=1.4, bold=True, wrap=True), label(wrap=True)
        self.advice, self.context = label(wrap=True), label(muted=True, wrap=True)
        self.cautions, self.reasons = Banner(), ReasonsCard(services)
        self._words = card(self.headline, self.cautions, self.reason, self.advice, self.context)
        self.passage, self.alignment = PassageView(), ChannelPlot()
        self.passage.setAccessibleName("The document")
        self._passage = card(self.passage, label(_PASSAGE_KEY, muted=True, wrap=True, scale=0.9))
        self._alignment = PlotCard(services, self.alignment, "Alignment by time warping", _ALIGNMENT_HELP)
        self.texts, self.pictures = PassageView(), Gallery()
        self.texts.setAccessibleName("The case's text")
        self.texts.setToolTip(tip(_TEXTS_KEY))
        self._texts = card(self.texts, ElidedLabel(_TEXTS_KEY, muted=True, scale=0.9))
        self._pictures = PlotCard(services, self.pictures, "As pictures", _PICTURES_HELP)
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.setFocusProxy(None)  # type: ignore[arg-type]  # or the Tab key would stick at a hidden bar
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(self.reasons, "Step by step")
        for view in (self._passage, self._alignment, self._pictures):
            view.setParent(self)
            view.hide()
        box = column(self._words, self._texts, self.tabs)
        box.setStretch(2, 1)
        self.setLayout(box)
        self.show_instead(" ")

    def show_instead(self, text: str) -> None:
        self.explanation = None
        self._words.hide()
        self._texts.hide()
        self._lead_with(None, "")
        self.reasons.show_instead(text)

    def _lead_with(self, view: QWidget | None, name: str) -> None:
        """A document, a sequence or an image has a tab of its own before the steps."""
        if self.tabs.widget(0) is (view or self.reasons):
            return
        if self.tabs.count() > 1:
            self._parts_first = self.tabs.currentWidget() is self.reasons
            self.tabs.removeTab(0)
        if view:
            self.tabs.insertTab(0, view, name)
            self.tabs.setCurrentWidget(self.reasons if self._parts_first else view)

    def _show_texts(self, texts: Sequence[Passage], is_titled: bool) -> None:
        """Above the steps, in which each text is one push."""
        self._texts.setVisible(bool(texts))
        self.texts.show_passages(texts if is_titled else [replace(each, title="") for each in texts])
        font = self.texts.fontMetrics()
        lines = sum(1 + font.horizontalAdvance(each.text[:_MEASURED]) // max(0.8 * self.width(), 1) for each in texts)
        lines += 2 * len(texts) - 1 if is_titled else 0
        self.texts.setFixedHeight(int(min(lines, _MOST_TEXT_LINES)) * font.lineSpacing() + 12)

    def show_explanation(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self.headline.setText(explanation.headline)
        self.cautions.say(" ".join(explanation.cautions), "warning")
        self.reason.setText(explanation.reason)
        self.advice.setText(explanation.advice)
        self.context.setText(explanation.context)
        self.context.setVisible(bool(explanation.context))
        self.advice.setVisible(bool(explanation.advice))
        self._words.show()
        self._show_texts(
            explanation.texts, bool(explanation.case and len(explanation.case.model.encoding.readings) > 1)
        )
        if pictures := explanation.pictures:
            self.pictures.show_images(pictures.images, pictures.names, signed=pictures.signed)
            self._pictures.set_caption(pictures.caption)
            self._lead_with(self._pictures, "Pictures")
        elif explanation.passage:
            self.passage.show_passages([explanation.passage])
            self._lead_with(self._passage, "The words that decided")
        elif explanation.alignment:
            self.alignment.show_curves(explanation.alignment)
            self._alignment.set_caption(explanation.alignment.caption)
            is_warped = explanation.alignment.pairs is not None
            self._alignment.retitle(
                *(("Alignment by time warping", _ALIGNMENT_HELP) if is_warped else ("Time course", _COURSE_HELP))
            )
            self._lead_with(self._alignment, "")
            self.tabs.setTabText(0, "Alignment" if is_warped else "Curves")
        else:
            self._lead_with(None, "")
        self.reasons.show_explanation(explanation)
