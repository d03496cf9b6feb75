import pytest
from PySide6.QtWidgets import QLabel

from lvqstudio.storage.files import write_bytes


@pytest.mark.parametrize("name", ["con.lvqproj", "aux.csv"])
def test_the_window_says_why_windows_refuses_a_name(name, user, tmp_path, monkeypatch):
    monkeypatch.setattr("lvqstudio.storage.files._ON_WINDOWS", True)
    user.open("iris")
    services, path = user.window.services, tmp_path / name
    if path.suffix == ".lvqproj":
        monkeypatch.setattr(services.dialogs, "save", lambda *_: path)
        user.window.projects.save()
    else:
        services.save(path, lambda _progress: write_bytes(path, b""))
    user.settle()
    assert any("for a device" in label.text() for label in services.banner.findChildren(QLabel))
    assert name not in [each.name for each in tmp_path.iterdir()]
