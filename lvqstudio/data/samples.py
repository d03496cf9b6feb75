"""The sample tables. The start page shows these before NumPy and pandas have loaded, so import neither."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

FOLDER = Path(str(files("lvqstudio.resources") / "samples"))


@dataclass(frozen=True)
class Sample:
    title: str
    line: str
    credit: str
    file_name: str
    validation_name: str = ""  # of a file with later cases, for an external validation

    @property
    def path(self) -> Path:
        return FOLDER / self.file_name


SAMPLES = (
    Sample(
        "Iris",
        "Three species of iris, from four lengths of 150 flowers.",
        "R. A. Fisher (1936). CC BY 4.0.",
        "iris.csv",
    ),
    Sample(
        "Penguins",
        "Three species among 344 penguins, with labels and missing values.",
        "K. B. Gorman and Palmer Station LTER; A. Horst, A. Hill and K. Gorman. CC0.",
        "penguins.csv",
    ),
    Sample(
        "Wine",
        "Three cultivars, from the chemistry of 178 Italian wines.",
        "M. Forina and others, through the UCI Machine Learning Repository. CC BY 4.0.",
        "wine.csv",
    ),
    Sample(
        "Breast cancer",
        "Benign or malignant, from the cell nuclei of 569 biopsies.",
        "W. H. Wolberg, W. N. Street and O. L. Mangasarian, through the UCI repository. CC BY 4.0.",
        "breast-cancer.csv",
    ),
    Sample(
        "Digits",
        "Ten digits in 1,797 handwritten images of 8 × 8 pixels.",
        "E. Alpaydin and C. Kaynak, through the UCI Machine Learning Repository. CC BY 4.0.",
        "digits.csv",
    ),
    Sample(
        "Meat spectra",
        "Fat over 20 % or not, from the near-infrared spectra of 193 meat samples.",
        "Tecator, on an Infratec Food and Feed Analyzer. Public domain, with the permission note that heads the file.",
        "meat-spectra.csv",
    ),
    Sample(
        "Vowel recordings",
        "Nine speakers, from 108 recordings of unequal length, each in a file of its own.",
        "M. Kudo, J. Toyama and M. Shimbo, through the UCI Machine Learning Repository. CC BY 4.0.",
        "vowels",
    ),
    Sample(
        "Phone reviews",
        "Positive or negative, from the words of 963 sentences by customers.",
        "D. Kotzias, M. Denil, N. de Freitas and P. Smyth, through the UCI repository. CC BY 4.0.",
        "phone-reviews.csv",
    ),
    Sample(
        "Field workbook",
        "Two seasons of raw penguin records, for the manual's worked study.",
        "K. B. Gorman and Palmer Station LTER; A. Horst, A. Hill and K. Gorman. CC0.",
        "penguins-2007-2008.xlsx",
        "penguins-2009.xlsx",
    ),
)


def validation_file(source: object) -> Path | None:
    """The file to validate on, if the source is a sample that comes with one."""
    return next(
        (FOLDER / each.validation_name for each in SAMPLES if each.validation_name and each.path == source), None
    )
