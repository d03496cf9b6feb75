"""What the name of a column says about its role."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lvqstudio.data import limits

# In order of how plainly each means the class.
_CLASS_WORDS = (
    *("class", "target", "label", "diagnosis", "outcome", "species"),
    *("klasse", "classe", "clase", "diagnose", "класс", "클래스", "类别", "標籤", "标签", "クラス"),
)
_OUTCOME_WORDS = {"survived", "survival", "died", "death", "dead", "deceased", "mortality", "relapse", "recurrence"}
_OUTCOME_WORDS |= {"malignant", "responder", "churn", "churned", "attrition", "fraud", "spam", "edible", "poisonous"}
_RESULT_WORDS = {"y", "result", "status", "response", "disease", "phenotype", "event", "decision", "dx"}
_GROUPING_WORDS = {"category", "type", "subtype", "group", "variety", "cultivar", "grade", "condition", "treatment"}
_GROUPING_WORDS |= {"genotype", "gruppe", "groupe", "grupo"}
_LIKELY_CLASS_WORDS = _OUTCOME_WORDS | _RESULT_WORDS - {"y"} | _GROUPING_WORDS
_COVARIATE_WORDS = {"sex", "gender", "race", "ethnicity", "batch", "replicate", "rep", "instrument", "operator"}
_COVARIATE_WORDS |= {"site", "centre", "center", "plate", "run", "block"}
_FILLER_WORDS = {"name", "code", "id", "no", "true", "actual", "final", "variable", "value"}
_COUNTER_WORDS = {"no", "nr", "num", "number", "#", "index", "idx", "row", "rownames", "obs", "serial", "key", "code"}
_COUNTER_WORDS |= {"sample", "case", "record", "patient", "subject", "participant", "specimen", "unnamed", "name"}
_SUBJECT_WORDS = {"patient", "subject", "subj", "participant", "volunteer", "person", "individual", "donor", "speaker"}
_SUBJECT_WORDS |= {"animal", "mouse", "rat", "sample", "specimen", "proband", "paciente", "환자", "患者"}
_SUBJECT_ID = re.compile(rf"({'|'.join(_SUBJECT_WORDS)}|usubj|case|record|pat|pt|p)?(id|번호|编号|番号)|mrn")
_TAG_WORDS = {"id", "identifier", "no", "nr", "num", "number", "#", "code", "name"}
_SCALE_WORDS = {"time", "t", "second", "minute", "hour", "day", "week", "month", "year", "age", "dose", "depth"}
_REMARK_WORDS = {"notes", "comment", "comments", "remark", "remarks", "bemerkung", "kommentar", "비고", "备注", "備考"}
_PERSONAL_WORDS = {
    "name",
    "names",
    "surname",
    "forename",
    "firstname",
    "lastname",
    "address",
    "street",
    "email",
    "phone",
}
_PERSONAL_WORDS |= {
    "vorname",
    "nachname",
    "adresse",
    "nom",
    "nombre",
    "이름",
    "성명",
    "주소",
    "姓名",
    "地址",
    "氏名",
    "住所",
}
_DATE_WORD = re.compile(r"(birth|start|end|visit)?date|dob|birthday|\w*datum|fecha|.*(날짜|日期|日付)")
_DATE_HINTS = {"day", "time", "timestamp", "born", "birth", "admitted", "admission", "discharged", "discharge", "visit"}
_ID_WORD = re.compile(r"(sample|case|record|patient|subj|subject|p|u)?id|identifier|mrn|.*(번호|编号|序号|番号)")
_CODE = re.compile(r"[^\d<>≤≥]*[^\W\d_][\s_#.-]?\d+\w*|\d+|\d+[^\W\d_]\d+")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?", re.ASCII)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|#")


@lru_cache(limits.MAX_COLUMNS)  # each name is asked about many times
def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def class_rank(name: str) -> int | None:
    """0 for the name that most plainly means the class; None for one that does not."""
    words = [] if _DIGIT.search(name) else [word for word in _words(name) if word not in _FILLER_WORDS]
    if not words:
        return None
    words = [word.removesuffix("s") if word in ("labels", "targets") else word for word in words]
    return min(map(_CLASS_WORDS.index, words)) if set(words) <= set(_CLASS_WORDS) else None


def is_class_name(name: str) -> bool:
    return class_rank(name) is not None


def hints_at_class(name: str) -> bool:
    return name.lower() == "y" or any(word in _LIKELY_CLASS_WORDS or word in _CLASS_WORDS for word in _words(name))


def is_outcome_name(name: str) -> bool:
    return last_word(name) in _OUTCOME_WORDS


def is_result_name(name: str) -> bool:
    return last_word(name) in _RESULT_WORDS


def is_covariate_name(name: str) -> bool:
    """What a study records about its cases and its runs, but seldom asks for."""
    return last_word(name) in _COVARIATE_WORDS


def last_word(name: str) -> str:
    return "".join(_telling_words(name)[-1:])


def is_one_word(name: str) -> bool:
    return len(_telling_words(name)) == 1 and not any(map(str.isdigit, name.partition("(")[0]))


def _telling_words(name: str) -> list[str]:
    return [word for word in _words(name.partition("(")[0]) if word not in _FILLER_WORDS and word not in ("is", "has")]


def numbered(name: str) -> tuple[str, float | None]:
    """The name with # for its first number, and that number."""
    match = _NUMBER.search(name)
    if not match:
        return name, None
    return f"{name[: match.start()]}#{name[match.end() :]}", float(match[0].replace(",", "."))


