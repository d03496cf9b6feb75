"""The model file: versioned JSON, described in docs/inside-the-files.md."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from lvqstudio import __version__
from lvqstudio.catalogue.settings import SETTINGS
from lvqstudio.data.io.extensions import EXTENSIONS, PROJECT_SUFFIX
from lvqstudio.data.options import DetectionLimit
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import Distance, FixedDistance, LearnedDistance
from lvqstudio.engine.lattice import Lattice
from lvqstudio.engine.voting import Voting
from lvqstudio.engine.warping import Warping
from lvqstudio.errors import InputError
from lvqstudio.model.calibration import Calibration
from lvqstudio.model.decision import DecisionRule, OperatingPoint
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.encoding.kinds import read_encoding
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.fingerprints import Fingerprints
from lvqstudio.model.history import Performance, TrainingData
from lvqstudio.model.json_values import for_json, indices, numbers, whole
from lvqstudio.model.model import Model, default_names
from lvqstudio.model.novelty.novelty import Limits, Novelty
from lvqstudio.model.softmax import Softmax
from lvqstudio.model.unused import UnusedColumns
from lvqstudio.phrases import listed
from lvqstudio.storage.exports.sheets import read_prototypes
from lvqstudio.storage.files import AnyPath, is_model_file, write_bytes
from lvqstudio.storage.schemas import schema_entry, schema_from

FORMAT, VERSION = "lvqstudio-model", 3


def save_model(model: Model, path: AnyPath) -> None:
    entries = [
        f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in model_to_document(model).items()
    ]
    text = "{\n" + ",\n".join(entries) + "\n}\n"
    write_bytes(path, text.encode(errors="backslashreplace"))  # a lone surrogate becomes an escape that JSON reads


def load_codebook(path: AnyPath) -> Model | Table:
    """A model file or an exported codebook, to start a training from."""
    return load_model(path) if is_model_file(path) else read_prototypes(path)


def load_model(path: AnyPath) -> Model:
    name = Path(path).name
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path} could not be opened: {error.strerror}. Check the name.") from None
    except (ValueError, RecursionError):
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        if name.lower().endswith(PROJECT_SUFFIX):
            raise InputError(f"{name} is a project. Open it in the window, and save a model from the Results page.")
        if name.lower().endswith(EXTENSIONS):
            raise InputError(f"{name} is a table, and a model is needed here. Choose a .lvq.json file.")
        raise InputError(f"{name} is not an LVQ Studio model, or is damaged. Choose a .lvq.json file that it saved.")
    try:
        is_readable = document["version"] <= VERSION
        unknown = _unknown_settings(document["training"]) if is_readable else []
        if is_readable and not unknown:
            return model_from_document(document)
    except InputError as error:
        raise InputError(f"{name}: {error} Correct it, or use another copy.") from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{name} is damaged ({cause}). Use another copy, or train the model again.") from None
    if unknown:
        raise InputError(
            f"{name} has settings that this LVQ Studio does not know: {listed(unknown)}. "
            "Correct the names, or update the program."
        )
    raise InputError(f"{name} was saved by a newer LVQ Studio. Update the program to open it.")


def model_to_document(model: Model) -> dict[str, Any]:
    codebook, softmax = model.codebook, model.calibration.fit()
    return {
        "format": FORMAT,
        "version": VERSION,
        "program": f"LVQ Studio {__version__}",
        "training": {
            "algorithm": model.algorithm,
            "settings": dict(model.settings),
            "seed": model.seed,
            "chosen": model.chosen,
            "stopped": model.stopped,
            "found_nothing": model.found_nothing,
            "boosted": model.is_boosted,
            "remark": model.remark,
        },
        "class": {"name": model.class_name, "labels": model.classes},
        "class_shares": None if model.class_shares is None else model.class_shares.tolist(),
        "training_data": model.training_data._asdict() if model.training_data else None,
        "tests": [test._asdict() for test in model.tests],
        "detection_limit": model.detection_limit.name.lower(),
        "preparation": schema_entry(model.schema) if model.schema else None,
        **model.encoding.entry(),
        "prototypes": {
            "values": for_json(codebook.prototypes),
            "classes": codebook.labels.tolist(),
            "names": model.names,
            "named_after_rows": model.named_after_rows,
            "pinned": codebook.pinned,
            "parents": None if codebook.parents is None else codebook.parents.tolist(),
            "offsets": None if codebook.offsets is None else codebook.offsets.tolist(),
        },
        "unused": model.unused.entry() if model.unused else None,
        "metric": _metric_entry(codebook.metric),
        "map": _lattice_entry(codebook.lattice) if codebook.lattice else None,
        "voting": _voting_entry(codebook.voting) if codebook.voting else None,
        "decision": {
            "sharpness": softmax.inverse_temperature,
            "intercepts": None if softmax.intercepts is None else softmax.intercepts.tolist(),
            "logarithms": softmax.of_logarithms,
            "reach": model.novelty.limits.radius,
            "costs": None if model.rule.costs is None else model.rule.costs.tolist(),
            **asdict(model.rule.point),
        },
        "novelty": model.novelty.limits.entry(),
        "fingerprints": _fingerprints_entry(model.fingerprints) if model.fingerprints else None,
    }


def model_from_document(document: dict[str, Any]) -> Model:
    encoding = read_encoding(document)
    features, dimensions = encoding.features, encoding.width
    classes = tuple(map(str, document["class"]["labels"]))
    prototypes, decision, training = document["prototypes"], document["decision"], document["training"]
    count = len(prototypes["classes"])
    codebook = Codebook(
        numbers(prototypes["values"], (count, dimensions), may_be_missing=encoding.scaling.gain == 0),
        indices(prototypes["classes"], count, range(len(classes))),
        _read_metric(document["metric"], count, encoding),
        None if prototypes["parents"] is None else indices(prototypes["parents"], count, range(-1, count)),
        _read_positions(prototypes["pinned"], count),
        _read_lattice(document.get("map"), count),
        _read_voting(document.get("voting"), count),
        _read_offsets(prototypes.get("offsets"), count),
    )
    softmax, unused = _read_softmax(decision, len(classes), document["version"]), document.get("unused")
    names = tuple(map(str, prototypes["names"]))
    fewest_classes = 1 if codebook.kind.has_grid else 2
    if len(set(names)) != count or len(names) != count or len(classes) < fewest_classes:
        raise ValueError("names are missing")
    if not (features and softmax.inverse_temperature > 0 and (codebook.parents is None or codebook.parents[0] < 0)):
        raise ValueError("its parts do not fit together")
    costs = None if decision["costs"] is None else numbers(decision["costs"], (len(classes),) * 2)
    detection_limit, preparation = DetectionLimit[document["detection_limit"].upper()], document.get("preparation")
    model = Model(
        encoding=encoding,
        class_name=str(document["class"]["name"]),
        classes=classes,
        codebook=codebook,
        calibration=Calibration(softmax),
        rule=DecisionRule(costs, _read_point(decision, len(classes))),
        algorithm=str(training["algorithm"]),
        settings=_read_settings(training["settings"]),
        seed=_read_seed(training["seed"]),
        names=names,
        novelty=Novelty(Limits.from_entry(float(numbers(decision["reach"], ())), document.get("novelty"), encoding)),
        chosen=_read_chosen(training["chosen"]),
        detection_limit=detection_limit,
        known_schema=None if preparation is None else schema_from(preparation, detection_limit),
        stopped=bool(training["stopped"]),
        found_nothing=bool(training.get("found_nothing")),
        is_boosted=bool(training.get("boosted")),
        remark=str(training["remark"]),
        named_after_rows=_read_named_after_rows(prototypes.get("named_after_rows"), names, codebook, classes),
        unused=None if unused is None else UnusedColumns.from_entry(unused, count, len(encoding.inputs)),
        class_shares=_read_class_shares(document.get("class_shares"), len(classes)),
        training_data=TrainingData.from_entry(data, len(classes)) if (data := document.get("training_data")) else None,
    ).with_tests(map(Performance.from_entry, document.get("tests") or ()))
    if len({feature.name for feature in model.offered}) < len(model.offered) or (
        model.unused and not encoding.kind.has_columns
    ):
        raise ValueError("its columns do not fit together")
    return replace(model, fingerprints=_read_fingerprints(document.get("fingerprints"), encoding.inputs, model.offered))


def _read_class_shares(entry: Any, class_count: int) -> Floats | None:
    shares = None if entry is None else numbers(entry, (class_count,))
    if shares is not None and ((shares < 0).any() or not np.isclose(shares.sum(), 1)):
        raise ValueError("the shares of its classes do not add up to 1")
    return shares


def _read_offsets(entry: Any, count: int) -> Floats | None:
    offsets = None if entry is None else numbers(entry, (count,))
    if offsets is not None and (offsets < 0).any():
        raise ValueError("an offset is negative")
    return offsets


def _read_softmax(decision: dict[str, Any], class_count: int, version: int) -> Softmax:
    inverse_temperature = float(numbers(decision["sharpness"], ()))
    if version < 3:
        return Softmax(inverse_temperature, of_logarithms=True)
    intercepts = None if decision["intercepts"] is None else numbers(decision["intercepts"], (class_count,))
    if not isinstance(decision["logarithms"], bool):
        raise ValueError("its rule for probabilities is of no known kind")
    return Softmax(inverse_temperature, intercepts, decision["logarithms"])


def _fingerprints_entry(prints: Fingerprints) -> dict[str, Any]:
    cases = None if prints.hashes is None else b64encode(prints.hashes.astype("<u8").tobytes()).decode()
    entry = {"total": f"{prints.total:016x}", "cases": cases, "chance": prints.chance}
    return entry | {"with_unused": _fingerprints_entry(prints.wider)} if prints.wider else entry


def _read_fingerprints(
    entry: dict[str, Any] | None, inputs: Sequence[Feature], offered: Sequence[Feature] = ()
) -> Fingerprints | None:
    if entry is None:
        return None
    hashes = None if entry["cases"] is None else np.frombuffer(b64decode(entry["cases"], validate=True), "<u8")
    wider = _read_fingerprints(entry.get("with_unused"), offered) if len(offered) > len(inputs) else None
    return Fingerprints(inputs, int(entry["total"], 16), hashes, float(numbers(entry["chance"], ()).clip(0, 1)), wider)


def _read_positions(values: Any, count: int) -> tuple[int, ...]:
    return tuple(indices(values, len(values), range(count)).tolist())


def _read_named_after_rows(
    entry: Any, names: tuple[str, ...], codebook: Codebook, classes: tuple[str, ...]
) -> tuple[int, ...]:
    if entry is not None:
        return _read_positions(entry, len(names))
    # Up to 0.2.0, the only trace is the name “Like” and the row's. A class's own name may begin so too.
    automatic = {*classes, *default_names(codebook, classes)}
    return tuple(at for at, name in enumerate(names) if name.startswith("Like ") and name not in automatic)


def _unknown_settings(training: dict[str, Any]) -> list[str]:
    names = list(training["settings"].keys())
    if training["chosen"]:
        names += training["chosen"]["settings"].keys()
    return [name for name in dict.fromkeys(names) if name not in SETTINGS]


def _read_settings(entry: dict[str, Any]) -> dict[str, Any]:
    """Unknown settings are skipped: a project may hold those of a newer version. `load_model` refuses them first."""
    return {name: SETTINGS[name].parse(value) for name, value in entry.items() if name in SETTINGS}


def _read_chosen(entry: dict[str, Any] | None) -> dict[str, Any] | None:
    return {"algorithm": str(entry["algorithm"]), "settings": _read_settings(entry["settings"])} if entry else None


def _read_seed(value: Any) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("its seed is not a whole number from 0 on")
    return value


def _read_point(decision: dict[str, Any], class_count: int) -> OperatingPoint:
    """Version 1 has none of these keys."""
    positive, threshold, certainty = map(decision.get, ("positive", "threshold", "certainty"))
    if positive is not None or threshold is not None:
        whole(positive, range(class_count))
    if not all(share is None or 0 <= share <= 1 for share in (threshold, certainty)):
        raise ValueError("its operating point is out of range")
    return OperatingPoint(positive, threshold, certainty)


def _lattice_entry(lattice: Lattice) -> dict[str, Any]:
    return {"width": lattice.width, "height": lattice.height, "hexagonal": lattice.hexagonal}


def _read_lattice(entry: dict[str, Any] | None, count: int) -> Lattice | None:
    if entry is None:
        return None
    width, height = (whole(entry[side], range(1, count + 1)) for side in ("width", "height"))
    if width * height != count:
        raise ValueError("its map has the wrong size")
    return Lattice(width, height, bool(entry["hexagonal"]))


def _voting_entry(voting: Voting) -> dict[str, Any]:
    return {"count": voting.count, "weights": None if voting.weights is None else for_json(voting.weights)}


def _read_voting(entry: dict[str, Any] | None, count: int) -> Voting | None:
    if entry is None:
        return None
    weights = None if entry["weights"] is None else numbers(entry["weights"], (count,))
    if weights is not None and (weights <= 0).any():
        raise ValueError("a weight is not above zero")
    return Voting(SETTINGS["neighbours"].parse(entry["count"]), weights)


def _metric_entry(metric: Distance) -> dict[str, Any]:
    if isinstance(metric, LearnedDistance):
        return {"kind": "learned", "omegas": metric.expanded.tolist(), "owners": metric.owners.tolist()}
    if isinstance(metric, Warping) and metric.lengths is not None:
        return {"kind": metric.name, "lengths": metric.lengths.tolist()}
    return {"kind": metric.name}


def _read_metric(entry: dict[str, Any], count: int, encoding: Encoding) -> Distance:
    if block := encoding.find(SequenceBlock):
        lengths = indices(entry["lengths"], count, range(1, block.length + 1)) if "lengths" in entry else None
        return Warping(block.frame.width, lengths, block.band)
    if entry["kind"] in ("euclidean", "manhattan", "cosine"):
        return FixedDistance(entry["kind"])
    leading = np.shape(entry["omegas"])[:-1]
    if entry["kind"] != "learned" or len(leading) not in (1, 2):
        raise ValueError("its metric is of no known kind")
    omegas = numbers(entry["omegas"], (*leading, encoding.width))
    return LearnedDistance(omegas, indices(entry["owners"], count, range(len(omegas))))
