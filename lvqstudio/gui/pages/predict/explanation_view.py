"""Why this class?"""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from lvqstudio.analysis.explanation.explanation import Explanation
from lvqstudio.gui.pages.predict.reasons_card import ReasonsCard
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import card, column, label
from lvqstudio.gui.widgets.plot_card import PlotCard
from lvqstudio.plots.prototypes.channel_plot import ChannelPlot
from lvqstudio.plots.prototypes.passage_view import PassageView

_ALIGNMENT_HELP = "Time is stretched and squeezed until the two fit best (dynamic time warping)."
_COURSE_HELP = "The channels whose summary features counted most. The model does not compare the curves themselves."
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
        self._alignment = PlotCard(services, self.alignment, "How it was matched", _ALIGNMENT_HELP)
        self.tabs = QTabWidget(tabBarAutoHide=True)
        self.tabs.setFocusProxy(None)  # type: ignore[arg-type]  # or the Tab key would stick at a hidden bar
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.addTab(self.reasons, "Step by step")
        for view in (self._passage, self._alignment):
            view.setParent(self)
            view.hide()
        box = column(self._words, self.tabs)
        box.setStretch(1, 1)
        self.setLayout(box)
        self.show_instead(" ")

    def show_instead(self, text: str) -> None:
        self.explanation = None
        self._words.hide()
        self._lead_with(None, "")
        self.reasons.show_instead(text)

    def _lead_with(self, view: QWidget | None, name: str) -> None:
        """A document or a sequence has a tab of its own before the steps."""
        if self.tabs.widget(0) is (view or self.reasons):
            return
        if self.tabs.count() > 1:
            self._parts_first = self.tabs.currentWidget() is self.reasons
            self.tabs.removeTab(0)
        if view:
            self.tabs.insertTab(0, view, name)
            self.tabs.setCurrentWidget(self.reasons if self._parts_first else view)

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
        if explanation.passage:
            self.passage.show_passages([explanation.passage])
            self._lead_with(self._passage, "The words that decided")
        elif explanation.alignment:
            self.alignment.show_curves(explanation.alignment)
            self._alignment.set_caption(explanation.alignment.caption)
            is_warped = explanation.alignment.pairs is not None
            self._alignment.retitle(
                *(("How it was matched", _ALIGNMENT_HELP) if is_warped else ("Its course", _COURSE_HELP))
            )
            self._lead_with(self._alignment, "")
            self.tabs.setTabText(0, "Alignment" if is_warped else "Curves")
        else:
            self._lead_with(None, "")
        self.reasons.show_explanation(explanation)
