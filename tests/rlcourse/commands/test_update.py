"""Carrying a student's work into a newer release."""

import json
import tracemalloc
from dataclasses import replace

import nbformat
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from rlcourse import Lesson
from rlcourse.commands.cli import main
from rlcourse.notebooks.notebook import Cell, Notebook, embed
from rlcourse.notebooks.release_record import ReleaseRecord, is_current, stamped, unstamped
from rlcourse.notebooks.updating import as_of, carry
from rlgrader.demo.submissions import notebook_bytes, solved
from rlgrader.intake.submission import take_in
from tests.support.courses import COURSE, FIRST, NAMES, copy_course, private_of
from tests.support.work import failures, grade_cells

STUB = "    # YOUR CODE HERE\n    raise NotImplementedError()"
EARLIER = [
    Cell("markdown", "# Halves\n\nA lesson.\n\nWith a tpyo.", "title"),
    Cell("code", 'import rlcourse\n\nlesson = rlcourse.Lesson("halves", globals())', "imports"),
    Cell("code", f'def half(x):\n    """Half of x.\n\n    Returns: an integer\n    """\n{STUB}', "answer"),
    Cell("code", 'lesson.check("half")', "half"),
    Cell("markdown", "Why halve?\n\nBe brief.\n\nVery brief.", "question"),
    Cell("markdown", "YOUR ANSWER HERE", "why"),
    Cell("markdown", "Hand it in.", "end"),
]
either_way = pytest.mark.parametrize("ids", [True, False], ids=["with metadata", "stripped"])


def edit(cells, changes):
    for old in changes:
        assert any(old in cell.source for cell in cells), old
    for old, new in changes.items():
        cells = [replace(cell, source=cell.source.replace(old, new)) for cell in cells]
    return cells


def released(cells):
    return stamped(cells, cells)


def saved(cells, ids):
    return [cell if ids else replace(cell, id="") for cell in cells]


def texts(mine, newer):
    return [one.cell.source for one in carry(mine, released(newer))]


WORK = {
    STUB: "    return x / 2",
    "YOUR ANSWER HERE": "Because.",
    "import rlcourse": "import math\nimport rlcourse",
}
FIXES = {
    "tpyo": "typo",
    "an integer": "a number",
    "Very brief.": "One line.",
    "globals())": "globals())\nTWO = 2",
}


@either_way
def test_the_corrections_and_the_work_both_arrive(ids):
    mine = edit(released(EARLIER), WORK)
    mine.insert(3, Cell("code", "half(3)", "scratch"))
    expected = [cell.source for cell in edit(edit(EARLIER, FIXES), WORK)]
    expected.insert(3, "half(3)")
    carried = carry(saved(mine, ids), released(edit(EARLIER, FIXES)))
    assert [one.cell.source for one in carried] == expected
    assert [one.cell.id for one in carried if one.released] == [cell.id for cell in EARLIER]


@either_way
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [({"an integer": "a float"}, {"an integer": "a number"}), ({}, {"half(x)": "half(number)"})],
    ids=["the same line", "a renamed argument"],
)
def test_where_they_collide_the_work_stands_and_the_correction_is_shown(ids, mine, theirs):
    work, newer = edit(released(EARLIER), WORK | mine), edit(EARLIER, theirs)
    kept, note = texts(saved(work, ids), newer)[2:4]
    assert kept == work[2].source
    assert newer[2].source in note


@either_way
def test_a_dropped_cell_goes_unless_the_student_worked_in_it(ids):
    newer = [*EARLIER[:2], Cell("code", "NEW = 1", "new"), *EARLIER[4:]]
    assert texts(saved(released(EARLIER), ids), newer) == [cell.source for cell in newer]
    found = texts(saved(edit(released(EARLIER), WORK), ids), newer)
    assert found[2:5] == ["NEW = 1", edit(EARLIER, WORK)[2].source, EARLIER[4].source]


