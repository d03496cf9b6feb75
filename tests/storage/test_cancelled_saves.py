import pytest

from lvqstudio.parallel.cancellation import cancellable
from lvqstudio.storage.files import write_bytes, write_pair


@pytest.mark.parametrize("as_pair", [False, True])
def test_a_cancelled_save_leaves_the_earlier_files_though_its_writer_never_looks(as_pair, tmp_path):
    pair = [tmp_path / "main", tmp_path / "companion"]
    for path in pair:
        path.write_bytes(b"earlier")

    def write(stream):
        stream.write(b"later")

    def save():
        return write_pair(pair[0], write, pair[1], write) if as_pair else write_bytes(pair[0], b"later")

    with cancellable(lambda: True):
        save()
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"] * 2
