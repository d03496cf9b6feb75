"""Take the manual's screenshots again, and write its settings page. Run as `python packaging/screenshots.py`."""

import os
import runpy
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget
from sklearn.cluster import KMeans

from lvqstudio.data.column import Role
from lvqstudio.data.preparation.steps import ChooseClass, RenameLabels
from lvqstudio.data.roles.assignment import SetRole
from lvqstudio.data.roles.case_kinds import ReadAsDocuments, ReadAsSequences
from lvqstudio.data.samples import FOLDER, SAMPLES
from lvqstudio.gui.shell.main_window import MainWindow

if TYPE_CHECKING:
    from lvqstudio.gui.workspace.workspace import Workspace

HERE = Path(__file__).resolve().parent
PATHS = {sample.title: sample.path for sample in SAMPLES}
SIZE, SCALE = (1280, 720), "1.5"
COMPLAINTS = {
    "chest": "Dry cough at night|Wheeze when climbing stairs|Cough with yellow sputum|Chest feels tight|Short of breath"
    "|Mild fever and a cough|Uses an inhaler",
    "skin": "Itchy rash on both arms|Red patches behind the knees|Small blisters on one hand|Skin is dry and flaking"
    "|The rash spreads after a bath|Itch keeps them awake|Changed their soap",
    "joint": "Twisted an ankle at football|Knee is swollen and stiff|Walks with a limp|Pain on bending the knee"
    "|Fell on the stairs|Ankle is swollen and bruised|Ice eases the pain",
}
REMARKS = (
    "Began three days ago|Worse in the evening|No allergies known|Has tried paracetamol|Otherwise well|Sleeps badly"
    "|Off work since Monday|Had the same last winter|Review in a week|Seen with a relative"
)


def clinic_notes(rng: np.random.Generator) -> pd.DataFrame:
    """Made up: two signs of the complaint, among remarks and now and then a sign of another."""
    others, rows = "|".join([REMARKS] * 4 + [*COMPLAINTS.values()]).split("|"), []
    for complaint in [*COMPLAINTS] * 60:
        signs = rng.choice(COMPLAINTS[complaint].split("|"), 2, replace=False)
        rows.append((". ".join(dict.fromkeys([*signs, *rng.choice(others, 3)])) + ".", complaint))
    return pd.DataFrame(rows, columns=["note", "complaint"])


def pen_strokes(rng: np.random.Generator) -> pd.DataFrame:
    """Made up: three shapes, each drawn at its own size and pace by an unsteady hand."""
    parts = []
    for number in range(90):
        turn = 2 * np.pi * np.linspace(0, 1, rng.integers(25, 45)) ** rng.uniform(0.75, 1.3)
        shape = ("circle", "eight", "zigzag")[number % 3]
        across = np.sin((1 + number % 3) * turn)
        up = 1 - turn / np.pi if shape == "zigzag" else np.cos(turn)
        path = rng.normal(20, 2.5) * np.array([across, up]) + rng.normal(0, 0.7, (2, len(turn))).cumsum(axis=1)
        channels = dict(zip(("side (mm)", "height (mm)"), path.round(1), strict=True))
        parts.append(pd.DataFrame({"stroke": f"s{number + 1}", "time": range(len(turn)), **channels, "shape": shape}))
    return pd.concat(parts)


def in_few_colours(picture: QImage) -> QImage:
    """A third of the bytes. Qt's own choice of 256 colours would spoil the greys."""
    picture = picture.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(picture.constBits(), np.uint32), return_counts=True)
    channels = colours.view(np.uint8).reshape(-1, 4).astype(float)
    clusters = KMeans(256, random_state=0).fit_predict(channels, sample_weight=np.sqrt(counts))
    palette = [int(colours[np.argmax(counts * (clusters == cluster))]) for cluster in range(256)]
    return picture.convertToFormat(QImage.Format.Format_Indexed8, palette)


