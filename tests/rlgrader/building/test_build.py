"""What a build refuses, what it leaves alone, and what it notices."""

import json
import shutil
from contextlib import suppress

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from rlcourse.errors import CourseError
from rlgrader.building import build
from tests.support.authoring import DECLARATION, MISTAKES, NAME, SEED, SOURCE, built_course, graded
from tests.support.courses import run

RELEASE = f"release/{NAME}/{NAME}.ipynb"
PUBLIC, HIDDEN = (
    DECLARATION.replace("__init__.py", "public.npz"),
    MISTAKES.replace("__init__.py", "hidden.npz"),
)
BEGIN, END = "    ### BEGIN SOLUTION\n", "\n    ### END SOLUTION"
LOOP = "for reward in rewards:\n    estimates.append(update(estimates[-1], reward, step_size))"
DRAFT = f"estimates = [0.0]\n{LOOP}\nreturn estimates[1:]"


@pytest.fixture
def author(shared, tmp_path):
    return built_course(shared).copy(tmp_path / "my course é")


def rewriting(name, *texts):
    return lambda author: [author.rewrite(name, *pair) for pair in zip(texts[::2], texts[1::2], strict=True)]


def adding(cell):
    return lambda author: author.change(lambda cells: cells.append(cell))


def mistake(old, new):
    return lambda author: author.replace(
        MISTAKES, "\n]", f'\n    Mistake("track", "another", {{{old!r}: {new!r}}}, "Other advice."),\n]'
    )


def endless_mistake(author):
    mistake("return estimates", "while True: pass\n    return estimates")(author)
    author.replace(DECLARATION, "shown=", "cpu_seconds=0.05, shown=")


def pasted_with_its_id(author):
    notebook = json.loads((author.root / SOURCE).read_text())
    notebook["cells"].append(notebook["cells"][0])
    author.write(SOURCE, json.dumps(notebook))


def marked_as_given(author):
    rewriting("track-answer", BEGIN, "", END, "")(author)
    author.set_role("track-answer", solution=False)


SOURCE_ERRORS = {
    "an unclosed solution delimiter": (rewriting("track-answer", END, ""), "cell 5 (track-answer) needs one END SOLUTION"),
    "an unopened solution delimiter": (rewriting("track-answer", BEGIN, ""), "cell 5 (track-answer) needs one END"),
    "an unclosed hidden region": (rewriting("update", "### END HIDDEN TESTS", ""), "cell 4 (update) needs one END HIDDEN"),
    "delimiters in lower case": (rewriting("update", "HIDDEN TESTS", "hidden tests"), "cell 4 (update) has `### BEGIN hidden"),
    "a duplicate id": (adding(graded("update", "assert update(1, 1, 1) == 1", 1)), "cell 4 (update) shares its id with cell 7"),
    "a duplicate Jupyter id": (pasted_with_its_id, "cell 1 (title) shares its id with cell 7"),
    "no test cell": (lambda author: author.delete("track"), "no test cell: add one with that id under cell 5 (track-answer)"),
    "no declaration": (lambda author: author.replace(DECLARATION, "(TRACK,)", "()"), "cell 6 (track) calls `lesson.check`"),
    "declared twice": (lambda author: author.replace(DECLARATION, "(TRACK,)", "(TRACK, TRACK)"), "track is declared twice"),
    "a need that is not declared": (lambda author: author.replace(DECLARATION, "shown=", "needs=('update',), shown="), "track needs update"),
    "no points": (lambda author: author.change_cell("track", lambda cell: cell.metadata.nbgrader.pop("points")), "cell 6 (track) is graded but has no points"),
    "an answer that grading would skip": (lambda author: author.change_cell("track-answer", lambda cell: cell.metadata.update(tags=["demonstration"])), "cell 5 (track-answer) is an answer or a test"),
    "a solution under its delimiters": (rewriting("track-answer", END, "", BEGIN, BEGIN + END + "\n"), "cell 5 (track-answer) has nothing between"),
    "a solution above its delimiters": (rewriting("track-answer", BEGIN, "", END, f"\n{BEGIN}    pass{END}"), "cell 5 (track-answer) has its solution outside"),
    "a plain test's solution above its delimiters": (rewriting("update-answer", BEGIN, "", END, f"\n{BEGIN}    pass{END}"), "the release passes cell 4 (update)"),
    "a solution in a given cell": (marked_as_given, "cell 5 (track-answer) holds the answer to track"),
    "delimiters in a given cell": (lambda author: author.set_role("update-answer", solution=False), "cell 3 (update-answer) has a SOLUTION region"),
    "a draft in comments": (adding(new_code_cell("# " + DRAFT.replace("\n", "\n# "), id="draft")), "cell 7 (draft) shows the solution of cell 5"),
    "the solution as a hint": (adding(new_markdown_cell(f"```\n{DRAFT}\n```", id="hint")), "cell 7 (hint) shows the solution of cell 5"),
    "a test cell copied from another": (rewriting("track", 'lesson.check("track")', 'lesson.check("update")'), "cell 6 (track) checks update"),
    "an assert that would not count": (rewriting("track", "### END", "assert track([], 1) == []\n### END"), "cell 6 (track) is graded by its declaration"),
    "the hidden check in the open": (rewriting("track", "### BEGIN HIDDEN TESTS", "", "### END HIDDEN TESTS", ""), "cell 6 (track) uses rlgrader"),
    "a notebook copied from another": (lambda author: author.replace(SOURCE, NAME, "03_dqn"), "opens the lesson 03_dqn"),
    "a syntax error in a solution": (rewriting("track-answer", "[0.0]", "[0.0"), "of cell 5 has a syntax error"),
    "a plain test that the solution fails": (rewriting("update", "== 3", "== 4"), "the solution fails cell 4 (update)"),
    "an edit that no longer applies": (rewriting("track-answer", "[1:]", "[1::1]"), "track: 'one step late' no longer applies"),
    "a mistake that passes": (mistake("[0.0]", "[0]"), "the mistake 'another' passes every case"),
    "mistakes that look alike": (mistake("[1:]", "[0:-1]"), "no case tells the mistakes 'one step late' and 'another' apart"),
    "a mistake that only crashes": (mistake("[0.0]", "[]"), "the mistake 'another' only raises errors"),
    "a mistake that never ends": (endless_mistake, "the mistake 'another' does not end"),
    "a mistake of a dropped exercise": (lambda author: author.replace(MISTAKES, '"track"', '"gone"'), "listed for gone"),
    "an empty seed": (lambda author: author.write(SEED, "\n"), "seed.txt must hold text"),
    "names that differ only in number": (lambda author: author.write("source/08_bandits/08_bandits.ipynb", ""), "share its cases with 08_bandits"),
}  # fmt: skip


