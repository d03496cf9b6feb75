"""The pictures of the open table: its spectra if it has any, its columns, and its outliers."""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from lvqstudio.analysis.spectra.curves import Spectra
from lvqstudio.analysis.spectra.outliers import distances_to_pca
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.table import Table
from lvqstudio.gui.pages.data.editing import Editing
from lvqstudio.gui.pages.data.spectra.spectra_card import SpectraCard
from lvqstudio.gui.pages.outlier_card import OutlierCard
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import column, holder


class TableViews(QTabWidget):
    """The spectra and the outliers are built, and worked out, only when they are needed."""

    def __init__(self, services: Services, session: Session, editing: Editing, columns: QWidget) -> None:
        super().__init__()
        self._services, self._session, self._editing = services, session, editing
        self._table: Table | None = None
        self._measured: Table | None = None
        self.spectra: SpectraCard | None = None
        self.outliers: OutlierCard | None = None
        self._for_outliers = column()
        self._outlier_tab, self._columns = holder(self._for_outliers), columns
        self.setTabBarAutoHide(True)
        self.addTab(columns, "Columns")
        self.currentChanged.connect(self._measure)

    @property
    def has_spectra(self) -> bool:
        return self.spectra is not None and self.indexOf(self.spectra) >= 0

    def show_table(self, table: Table, spectra: Spectra | None) -> None:
        self._table = table
        if spectra:
            self.spectra = self.spectra or SpectraCard(self._services, self._session, self._editing)
            if not self.has_spectra:
                self.setCurrentIndex(self.insertTab(0, self.spectra, "Spectra"))
            self.spectra.show_spectra(spectra)
        elif self.spectra:
            self.removeTab(self.indexOf(self.spectra))
            self.spectra.plot.spectra = None
        numbers = sum(each.kind is Kind.NUMERIC for each in table.with_role(Role.FEATURE))
        if numbers < 2 or table.with_role(Role.SEQUENCE):
            self.removeTab(self.indexOf(self._outlier_tab))
        elif self.indexOf(self._outlier_tab) < 0:
            self.addTab(self._outlier_tab, "Outliers")
        self._measure()

    def show_columns(self) -> None:
        self.setCurrentWidget(self._columns)

    def _measure(self) -> None:
        if self.currentWidget() is not self._outlier_tab or self._table is None or self._measured is self._table:
            return
        if self.outliers is None:
            self.outliers = OutlierCard(self._services, self._session)
            self._for_outliers.addWidget(self.outliers)
        self._measured = self._table
        self.outliers.measure(partial(distances_to_pca, self._table))