class Studio:
    def __init__(self, folder: Path) -> None:
        preferences = QSettings(str(folder / "preferences.ini"), QSettings.Format.IniFormat)
        preferences.setValue("theme", "light")
        self.window = MainWindow(preferences)
        self.window.resize(*SIZE)
        self.window.show()

    def settle(self) -> None:
        loop, calm = QEventLoop(), 0
        while calm < 8:
            QTimer.singleShot(50, loop.quit)
            loop.exec()
            busy = not self.window.services.jobs.idle or (self.window.workspace and self.window.workspace.busy)
            calm = 0 if busy else calm + 1

    def take(self, name: str, window: QWidget | None = None) -> None:
        self.settle()
        picture = in_few_colours((window or self.window).grab().toImage())
        picture.save(str(HERE.parent / "docs" / "images" / f"{name}.png"), quality=0)

    def open(self, path: Path) -> "Workspace":
        self.window.stack.show_project(None)
        self.window.open_path(path)
        self.settle()
        assert self.window.workspace
        return self.window.workspace

    def train(self, method: str = "Automatic", then: QWidget | None = None) -> None:
        workspace = self.window.workspace
        assert workspace
        workspace.train.form.method.setCurrentText(method)
        workspace.train.start()
        self.settle()
        workspace.show_page(then or workspace.train)
        self.settle()


def take_first_analysis(studio: Studio) -> None:
    workspace = studio.open(PATHS["Penguins"])
    studio.take("data")
    studio.train()
    studio.take("train")
    workspace.show_page(workspace.results)
    studio.take("results")
    workspace.show_page(workspace.prototypes)
    studio.settle()
    workspace.prototypes.choose(1)
    studio.take("prototypes")
    workspace.show_page(workspace.predict)
    workspace.predict.tabs.setCurrentIndex(1)
    studio.take("predict")


def take_worked_study(studio: Studio) -> None:
    workspace = studio.open(PATHS["Field workbook"])
    data = workspace.session.data
    assert data
    ignored = ("studyName", "Region", "Island", "Stage", "Clutch Completion", "Delta 15 N (o/oo)", "Delta 13 C (o/oo)")
    short_names = {name: name.split()[0] for name in data.table.by_name["Species"].levels}
    for step in (ChooseClass("Sex"), SetRole(ignored, Role.IGNORED), RenameLabels("Species", short_names)):
        data = data.apply(step)
    workspace.session.set_data(data)
    studio.train(then=workspace.results)
    workspace.results.validator.take(FOLDER / "penguins-2009.xlsx")
    studio.take("validation")


def take_spectra(studio: Studio) -> None:
    studio.open(PATHS["Meat spectra"])
    studio.take("spectra")


def take_closer_looks(studio: Studio) -> None:
    workspace = studio.open(PATHS["Breast cancer"])
    studio.train(then=workspace.prototypes)
    workspace.prototypes.tabs.setCurrentWidget(workspace.prototypes.relevances)
    studio.settle()
    workspace.prototypes.relevances.measure_button.click()
    studio.take("importance")
    workspace.show_page(workspace.compare)
    workspace.compare.start()
    studio.take("compare")
    workspace.show_page(workspace.results)
    workspace.results.tabs.setCurrentWidget(workspace.results.operating)
    studio.settle()
    workspace.results.operating.sensitivity.setValue(98)
    studio.take("operating-point")
    workspace = studio.open(PATHS["Digits"])
    studio.train("Self-organising map", workspace.prototypes)
    workspace.prototypes.choose(70)
    studio.take("map")


def take_made_up(studio: Studio, folder: Path) -> None:
    rng = np.random.default_rng(0)
    for name, file, frame, step in (
        ("documents", "notes.csv", clinic_notes(rng), ReadAsDocuments(("note",))),
        ("sequences", "strokes.csv", pen_strokes(rng), ReadAsSequences("stroke", "time")),
    ):
        frame.to_csv(folder / file, index=False)
        workspace = studio.open(folder / file)
        assert workspace.session.data
        workspace.session.set_data(workspace.session.data.apply(step))
        studio.train(then=workspace.prototypes)
        workspace.prototypes.choose(1)
        studio.take(name)


def take_lesson(studio: Studio) -> None:
    studio.window.lessons.open()
    studio.settle()
    lesson = studio.window.lessons.window
    assert lesson
    lesson.resize(*SIZE)
    lesson.choose("Two that overlap")
    for _ in range(2):
        studio.settle()
        lesson.player.next_move()
    studio.take("how-it-works", lesson)


def main() -> None:
    runpy.run_path(str(HERE / "settings_reference.py"), run_name="__main__")
    os.environ["QT_SCALE_FACTOR"] = SCALE
    application = QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        studio = Studio(Path(folder))
        take_first_analysis(studio)
        take_worked_study(studio)
        take_spectra(studio)
        take_closer_looks(studio)
        take_made_up(studio, Path(folder))
        take_lesson(studio)
        studio.window.close()
    application.quit()


if __name__ == "__main__":
    main()
