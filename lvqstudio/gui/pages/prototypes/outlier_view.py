"""Each training case's distance to the model."""

from functools import partial

from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.spectra.outliers import distances_to_model
from lvqstudio.gui.pages.outlier_card import OutlierCard
from lvqstudio.gui.pages.prototypes.view import PrototypesView
from lvqstudio.gui.services import Services
from lvqstudio.gui.session import Session
from lvqstudio.gui.widgets.basics import column


class OutlierView(PrototypesView):
    help_topic = "spectra.md#outliers"

    def __init__(self, services: Services, session: Session) -> None:
        super().__init__(services)
        self.card = OutlierCard(services, session)
        self.setLayout(column(self.card))

    def show_model(self, summaries: PrototypeSummaries) -> None:
        if summaries.known:
            self.card.measure(partial(distances_to_model, summaries.known))
        else:
            self.card.say("This plot needs the training rows, which a model file does not hold.")
