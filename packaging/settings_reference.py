"""Write docs/settings.md from the catalogue. Run as `python packaging/settings_reference.py`."""

from pathlib import Path

from lvqstudio.catalogue.domains import OneOf
from lvqstudio.catalogue.kinds import CASE_KINDS
from lvqstudio.catalogue.settings import SETTINGS, Setting, Settings, as_text
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.phrases import joined

PAGE = Path(__file__).resolve().parent.parent / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

The Train page shows those settings that the chosen method uses. The name after each label is the one for the
[command line](command-line.md) and for [Python](python.md).
"""


def values(setting: Setting) -> str:
    allowed = setting.domain.expected
    if isinstance(setting.domain, OneOf):
        labels = setting.domain.labels.items()
        allowed = "one of " + ", ".join(name if text.lower() == name else f"{name} ({text})" for name, text in labels)
    defaults = [as_text(setting, getattr(Settings(), setting.name))]
    own = {each.title: each.defaults[setting.name] for each in VARIANTS.values() if setting.name in each.defaults}
    for value in dict.fromkeys(own.values()):
        defaults.append(f"{as_text(setting, value)} for {joined(title for title in own if own[title] == value)}")
    return f"{allowed[0].upper()}{allowed[1:]}. Default: {'; '.join(defaults)}."


def users(setting: Setting) -> str:
    using, others = ([v.title for v in VARIANTS.values() if (setting.name in v.uses) is uses] for uses in (True, False))
    methods = ", ".join(using) if len(using) <= len(others) else f"all but {', '.join(others)}" if others else "all"
    kinds = [kind.name for kind in CASE_KINDS if any(setting.name in each.uses_on(kind) for each in VARIANTS.values())]
    return f"{methods}; only on {' and '.join(kinds)}" if len(kinds) < len(CASE_KINDS) else methods


def page() -> str:
    return INTRODUCTION + "".join(
        f"\n## {each.label} `{each.name}`\n\n{each.help}\n\n- {values(each)}\n- Methods: {users(each)}.\n"
        for each in SETTINGS.values()
    )


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
