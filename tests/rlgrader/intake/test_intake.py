"""Whatever files arrive, the result is a right grade or a clear refusal."""

import io
import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlcourse.checks.loading import load_definitions
from rlcourse.errors import CourseError
from rlcourse.experiments.run import Run
from rlcourse.notebooks.notebook import Cell
from rlgrader.classroom.records import concerns_about
from rlgrader.intake.submission import take_in
from tests.support.courses import FIRST, NAMES, private_of, run
from tests.support.habits import PRIVATE, RELEASE
from tests.support.uploads import BLANK, NAME, ONE_MISTAKE, SOLVED, UPLOADS, Upload, result, zipped


def everything_said(grade):
    return "\n".join([*grade.notes, *(one.verdict.message for one in grade.scores)])


@pytest.mark.parametrize("case", UPLOADS)
def test_an_upload_gets_its_right_result(grader_for, case, tmp_path):
    upload = UPLOADS[case]
    grade, _ = grader_for(FIRST).grade_entry("student", upload.write(tmp_path / "student"))
    assert (grade.score, grade.status) == (upload.score, "graded" if upload.gradable else "not gradable")
    assert upload.says in everything_said(grade)


@pytest.mark.parametrize("other", [name for name in NAMES if name != FIRST])
def test_another_assignments_notebook_scores_zero_and_is_named(grader_for, other, tmp_path):
    folder = Upload({NAME: private_of(other).source_path.read_bytes()}, 0).write(tmp_path / "student")
    grade, _ = grader_for(FIRST).grade_entry("student", folder)
    assert grade.score == 0
    assert f"the notebook of {other}" in everything_said(grade)


UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from rlcourse.course import Course
from rlcourse.errors import CourseError
from rlgrader.intake.submission import take_in
resource.setrlimit(resource.RLIMIT_AS, (600 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for entry in sorted(Path(sys.argv[1]).iterdir()):
    try:
        print(entry.name, "read", len(take_in(entry, Course.installed().assignment("01")).notebook.cells))
    except CourseError as problem:
        print(entry.name, problem)
"""


@pytest.mark.slow
def test_input_at_and_past_the_limits_fits_in_capped_memory_and_time(tmp_path):
    def with_output(text):
        return b'{"cells": [{"cell_type": "code", "source": "", "outputs": [{"text": ' + text + b"}]}]}"

    bomb = io.BytesIO()
    with (
        zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open(NAME, "w") as member,
    ):
        for _ in range(700):
            member.write(b" " * 2**20)
    cases = {
        "bomb.zip": bomb.getvalue(),
        "large.ipynb": with_output(b'"' + b"x" * 49 * 2**20 + "🌙".encode() + b'"'),
        "lines.ipynb": with_output(b"[" + b'"step 1\\n",' * 2_000_000 + b'""]'),
        "objects.ipynb": with_output(b"[" + b"{}," * 15_000_000 + b"0]"),
        "several.zip": zipped({f"{n}.ipynb": with_output(b'"' + b"x" * 45 * 2**20 + b'"') for n in range(6)}),
    }
    for name, content in cases.items():
        (tmp_path / name).write_bytes(content)
    said = dict(line.split(" ", 1) for line in run("python", "-c", UNDER_A_CAP, tmp_path).splitlines())
    assert "over 50 MB" in said["bomb.zip"]
    assert said["large.ipynb"] == said["lines.ipynb"] == "read 1"
    assert "clear the outputs" in said["objects.ipynb"]
    assert "MB unpacked" in said["several.zip"]


def damaged(original):
    """`original` with a few stretches replaced by other bytes."""
    splices = st.lists(
        st.tuples(st.integers(0, len(original)), st.integers(0, 30), st.binary(max_size=8)), max_size=4
    )

    def splice(changes):
        content = original
        for start, length, replacement in changes:
            content = (
                content[:start]
                + (replacement.ljust(length, b"\xff") if start % 2 else replacement)
                + content[start + length :]
            )
        return content

    return splices.map(splice)


json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=4) | st.just("\ud800"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["cells", "cell_type", "source", "outputs", "data", "text/html", "metadata", "id"]
            ),
            inner,
        )
    ),
    max_leaves=12,
)
SMALL = b'{"cells": [{"cell_type": "code", "source": ["def softmax(): 0"], "metadata": {}, "outputs": []}]}'


@settings(max_examples=300)
@given(
    st.tuples(
        st.just(NAME),
        damaged(SMALL) | st.binary() | json_values.map(lambda value: json.dumps({"cells": [value]}).encode()),
    )
    | st.tuples(st.just("hw.zip"), damaged(zipped({NAME: SMALL, "results/lander.npz": b"PK"})))
)
def test_no_bytes_crash_the_intake(tmp_path_factory, file):
    path = tmp_path_factory.getbasetemp() / file[0]
    path.write_bytes(file[1])
    try:
        said = " ".join(take_in(path, PRIVATE.assignment).notes)
    except CourseError as refusal:
        said = str(refusal)
        assert ": " in said, "a refusal says what to do"
    assert said.encode().decode() == said


@settings(max_examples=200)
@given(damaged(result()))
def test_no_bytes_crash_the_reading_of_a_result(content):
    with suppress(CourseError):
        assert Run.from_bytes(content).weights[0]["W"].shape == (8, 4)


@settings(max_examples=100)
@given(
    st.sampled_from([cell.source for cell in RELEASE if "def " in cell.source]).flatmap(
        lambda source: damaged(source.encode())
    )
)
def test_no_damage_to_one_cell_loses_the_definitions_in_another(source):
    cells = [Cell("code", source.decode(errors="replace")), Cell("code", "def answer(): return 42")]
    assert load_definitions(cells)["answer"]() == 42


def test_written_answers_alone_are_not_called_the_untouched_release(grader_for, tmp_path):
    written = BLANK.replace(b"YOUR ANSWER HERE", b"Because it bootstraps.")
    grade, _ = grader_for(FIRST).grade_entry(
        "student", Upload({NAME: written}, 0).write(tmp_path / "student")
    )
    assert (grade.score, grade.notes) == (0, ())


@pytest.mark.parametrize(
    ("files", "warnings"),
    [
        ({f"a/{NAME}": SOLVED, "a/copy.ipynb": ONE_MISTAKE}, 1),
        ({"a/copy.ipynb": ONE_MISTAKE, f"a/{NAME}": SOLVED}, 0),
        ({f"a/{NAME}": SOLVED, "a/copy.ipynb": SOLVED}, 0),
        ({"a/copy.ipynb": SOLVED, f"a/{NAME}": BLANK}, 0),
    ],
)
def test_only_a_real_doubt_about_the_notebook_goes_to_the_report(grader_for, tmp_path, files, warnings):
    grade, _ = grader_for(FIRST).grade_entry("student", Upload(files, 75).write(tmp_path / "student"))
    assert len(list(concerns_about(grade))) == warnings


def test_a_clean_notebook_comes_in_with_no_notes(tmp_path):
    assert take_in(Upload({NAME: SOLVED}, 75).write(tmp_path / "student"), PRIVATE.assignment).notes == ()
