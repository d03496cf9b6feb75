"""The summaries that suit each kind of case."""

from lvqstudio.analysis.prototypes.documents import DocumentSummaries
from lvqstudio.analysis.prototypes.rows import RowSummaries
from lvqstudio.analysis.prototypes.sequences import SequenceSummaries
from lvqstudio.analysis.prototypes.spectra import SpectrumSummaries
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.prototypes.summarised import SummaryFeatureSummaries
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.spectra.regions import regions_of
from lvqstudio.catalogue.kinds import DOCUMENTS, ROWS, SEQUENCES, SUMMARIES
from lvqstudio.model.model import Model

_SUMMARIES = {
    ROWS: RowSummaries,
    DOCUMENTS: DocumentSummaries,
    SEQUENCES: SequenceSummaries,
    SUMMARIES: SummaryFeatureSummaries,
}


def summarise_prototypes(model: Model, known: TrainingRows | None) -> PrototypeSummaries:
    if regions_of(model):
        return SpectrumSummaries(model, known)
    return _SUMMARIES[model.encoding.kind](model, known)
