"""Learning Vector Quantization for people who have a table."""

from importlib import import_module
from typing import Any

from lvqstudio.errors import InputError

__version__ = "0.3.0"

_ESTIMATORS = (
    "AutoLVQ LVQ1 OLVQ1 LVQ2 LVQ21 LVQ3 OLVQ3 MultipassLVQ HierarchicalLVQ "
    "GLVQ GRLVQ GMLVQ LGMLVQ RSLVQ MRSLVQ SNG SOM KNN"
)
# Imported on first use, so that the window and `--help` do not wait for pandas and scikit-learn.
_HOMES = {
    "read_table": "data.io.prepared",
    "ReadOptions": "data.options",
    "load_model": "storage.model_file",
    "save_model": "storage.model_file",
    "validate_model": "analysis.validation.external",
    "export_codebook": "storage.exports",
    **dict.fromkeys(_ESTIMATORS.split(), "model.estimators"),
}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
