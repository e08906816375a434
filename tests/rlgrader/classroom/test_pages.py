"""The demo's class, and its report and feedback in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from rlcourse.errors import CourseError
from rlcourse.notebooks.notebook import Cell
from rlgrader.classroom.pages.rendering import percent
from rlgrader.demo import sample_class as demo
from rlgrader.demo.submissions import notebook_bytes, solved
from tests.support.browsing import SCREENS, assert_legible, use_screen
from tests.support.classes import ASSIGNMENT, falling_lander, graded, grades_in, lay_out
from tests.support.courses import FIRST, private_of

SCRIPT = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def out(shared):
    def make(folder):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(demo, "ORDINARY", 4)
            demo.grade_sample_class(ASSIGNMENT, falling_lander(), folder)

    return shared.once("sample-class", make) / "grades"


def show(page, path):
    """Open a page, which must ask for no other file and fit a phone's screen."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 390, "height": 900})
    page.goto(path.as_uri())
    assert len(requests) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_damaged_and_hostile_work_earns_what_it_should(out):
    scores = [one["score"] if one["status"] == "graded" else None for one in grades_in(out).values()]
    assert scores[4:8] == [75, 75, 75, 63]
    assert scores[8:15] == [20, 41, 61, 0, 75, None, None]
    assert scores[15:] == [67, 63, 67, 67, 67, None, 75]


def test_the_report_says_what_to_teach_again_and_who_needs_a_person(out, page):
    grades = grades_in(out)
    show(page, out / "report.html")
    expect(page.locator("#figures")).to_contain_text("19graded, of 22 students")
    assert sum(int(count or 0) for count in page.locator("#spread b").all_inner_texts()) == 10
    passed = sum(one["exercises"][5]["status"] == "passed" for one in grades.values())
    expect(page.locator("#exercises tr", has_text="softmax")).to_contain_text(f"{100 * passed / 19:.1f}%")
    # Those with nothing come first, then those under 60%, and then work that only looks odd.
    assert [grades[f"student-{n:02}"]["score"] for n in (9, 10, 1)] == [20, 41, 55]
    assert page.locator("#attention a").all_inner_texts() == [
        f"student-{n:02}" for n in (12, 14, 15, 21, 9, 10, 1, 17, 16, 19)
    ]
    assert page.locator("#leads a").all_inner_texts() == [f"student-{n:02}" for n in (22, 22, 7, 8, 5, 6)]
    means = [float(text) for text in page.locator(".leaderboard td:last-child").all_inner_texts()]
    assert len(means) == 10 and means == sorted(means, reverse=True)
    expect(page.locator("#gradebook")).to_contain_text("student-23")

    row = page.locator("#mistakes tr", has_text="mask missing")
    made_by = [name for name, one in grades.items() if one["exercises"][6]["mistake"] == "mask missing"]
    assert row.locator("a").all_inner_texts() == made_by
    row.get_by_text("student-08").click()
    expect(page.locator("#score")).to_have_text("71 / 110")
    expect(page.locator("#td_error")).to_contain_text("terminal state")
    expect(page.locator("#td_error details pre")).to_be_visible()
    expect(page.locator("#results svg")).to_be_visible()


def test_a_feedback_page_stands_alone_and_names_nobody_else(out, page, tmp_path):
    show(page, tmp_path / shutil.copy(out / grades_in(out)["student-05"]["feedback"], tmp_path))
    assert page.locator("body").text_content().count("student-") == 1
    expect(page.get_by_text("late", exact=True)).to_be_visible()


def test_whatever_a_student_writes_stays_text(page, tmp_path):
    written = {"frozen": SCRIPT, "softmax-answer": f"def softmax(*_):\n    raise ValueError('{SCRIPT}')"}
    cells = [Cell(c.kind, written.get(c.id, c.source), c.id) for c in solved(private_of(FIRST))]
    graded(lay_out(tmp_path / "class", {f"{SCRIPT}.ipynb": notebook_bytes(cells)}), tmp_path / "out")
    for path in (tmp_path / "out").rglob("*.html"):
        show(page, path)
        expect(page.locator("body")).to_contain_text(SCRIPT)
        assert page.locator("img").count() == 0
    expect(page.locator("#softmax")).to_contain_text(f"ValueError: {SCRIPT}")