@either_way
def test_a_deleted_stub_does_not_return_over_an_answer_typed_elsewhere(ids):
    mine = [Cell("code", "def half(y): return y / 2", "mine"), *released(EARLIER)]
    del mine[3:5]
    found = texts(saved(mine, ids), edit(EARLIER, FIXES))
    assert not any("NotImplementedError" in text for text in found)
    assert 'lesson.check("half")' in found


def test_without_the_record_nothing_of_the_students_is_overwritten():
    mine, newer = edit(EARLIER, WORK), edit(EARLIER, FIXES)
    found = texts(mine, newer)
    assert all(cell.source in found for cell in mine)
    assert any("With a typo." in text for text in found)


@given(st.data(), st.booleans())
def test_whatever_both_did_no_line_of_the_students_is_lost_or_reordered(data, ids):
    def scribbled(cells, word):
        cells = list(cells)
        for number in range(data.draw(st.integers(0, 6))):
            index = data.draw(st.integers(0, len(cells) - 1))
            lines = cells[index].source.split("\n")
            line = data.draw(st.integers(0, len(lines)))
            match data.draw(st.sampled_from(["line", "line", "cell", "delete", "move"])):
                case "line":
                    lines[line : line + data.draw(st.integers(0, 2))] = [f"# {word} {number}"]
                    cells[index] = replace(cells[index], source="\n".join(lines))
                case "cell":
                    cells.insert(index, Cell("code", f"# {word} {number}", f"{word}-{number}"))
                case "delete":
                    del cells[index]
                case "move" if word == "mine":
                    cells.append(cells.pop(index))
        return cells

    def own_lines(sources):
        return [line for source in sources for line in source.split("\n") if line.startswith("# mine")]

    mine = (
        [*scribbled(released(EARLIER)[:-1], "mine"), released(EARLIER)[-1]]
        if data.draw(st.booleans())
        else None
    )
    mine = mine or scribbled(EARLIER, "mine")
    found = texts(saved(mine, ids), scribbled(EARLIER, "theirs"))
    assert own_lines(found) == own_lines(cell.source for cell in mine)


@either_way
@pytest.mark.parametrize("name", NAMES)
def test_every_cell_of_a_solved_assignment_is_recognised(name, ids):
    release, mine = COURSE.assignment(name).release.cells, solved(private_of(name))
    assert ReleaseRecord.recorded_in(release) == ReleaseRecord.of(release)
    assert [one.cell.source for one in carry(saved(mine, ids), release)] == [
        unstamped(cell).source for cell in mine
    ]


def test_many_alike_cells_and_a_record_of_many_more_need_little_memory():
    record = released([Cell("markdown", "same", str(number)) for number in range(2000)])[-1]
    mine = (*[Cell("markdown", "same")] * 2000, record)
    tracemalloc.start()
    updated = as_of(released(EARLIER), mine)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert {cell.id for cell in EARLIER} <= {cell.id for cell in updated}
    assert peak < 10e6  # Comparing every pair takes 400 MB.


OLDER = {"Works for any positive tau": "Works for some tau", 'agent_config["gamma"]': "0.99"}


def work_on_an_earlier_release(changes=OLDER):
    release = COURSE.assignment(FIRST).release.cells
    return stamped(edit(solved(private_of(FIRST)), changes), edit(release, changes))