@pytest.mark.parametrize(("damage", "message"), SOURCE_ERRORS.values(), ids=SOURCE_ERRORS)
def test_an_error_in_the_source_stops_the_build_and_is_named(author, damage, message):
    damage(author)
    before = author.files()
    said = author.rlgrader("build", succeeds=False)
    assert said.startswith(f"Error: {NAME}")
    assert message in said
    assert author.files() == before


def test_nbgraders_own_command_stops_at_such_an_error_too(author):
    author.rewrite("update", "HIDDEN TESTS", "hidden tests")
    before = author.files()[RELEASE]
    assert "cell 4 (update)" in run(
        "nbgrader", "generate_assignment", NAME, "-f", cwd=author.root, succeeds=False
    )
    assert author.files()[RELEASE] == before


def use_a_constant(author):
    author.replace(SOURCE, "import rlcourse", r"START = 0.0\nimport rlcourse")
    author.rewrite("track-answer", "[0.0]", "[START]")
    author.rlgrader("build")
    author.replace(SOURCE, "START = 0.0", "START = 1.0")


STALE = {
    "the solution": (rewriting("track-answer", "[0.0]", "[1.0]"), [PUBLIC, HIDDEN]),
    "a given constant": (use_a_constant, [RELEASE, PUBLIC, HIDDEN]),
    "a hidden assert": (rewriting("update", "(4, 0, 0.25) == 3", "(8, 0, 0.25) == 6"), [PUBLIC, HIDDEN]),
    "the cases": (lambda author: author.replace(DECLARATION, "(1, 2, 5)", "(1, 2, 5, 7)"), [PUBLIC, HIDDEN]),
    "the points": (lambda author: author.set_role("track", points=5), [RELEASE, PUBLIC, HIDDEN]),
    "a damaged file": (lambda author: author.write(HIDDEN, "<<<<<<< HEAD"), [HIDDEN]),
}


@pytest.mark.parametrize(("change", "stale"), STALE.values(), ids=STALE)
def test_stale_fixtures_grade_nobody_and_check_lists_them_without_changing_anything(author, change, stale):
    change(author)
    before = author.files()
    assert f"Stale: {', '.join(stale)}. Run" in author.rlgrader("build", "--check", succeeds=False)
    assert author.files() == before
    said = author.rlgrader("grade", NAME, RELEASE, "--out", "grades", succeeds=False)
    assert "run `rlgrader build`" in said
    assert not (author.root / "grades" / "grades.json").exists()


