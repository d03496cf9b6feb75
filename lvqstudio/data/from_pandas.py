"""Tables from pandas."""

from collections.abc import Container
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.data.values.cell_text import is_missing
from lvqstudio.data.values.convert import nominal_from, recoded
from lvqstudio.data.values.dates import DATE_TYPE
from lvqstudio.data.values.numbers import PLAIN_NUMBER, is_code
from lvqstudio.errors import InputError

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def from_frame(frame: pd.DataFrame, name: str = "the table", texts: Container[str] = ()) -> Table:
    """Each column is a feature of the kind that its dtype says, or numeric if its strings are all numbers.

    Those named in `texts` stay text. Floats share the DataFrame's memory.
    """
    if frame.shape[1] == 0:
        raise InputError(f"There are no columns in {name}. Pass at least one.")
    names = distinct_names(map(str, frame.columns))
    dtypes = set(frame.dtypes)
    if len(dtypes) == 1 and _is_numpy_number(dtypes.pop()):
        # Much quicker than a Series for each of many columns.
        values = frame.to_numpy()
        if values.dtype == float and np.isfinite(values.sum()):
            return Table(name, tuple(Column(own, Kind.NUMERIC, values[:, at]) for at, own in enumerate(names)))
        return Table(name, tuple(map(_numeric, names, values.T)))
    pairs = zip(names, frame.items(), strict=True)
    return Table(
        name, tuple(_text(own, series) if own in texts else _column(own, series) for own, (_, series) in pairs)
    )


def _is_numpy_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _text(name: str, series: "pd.Series[Any]") -> Column:
    return Column(name, Kind.TEXT, np.where(series.isna(), np.array(None), series.map(str).to_numpy(object)))


def _column(name: str, series: "pd.Series[Any]") -> Column:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        labels = [str(label) for label in dtype.categories]
        levels = tuple(dict.fromkeys(labels))
        values = recoded(series.cat.codes.to_numpy(), labels, levels)
        return Column(name, Kind.NOMINAL, values, levels, is_ordered=bool(dtype.ordered))
    if dtype.kind == "M":
        naive = series.dt.tz_convert(None) if isinstance(dtype, pd.DatetimeTZDtype) else series
        return Column(name, Kind.DATE, naive.to_numpy().astype(DATE_TYPE, copy=False))
    if dtype.kind == "m":
        return _numeric(name, series.dt.total_seconds().to_numpy())
    if dtype.kind == "c":
        raise InputError(f"Column “{name}” holds complex numbers. Pass its real and imaginary parts as two columns.")
    if _is_numpy_number(dtype):
        return _numeric(name, series.to_numpy())
    if dtype.kind in "iuf" or (types.is_object_dtype(dtype) and types.infer_dtype(series.dropna()) in _NUMBERS):
        return _numeric(name, series.to_numpy(float, na_value=np.nan))
    codes, distinct = pd.factorize(series.map(str, na_action="ignore") if types.is_object_dtype(dtype) else series)
    labels = [str(label) for label in distinct]
    if _are_numbers(labels):
        numbers = [np.nan if is_missing(text) else float(text) for text in labels]
        return _numeric(name, np.append(numbers, np.nan)[codes])
    return nominal_from(name, codes, labels)


def _are_numbers(texts: list[str]) -> bool:
    filled = [text.strip() for text in texts if not is_missing(text)]  # astype(str) turns NaN into “nan”
    return bool(filled) and all(PLAIN_NUMBER.fullmatch(text) and not is_code(text) for text in filled)


def _numeric(name: str, values: NDArray[Any]) -> Column:
    if values.dtype not in (np.float32, np.float64):
        values = values.astype(float)
    if np.isinf(values).any():
        raise InputError(
            f"Column “{name}” holds infinity (inf). Replace it with a number, or with NaN if it is missing."
        )
    return Column(name, Kind.NUMERIC, values)
