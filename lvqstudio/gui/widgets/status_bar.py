"""The line at the foot of the window: what is open, and what is being done."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from lvqstudio.gui.background.jobs import Jobs
from lvqstudio.gui.widgets.basics import ElidedLabel, button, label

_STEPS = 1000
_REFRESH_MILLISECONDS = 100


class StatusBar(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self._training: tuple[str, float, Callable[[], str]] | None = None
        self.summary, self.activity, self.time = ElidedLabel(muted=True), label(muted=True), label(muted=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(160)
        self.cancel = button("Cancel", self._cancel, style="link")
        self.setContentsMargins(8, 0, 8, 0)
        self.setMinimumHeight(self.cancel.sizeHint().height() + 6)
        self.addWidget(self.summary, 1)
        for widget in (self.activity, self.time, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        # Jobs show only from the timer's first tick, so that quick ones do not flicker.
        self._timer = QTimer(self, interval=_REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._timer.start)
        self._refresh()

    def show_training(self, activity: str, share: float, time_words: Callable[[], str] = str) -> None:
        """Without an activity, training is over."""
        self._training = (activity, share, time_words) if activity else None
        if activity and not self._timer.isActive():
            self._timer.start()
        self._refresh()

    def _refresh(self) -> None:
        job = next(iter(self._jobs.titled.values()), None)
        activity, share, time_words = (job.title, job.share, job.time_words) if job else self._training or ("", 0, str)
        self.time.setText((words := time_words()) and f"· {words}")
        self.time.setVisible(bool(words))
        self.activity.setText(self.fontMetrics().elidedText(activity, Qt.TextElideMode.ElideMiddle, 420))
        self.bar.setUpdatesEnabled(False)  # or it paints the whole window there and then
        self.bar.setMaximum(0 if math.isnan(share) else _STEPS)
        self.bar.setValue(0 if math.isnan(share) else round(share * _STEPS))
        self.bar.setUpdatesEnabled(True)
        self.bar.setVisible(bool(activity))
        self.cancel.setVisible(job is not None)
        if not activity:
            self._timer.stop()

    def _cancel(self) -> None:
        if shown := next(iter(self._jobs.titled), None):
            self._jobs.cancel(shown)