def rlcourse(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@either_way
def test_the_command_keeps_outputs_and_a_backup_and_says_what_it_did(tmp_path, ids):
    notebook = json.loads(
        notebook_bytes([*work_on_an_earlier_release(), Cell("code", "print('é')", "title")])
    )
    output = {"output_type": "display_data", "metadata": {}, "data": {"text/html": embed("lander", b"agent")}}
    next(node for node in notebook["cells"] if node["id"] == "experiment")["outputs"] = [output]
    for node in () if ids else notebook["cells"]:
        del node["id"], node["metadata"]
    path = tmp_path / "hw (1).ipynb"
    path.write_text(json.dumps(notebook, ensure_ascii=False), "utf-8-sig")
    before = path.read_bytes()
    assert f'rlcourse update "{path}"' in rlcourse("check", path).output

    assert "Cells corrected: 2; added: 0; your own, kept: 1." in rlcourse("update", path).output
    assert (tmp_path / "hw (1).ipynb.bak").read_bytes() == before
    updated = Notebook.parse(path.read_bytes(), "")
    assert updated.cells == (*solved(private_of(FIRST)), Cell("code", "print('é')", "own-1"))
    assert updated.embedded == (("lander", b"agent"),)
    nbformat.validate(json.loads(path.read_bytes()))
    assert take_in(tmp_path, COURSE.assignment(FIRST)).notebook.cells == updated.cells
    assert "rlcourse update" not in rlcourse("check", path).output
    assert "is already" in rlcourse("update", path).output

    path.write_bytes(before + b" ")
    rlcourse("update", path)
    assert sorted(backup.read_bytes() for backup in tmp_path.glob("*.bak")) == [before, before + b" "]


def test_a_trained_agent_outlives_the_cell_whose_output_holds_it(tmp_path):
    earlier = [*COURSE.assignment(FIRST).release.cells, Cell("code", "train()", "gone")]
    notebook = json.loads(notebook_bytes(released(earlier)))
    notebook["cells"][-1]["outputs"] = [{"data": {"text/html": embed("lander", b"agent")}}]
    (tmp_path / "hw.ipynb").write_text(json.dumps(notebook))
    rlcourse("update", tmp_path / "hw.ipynb")
    updated = Notebook.parse((tmp_path / "hw.ipynb").read_bytes(), "")
    assert "train()" not in updated.code
    assert updated.embedded == (("lander", b"agent"),)


@pytest.mark.parametrize("content", [b"", b'{"cells": [{"cell_ty', b'{"cells": []}'])
def test_what_is_no_assignment_is_refused_and_left_alone(tmp_path, content):
    (tmp_path / "hw.ipynb").write_bytes(content)
    result = rlcourse("update", tmp_path / "hw.ipynb")
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


def test_a_source_notebook_is_not_updated(tmp_path, monkeypatch):
    monkeypatch.chdir(copy_course(tmp_path, only=FIRST))
    assert "the course's own files" in rlcourse("update", f"source/{FIRST}/{FIRST}.ipynb").output


def test_a_notebook_says_when_the_package_is_from_another_build(capsys):
    release = COURSE.assignment(FIRST).release.cells
    stamp = ReleaseRecord.of(release).stamp
    assert any(f'release="{stamp}"' in cell.source for cell in release)
    Lesson(FIRST, {}, release=stamp)
    assert capsys.readouterr().out == ""
    Lesson(FIRST, {}, release="0123abcd")
    assert f"rlcourse update {FIRST}.ipynb" in capsys.readouterr().out


def test_the_stamp_alone_tells_of_another_build_and_no_mark_tells_nothing():
    release = released(edit(EARLIER, FIXES))
    assert not is_current(release, released(EARLIER)[:-1])
    assert is_current(release, EARLIER)
    assert as_of(release, tuple(released(EARLIER))) == tuple(release)


@either_way
def test_a_fault_in_the_given_code_of_an_earlier_release_costs_nothing(grader_for, ids):
    work = saved(work_on_an_earlier_release(), ids)
    assert failures(grade_cells(grader_for(FIRST), work)) == {}
    assert list(failures(grade_cells(grader_for(FIRST), map(unstamped, work)))) == ["agent_step", "agent_end"]


def test_an_answer_that_uses_a_name_from_an_earlier_release_still_passes(grader_for):
    work = work_on_an_earlier_release({"self.num_replay": "self.replays"})
    assert failures(grade_cells(grader_for(FIRST), work)) == {}
