"""How a project names a method, its settings and the way that it is tested. Runs and comparisons share these."""

from dataclasses import asdict

from lvqstudio.catalogue.settings import SETTINGS, Settings
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.storage.project.archive import Codec
from lvqstudio.storage.project.codecs import word

PLANS = ("cross-validation", "leave-one-out", "fold column", "split", "whole model")
VARIANT = word(VARIANTS)
SETTINGS_BY_NAME = Codec(
    lambda settings, _: asdict(settings),
    lambda body, _: Settings(**{name: SETTINGS[name].parse(value) for name, value in body.items() if name in SETTINGS}),
)
