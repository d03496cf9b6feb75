"""The calls of pyreadstat. They run in a process of their own, since a damaged file can crash it."""

import gzip
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from lvqstudio.data import limits
from lvqstudio.errors import InputError

Labels = Mapping[Any, str]


class Package(NamedTuple):
    name: str
    reader: str  # pyreadstat's function


SAV, POR = Package("SPSS", "read_sav"), Package("SPSS", "read_por")
DTA = Package("Stata", "read_dta")
SAS, XPORT = Package("SAS", "read_sas7bdat"), Package("SAS", "read_xport")


class Contents(NamedTuple):
    frame: pd.DataFrame  # declared missing codes are already NaN
    labels: Mapping[str, Labels]
    with_missing_codes: list[str]
    ordinal: list[str]  # by SPSS's level of measurement


def load(file: Path, name: str, package: Package, is_packed: bool) -> Contents:
    import pyreadstat

    read = getattr(pyreadstat, package.reader)
    # Streams, since the library cannot open every path on Windows.
    with gzip.open(file) if is_packed else file.open("rb") as stream:
        try:
            _, declared = read(stream, metadataonly=True, **({"user_missing": True} if package == SAV else {}))
            limits.check_shape(name, declared.number_rows or 0, declared.number_columns or 0)
            stream.seek(0)
            frame, details = read(stream)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # damage surfaces as the library's errors, and as those of decoding and of dates
            raise unreadable(name, package, error) from None
    labels = _catalogue_labels(file, details.variable_to_label) if package == SAS else details.variable_value_labels
    ordinal = [column for column, level in details.variable_measure.items() if level == "ordinal"]
    return Contents(frame, labels, list(declared.missing_ranges), ordinal)


def unreadable(name: str, package: Package, cause: object) -> InputError:
    return InputError(
        f"{name} cannot be read as a file of {package.name} ({cause}). It may be damaged or have a password. "
        f"Save it again in {package.name}, or export it as CSV."
    )


def _catalogue_labels(file: Path, used: Mapping[str, str]) -> dict[str, Labels]:
    """SAS keeps value labels in a catalogue beside the table. `used` names each variable's format."""
    import pyreadstat

    stems = (Path(file.name.removesuffix(".gz")).stem, "formats")
    catalogue = next(filter(Path.is_file, (file.with_name(f"{stem}.sas7bcat") for stem in stems)), None)
    if catalogue is None:
        return {}
    try:
        with catalogue.open("rb") as stream:
            formats = pyreadstat.read_sas7bcat(stream)[1].value_labels
    except Exception as error:
        raise unreadable(catalogue.name, SAS, error) from None
    without_width = {name: form.rstrip(".0123456789") for name, form in used.items()}
    return {name: formats[form] for name, form in without_width.items() if form in formats}
