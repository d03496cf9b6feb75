"""Documents with their telling words marked. The text is inserted as text, so that markup in it stays as it is."""

from collections.abc import Sequence

from PySide6.QtGui import QFont, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit

from lvqstudio.analysis.explanation.passages import Passage
from lvqstudio.plots.marks import marks

_STRONG = 0.5


class PassageView(QTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self.setFrameShape(QFrame.Shape.NoFrame)

    def show_passages(self, passages: Sequence[Passage]) -> None:
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for at, passage in enumerate(passages):
            heading = QTextCharFormat()
            heading.setFontWeight(QFont.Weight.DemiBold)
            if at:
                cursor.insertText("\n\n", heading)
            if passage.title:
                cursor.insertText(f"{passage.title}\n", heading)
            styles = marks(passage.classes)
            for text, strength in passage.pieces:
                style = QTextCharFormat()
                if strength:
                    label = passage.labels[1] if strength > 0 else passage.labels[0]
                    style.setBackground(styles[label].colour(0.15 + 0.5 * abs(strength)))
                    style.setFontUnderline(strength < 0)  # so that the two sides differ by more than colour
                    style.setFontWeight(QFont.Weight.DemiBold if abs(strength) > _STRONG else QFont.Weight.Normal)
                cursor.insertText(text, style)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
