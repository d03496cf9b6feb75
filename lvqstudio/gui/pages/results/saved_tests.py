"""The summary of its tests that a model's file holds."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, card, column, empty, holder, label, row, scrolling
from lvqstudio.model.history import Performance


class SavedTests(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._cards = column()
        self.setLayout(column(scrolling(holder(column(self._cards, STRETCH)))))

    def show_tests(self, tests: Sequence[Performance]) -> None:
        empty(self._cards)
        for test in tests:
            metrics = (
                column(label(name, muted=True, wrap=True), label(text, bold=True, wrap=True), spacing=0)
                for name, text in test.metrics
            )
            cautions = Banner()
            heading = label(f"{test.title}, as saved with the model", bold=True, wrap=True, scale=1.1)
            words = label(f"{test.cases} {test.context} Brackets hold 95\N{NO-BREAK SPACE}% CIs.", wrap=True)
            self._cards.addWidget(card(heading, row(*metrics), words, cautions))
            cautions.say(" ".join(test.cautions), "warning")
        self.setVisible(bool(tests))
