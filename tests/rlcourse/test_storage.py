import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlcourse.checks.fixtures import Fixtures
from rlcourse.errors import CourseError
from rlcourse.storage import digest_files, npz_bytes, open_npz, zipped
from tests.support.courses import ROOT

CONTENT = npz_bytes(2, numbers=range(500))


@given(st.integers(0, len(CONTENT) - 1))
def test_a_file_that_is_cut_off_anywhere_gets_one_message(length):
    with (
        pytest.raises(CourseError, match=r"^It is cut off"),
        open_npz(CONTENT[:length], 2, "It {}".format) as file,
    ):
        file["numbers"]


def test_an_older_format_opens_and_a_newer_one_is_named():
    with open_npz(CONTENT, 3) as file:
        assert file["numbers"][-1] == 499
    with pytest.raises(CourseError, match="newer version"), open_npz(CONTENT, 1):
        pass


def test_fixtures_of_the_first_release_open_whole():
    fixtures = Fixtures.read(ROOT / "tests/support/first_release/fixtures.npz")
    assert (sum(fixtures.points.values()), len(fixtures.keys), fixtures.made_by) == (100, 6, "")
    assert "def iqm(" in fixtures.substitutes["iqm"]


def test_a_zip_has_its_members_and_their_modes():
    archive = zipfile.ZipFile(io.BytesIO(zipped({"run": b"1", "é/b": b"2"}, executable=["run"])))
    found = {one.filename: (archive.read(one), one.external_attr >> 16 & 0o777) for one in archive.infolist()}
    assert found == {"run": (b"1", 0o755), "é/b": (b"2", 0o644)}


def test_a_digest_of_files_ignores_line_endings_but_not_names(tmp_path):
    for name, content in {"a/x": b"1\n", "b/x": b"1\r\n", "b/y": b"1\n"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    first, windows, renamed = (digest_files([tmp_path / name]) for name in ("a/x", "b/x", "b/y"))
    assert first == windows != renamed