def is_id_name(name: str) -> bool:
    words = _words(name)
    is_old_index = name.startswith("Unnamed: 0")  # pandas read its own row numbers back in
    return is_old_index or ("(" not in name and any(map(_ID_WORD.fullmatch, words[:1] + words[-1:])))


def is_subject_name(name: str) -> bool:
    """Names such as “patient” and “Study subject ID”, but not “patient age”, “sample 2” or “site ID”."""
    if any(map(str.isdigit, name)):
        return False
    words = _words(name)
    untagged = [word for word in words if word not in _TAG_WORDS]
    if untagged and untagged[-1] in _SUBJECT_WORDS:
        return len(untagged) == 1 or words[-1] in _TAG_WORDS
    return bool(_SUBJECT_ID.fullmatch("".join(words)))


def is_personal_name(name: str) -> bool:
    """Names of columns that tell who or where someone is."""
    return not _PERSONAL_WORDS.isdisjoint(_words(name)) or is_subject_name(name)


def is_remark_name(name: str) -> bool:
    return not _REMARK_WORDS.isdisjoint(_words(name)[-1:])


def is_bookkeeping_name(name: str) -> bool:
    """A fold of cross-validation, or the status that REDCap adds to each form."""
    return _words(name) in (["fold"], ["kfold"], ["cv", "fold"]) or name.endswith("_complete")


def is_counter_name(name: str) -> bool:
    """Names such as “No.” and “sample number”, which a measurement can have too."""
    words = _words(name)
    return bool(words) and set(words) <= _COUNTER_WORDS


def is_date_name(name: str) -> bool:
    return any(_DATE_WORD.fullmatch(word) for word in _words(name))


def hints_at_date(name: str) -> bool:
    """Names that a date may have, but a count of days or a measurement too."""
    return not _DATE_HINTS.isdisjoint(_words(name))


def is_cycles_name(name: str) -> bool:
    """The cycle at which a PCR crosses its threshold."""
    return not {"ct", "cq", "cp", "crt"}.isdisjoint(re.split(r"[\W_]+", name.lower()) + _words(name))


def is_scale_name(name: str) -> bool:
    """Names of measurements that may well run 1, 2, 3."""
    return "(" in name or any(word.removesuffix("s") in _SCALE_WORDS for word in _words(name))


def are_codes(labels: Sequence[str]) -> bool:
    """Labels such as S1, 007 and “mouse 12”, but not 10-14 or “over 60”."""
    probe = labels[:100]
    return sum(bool(_CODE.fullmatch(label[:40])) for label in probe) > 0.9 * len(probe)