def test_corrected_prose_changes_the_release_alone(author):
    author.rewrite("title", "estimat.", "estimate.")
    author.rlgrader("build")
    before = author.files()
    author.rewrite("title", "estimate.", "average.")
    author.rlgrader("build")
    changed = {name for name, content in author.files().items() if content != before[name]}
    assert changed == {
        SOURCE,
        RELEASE,
        "build/built.json",
        "dist/rlcourse-kit.zip",
        f"dist/gradescope/{NAME}.zip",
    }


@pytest.mark.parametrize(("error", "kept"), [(1e-9, True), (1e-3, False)])
def test_a_build_keeps_fixtures_that_differ_only_as_machines_do(author, error, kept):
    hidden = author.private.hidden
    hidden.keys["track"].accepted[0][0].values["estimates"] += error
    (author.root / HIDDEN).write_bytes(hidden.to_bytes())
    author.write(RELEASE, author.files()[RELEASE].decode().replace("\n", "\r\n"))
    before = author.files()
    author.rlgrader("build", "--check", succeeds=kept)
    author.rlgrader("build")
    assert (author.files()[HIDDEN] == before[HIDDEN]) == kept
    assert author.files()[RELEASE] == before[RELEASE]


def test_a_build_skips_what_is_built_until_an_input_or_an_output_changes(author, monkeypatch):
    built, real = [], build.make_keys
    monkeypatch.setattr(build, "make_keys", lambda *job: built.append(job) or real(*job))
    author.rlgrader("build")
    assert author.rlgrader("build") == "Everything is up to date.\n"
    author.rlgrader("build", "--check")
    assert len(built) == 1

    (author.root / "dist/rlcourse-kit.zip").unlink()
    assert "wrote dist/rlcourse-kit.zip" in author.rlgrader("build")
    assert len(built) == 1
    author.replace("rlcourse/scoring/scorer.py", "class Score:", "class Points:")
    author.rlgrader("build", "--check")
    assert len(built) == 2


def another_assignment(author):
    author.write("source/08_more/08_more.ipynb", author.files()[SOURCE].decode().replace(NAME, "08_more"))
    author.write(DECLARATION.replace("bandits", "more"), author.files()[DECLARATION].decode())


UNFIT = {
    "a solved copy": (lambda author: shutil.copy(author.root / SOURCE, author.root / "release" / NAME / "try.ipynb"), "try.ipynb would reach students"),
    "a release solved in place": (lambda author: author.replace(RELEASE, "raise NotImplementedError()", "return 1"), "was edited by hand"),
    "stale fixtures": (rewriting("track-answer", "[0.0]", "[1.0]"), f"{NAME} are older than what they are made from"),
    "a release without a source": (lambda author: shutil.rmtree(author.root / "source" / NAME), "has no source notebook"),
}  # fmt: skip


@pytest.mark.parametrize(("change", "message"), UNFIT.values(), ids=UNFIT)
def test_building_one_assignment_never_packs_another_that_is_unfit(author, change, message):
    another_assignment(author)
    change(author)
    kit = author.files()["dist/rlcourse-kit.zip"]
    assert message in author.rlgrader("build", "08_more", succeeds=False)
    assert author.files()["dist/rlcourse-kit.zip"] == kit


def test_a_change_to_the_code_that_drivers_share_makes_fixtures_stale(author, tmp_path):
    def rlgrader(*arguments, **options):
        installed = f"{author.root}:{author.root / 'autograder'}"
        return run("rlgrader", *arguments, cwd=author.root, PYTHONPATH=installed, **options)

    author.replace("rlcourse/checks/models.py", "SPARE_ROWS = 2", "SPARE_ROWS = 3")
    grade = ("grade", NAME, RELEASE, "--out", tmp_path / "grades")
    assert "older than what they are made from" in rlgrader(*grade, succeeds=False)
    for command in (grade, ["build"]):
        assert "is not the code that is installed" in author.rlgrader(*command, succeeds=False)


@pytest.mark.parametrize("path", ["bandits/data/arms.txt", "shared.py", "dqn/model.py"])
def test_data_shared_modules_and_imported_declarations_count_too(author, path):
    author.replace(DECLARATION, "def track_cases", "# from ..dqn import model\ndef track_cases")
    before = author.private.fingerprint(), author.private.code_digest()
    author.write("rlcourse/assignments/ppo/loss.py", "")
    assert (author.private.fingerprint(), author.private.code_digest()) == before
    author.write(f"rlcourse/assignments/{path}", "")
    with suppress(CourseError):  # A new shared module is refused at once, as it is not installed.
        assert (author.private.fingerprint(), author.private.code_digest()) != before
