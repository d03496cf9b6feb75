"""A slider that goes through some epochs, and a button that plays them."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider, QWidget

from lvqstudio.gui.widgets.basics import button, label, row, tip
from lvqstudio.gui.widgets.icons import icon

_MILLISECONDS, _SHORTEST_FRAME, _LONGEST_FRAME = 5000, 40, 400


class PlayBar(QWidget):
    def __init__(self, help: str, *controls: QWidget) -> None:
        super().__init__()
        self._timer = QTimer(self)
        self.epochs: Sequence[float] = ()
        self.play_button = button("Replay", self.toggle, "Play the finished training from its start, or pause it.")
        self.play_button.setMinimumWidth(self.fontMetrics().horizontalAdvance("Replay") + 50)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Epoch in view")
        self.slider.setToolTip(tip(help))
        self.position = label(muted=True)
        self.position.setMinimumWidth(self.fontMetrics().horizontalAdvance("Epoch 0,000 of 0,000"))
        self.setLayout(row(self.play_button, self.slider, self.position, *controls))
        self.slider.valueChanged.connect(self._say_position)
        self.slider.actionTriggered.connect(lambda: self._play(False))
        self._timer.timeout.connect(self._advance)

    def set_epochs(self, epochs: Sequence[float]) -> None:
        """The slider goes to their end."""
        self.epochs = epochs
        self._timer.setInterval(min(max(_MILLISECONDS // (len(epochs) or 1), _SHORTEST_FRAME), _LONGEST_FRAME))
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(len(epochs) - 1, 0))
            self.slider.setValue(self.slider.maximum())
        self._play(False)
        self._say_position()

    def toggle(self) -> None:
        self._play(not self._timer.isActive())
        if self._timer.isActive() and self.at_end:
            self.slider.setValue(0)

    def hideEvent(self, _event: object) -> None:
        self._play(False)

    @property
    def at_end(self) -> bool:
        return self.slider.value() == self.slider.maximum()

    @property
    def is_ready(self) -> bool:
        """Whether there are pictures to go through."""
        return True

    def _play(self, playing: bool) -> None:
        if playing:
            self._timer.start()
        else:
            self._timer.stop()
        self.play_button.setText("Hold" if playing else "Replay")
        self.play_button.setIcon(icon("pause" if playing else "replay"))

    def _advance(self) -> None:
        if self.is_ready:
            self.slider.setValue(self.slider.value() + 1)
            self._play(not self.at_end)

    def _say_position(self) -> None:
        text = ""
        if self.epochs:
            now, last = round(self.epochs[self.slider.value()], 2), round(self.epochs[-1], 2)
            text = f"Epoch {now:,g} of {last:,g}" if self.is_ready or self.at_end else "Preparing…"
        self.position.setText(text)
