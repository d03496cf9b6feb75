import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from PySide6.QtGui import QFont

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where the offscreen platform finds no fonts, and takes the icons' for its default
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    QFont.insertSubstitutions("Sans Serif", ["Segoe UI", "Liberation Sans"])
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference files, which are not part of the project."""
    if not (folder := os.environ.get("LVQSTUDIO_SHARED")):
        pytest.skip("LVQSTUDIO_SHARED is not set")
    return Path(folder).resolve()