def test_feedback_shows_the_graded_answer_beside_a_later_version(page, tmp_path):
    cells = [*solved(private_of(FIRST)), Cell("code", "def softmax(*_):\n    return 'naive'")]
    graded(lay_out(tmp_path / "class", {"student.ipynb": notebook_bytes(cells)}), tmp_path / "out")
    show(page, next((tmp_path / "out" / "feedback").glob("*.html")))
    expect(page.locator("#softmax")).to_contain_text("np.exp")
    expect(page.locator("#softmax")).to_contain_text("'naive'")


def test_feedback_shows_the_helpers_and_modules_that_were_judged(page, tmp_path):
    code = [
        "def shift(values):\n    return values - largest(values)",
        "def largest(values):\n    return values.min()  # the fault",
        "from mine import SCALE\nOFFSET = 17",
        "def softmax(values, tau=1.0):\n    return shift(values) * SCALE + OFFSET",
    ]
    cells = [*ASSIGNMENT.release.cells, *(Cell("code", source) for source in code)]
    lay_out(
        tmp_path,
        {"class/a/hw.ipynb": notebook_bytes(cells), "class/a/mine.py": "SCALE = 23", "class/b.pdf": ""},
    )
    graded(tmp_path / "class", tmp_path / "out")
    show(page, tmp_path / "out" / "feedback" / "a.html")
    expect(page.locator("#softmax details")).to_contain_text("# the fault")
    for text in ("OFFSET = 17", "SCALE = 23"):
        expect(page.locator("#other-code")).to_contain_text(text)


def test_the_demo_shows_a_marked_answer_and_an_override_but_no_model_answer(out, page):
    show(page, out / grades_in(out)["student-03"]["feedback"])
    expect(page.locator("#why")).to_contain_text("was changed from 0 to 25: The lander was trained")
    for text in ("Question 2", "Why does room 1 learn nothing", "3 / 6", "Say what the risk is."):
        expect(page.locator("#frozen")).to_contain_text(text)
    expect(page.locator("#frozen .answer math").last).to_have_text("δ=0")
    assert "oscillate" not in page.content()


@pytest.mark.sampled
@pytest.mark.parametrize("screen", SCREENS, ids=str)
def test_the_report_reads_and_sorts_on_every_screen(out, page, screen):
    use_screen(page, *screen)
    page.goto((out / "report.html").as_uri())
    assert_legible(page)
    assert min(cell.bounding_box()["width"] for cell in page.locator("#attention td.reasons").all()) > 300

    finals = [one["final_score"] for one in grades_in(out).values()]
    scores = sorted(score for score in finals if score is not None)
    for expected in (scores, scores[::-1]):
        page.locator("#students").get_by_role("button", name="Final").click()
        shown = page.locator("#students td[data-label=Final]").all_inner_texts()
        assert shown == [f"{score:g}" for score in expected] + ["not yet"] * finals.count(None)
    page.locator("#attention").get_by_role("button", name="Student").click()
    assert (names := page.locator("#attention a").all_inner_texts()) == sorted(names)
    assert page.locator("#students th.tick").all_text_contents()[:2] == ["network_init", "network_forward"]
    assert not page.errors

    page.goto((out / grades_in(out)["student-03"]["feedback"]).as_uri())
    assert_legible(page)


def test_the_demo_leaves_a_real_course_file_alone(tmp_path):
    with pytest.raises(CourseError, match="write over"):
        demo.grade_sample_class(
            ASSIGNMENT, falling_lander(), lay_out(tmp_path, {"course.toml": "format = 1"})
        )


def test_only_all_is_a_hundred_percent():
    assert [percent(share) for share in (42 / 43, 0.9999, 1, 0.0001, 0)] == [
        "97.7%",
        "99.9%",
        "100%",
        "0.1%",
        "0%",
    ]
