"""The variants as scikit-learn classifiers. Their parameters come from the catalogue."""

import inspect
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from lvqstudio.catalogue.kinds import ROWS
from lvqstudio.catalogue.settings import SETTINGS
from lvqstudio.catalogue.variants import VARIANTS, Variant
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats
from lvqstudio.errors import InputError
from lvqstudio.model.codebook_table import codebook_table, offered_values
from lvqstudio.model.model import Model
from lvqstudio.model.training.pipeline import train
from lvqstudio.model.training.training import Recipe

_ATTRIBUTES = """
Attributes
----------
prototypes_ : array of shape (prototypes, features), in the input's units; a nominal column gives its leading category,
    and with the spline scaling a yes/no or coded column gives its nearest real value.
prototype_labels_ : the class of each prototype.
relevances_ : each feature's share in a learned distance, or None where the distance is fixed. An unused one has 0.
model_ : the Model, which `save_model` writes to a file.
"""

_LEAST_WEIGHT = 1e-24


class LVQClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The base of the estimators. A subclass names its variant, and gets that one's settings as parameters."""

    variant: ClassVar[Variant]

    def __init_subclass__(cls, algorithm: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if algorithm:
            cls.variant = variant = VARIANTS[algorithm]
            defaults = variant.values(variant.settings({}), ROWS)
            defaults.pop("top_columns", None)  # scikit-learn has its own ways to select features
            cls.__init__ = _constructor(defaults | {"random_state": None})  # type: ignore[method-assign]
            helps = "\n".join(f"{name} : {SETTINGS[name].help}" for name in defaults)
            cls.__doc__ = f"{variant.summary}\n\nParameters\n----------\n{helps}\n{_ATTRIBUTES}"

    def __init__(self, **settings: Any) -> None: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __getstate__(self) -> Any:
        """A copy has no training rows to calibrate on, so its probabilities are calibrated here first."""
        if hasattr(self, "model_"):
            self.model_.calibration.fit()
        return super().__getstate__()

    def fit(self, X: ArrayLike | pd.DataFrame, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train on an array, or on a DataFrame whose columns may be nominal. NaN is a missing value."""
        values = self.get_params(deep=False)
        seed = values.pop("random_state", None)
        seed = int(seed if isinstance(seed, int | np.integer) else check_random_state(seed).randint(2**31))
        start = values.pop("start") if isinstance(values.get("start"), Model | Table) else None
        settings = self.variant.settings({name: values[name] for name in values.keys() & SETTINGS.keys()})
        table = self._table(X, reset=True)
        target = self._class_column(y, table)
        table = replace(table, columns=(*table.columns, target), weights=_weights(sample_weight, len(table)))
        self.model_ = model = train(table, Recipe(self.variant, settings, seed, start))
        self._class_codes = np.array([target.levels.index(name) for name in model.classes])
        self.prototype_labels_ = self.classes_[self._class_codes[model.codebook.labels]]
        self.prototypes_ = _in_input_columns(model)
        self.relevances_ = _relevances(model)
        return self

    def predict(self, X: ArrayLike | pd.DataFrame) -> NDArray[Any]:
        table = self._table(X, reset=False)
        return np.asarray(self.classes_[self._class_codes].take(self.model_.classify(table)))

    def predict_proba(self, X: ArrayLike | pd.DataFrame) -> Floats:
        """Probabilities that are calibrated on held-out rows. The first call does that calibration."""
        table = self._table(X, reset=False)
        probabilities = np.zeros((len(table), len(self.classes_)))
        probabilities[:, self._class_codes] = self.model_.predict_proba(table)
        return probabilities

    def _table(self, X: ArrayLike | pd.DataFrame, reset: bool) -> Table:
        if not reset:
            check_is_fitted(self, "model_")
        names = None if reset else [feature.name for feature in self.model_.offered]
        if isinstance(X, pd.DataFrame) and len(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            return from_frame(X.set_axis(names, axis=1) if names else X, "X")
        values = validate_data(self, X, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite="allow-nan")
        names = names or [f"x{at + 1}" for at in range(values.shape[1])]
        return Table("X", tuple(Column(name, Kind.NUMERIC, cells) for name, cells in zip(names, values.T, strict=True)))

    def _class_column(self, y: ArrayLike, table: Table) -> Column:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        name = distinct_names([*table.by_name, str(getattr(y, "name", None) or "class")])[-1]
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table.columns[0].values, labels)
        codes, distinct = pd.factorize(labels, sort=True)
        if (codes < 0).any():
            raise InputError("Input y contains NaN. Leave out the rows that have no class.")
        self.classes_ = np.asarray(distinct, labels.dtype)
        if labels.dtype.kind not in "iubU":
            check_classification_targets(np.tile(self.classes_, 2))  # twice, or each looks like a row's own class
        if len(self.classes_) < 2:
            raise InputError("Input y holds only one class. Add rows of a second class.")
        return Column(name, Kind.NOMINAL, codes, tuple(map(str, self.classes_)), role=Role.CLASS)


def _constructor(defaults: dict[str, Any]) -> Any:
    """An `__init__` that only stores, with the signature from which scikit-learn reads the parameters."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter(name, keyword, default=default) for name, default in defaults.items()]
    signature = inspect.Signature([inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD), *parameters])

    def __init__(self: LVQClassifier, **settings: Any) -> None:
        signature.bind(self, **settings)
        for name, value in (defaults | settings).items():
            setattr(self, name, value)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def _weights(sample_weight: ArrayLike | None, count: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    weights: NDArray[np.float64] = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (count,) or (weights < 0).any() or not weights.any():
        raise InputError(f"sample_weight must be {count} weights that are not negative, and not all zero.")
    if weights.max() <= 1 / _LEAST_WEIGHT and weights[weights > 0].min() >= _LEAST_WEIGHT:
        return weights
    # Their squares would not fit in a float. Only their ratios matter, and boosting can drive those this far.
    return np.where(weights > 0, np.maximum(weights / weights.max(), _LEAST_WEIGHT), 0)


def _in_input_columns(model: Model) -> NDArray[Any]:
    values: NDArray[Any]
    if not all(feature.kind is Kind.NUMERIC for feature in model.offered):
        values = codebook_table(model).to_frame()[[feature.name for feature in model.offered]].to_numpy(object, True)
    else:
        values = offered_values(model).copy()
    if model.used_settings.get("scaling") == "spline":  # the other scalings give what they gave in earlier releases
        for at, feature in enumerate(model.offered):
            if feature.codes:
                values[:, at] = feature.real_values(values[:, at].astype(float))
    return values


def _relevances(model: Model) -> Floats | None:
    relevances, unused = model.relevances(), model.unused
    if relevances is None or unused is None:
        return relevances
    return np.array(unused.merge(relevances.tolist(), [0.0] * len(unused.features)))


# fmt: off
class AutoLVQ(LVQClassifier, algorithm="auto"): ...
class LVQ1(LVQClassifier, algorithm="lvq1"): ...
class OLVQ1(LVQClassifier, algorithm="olvq1"): ...
class LVQ2(LVQClassifier, algorithm="lvq2"): ...
class LVQ21(LVQClassifier, algorithm="lvq2.1"): ...
class LVQ3(LVQClassifier, algorithm="lvq3"): ...
class OLVQ3(LVQClassifier, algorithm="olvq3"): ...
class MultipassLVQ(LVQClassifier, algorithm="multipass"): ...
class HierarchicalLVQ(LVQClassifier, algorithm="hierarchical"): ...
class GLVQ(LVQClassifier, algorithm="glvq"): ...
class GRLVQ(LVQClassifier, algorithm="grlvq"): ...
class GMLVQ(LVQClassifier, algorithm="gmlvq"): ...
class LGMLVQ(LVQClassifier, algorithm="lgmlvq"): ...
class RSLVQ(LVQClassifier, algorithm="rslvq"): ...
class MRSLVQ(LVQClassifier, algorithm="mrslvq"): ...
class SNG(LVQClassifier, algorithm="sng"): ...
class SOM(LVQClassifier, algorithm="som"): ...
class KNN(LVQClassifier, algorithm="knn"): ...
# fmt: on
