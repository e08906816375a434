"""The demo's class, and its report and feedback in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect

from rlcourse.notebooks.notebook import Cell
from rlgrader import demo
from rlgrader.samples import notebook_bytes, solved
from tests.support.classes import ASSIGNMENT, falling_lander, graded, grades_in, lay_out
from tests.support.courses import FIRST, private_of

SCRIPT = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def out(shared):
    def make(folder):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(demo, "ORDINARY", 4)
            download, gradebook = demo.write_sample_class(ASSIGNMENT, falling_lander(), folder)
        graded(download, folder / "grades", gradebook=gradebook)

    return shared.once("sample-class", make) / "grades"


def show(page, path):
    """Open a page, which must ask for no other file and fit a phone's screen."""
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 420, "height": 900})
    page.goto(path.as_uri())
    assert len(requests) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_damaged_and_hostile_work_earns_what_it_should(out):
    scores = [one["score"] if one["status"] == "graded" else None for one in grades_in(out).values()]
    assert scores[4:8] == [75, 75, 75, 63]
    assert scores[8:15] == [20, 41, 61, 0, 75, None, None]
    assert scores[15:] == [67, 63, 67, 67, 67, None, 75]


def test_the_report_says_what_to_teach_again_and_who_needs_a_person(out, page):
    grades = grades_in(out)
    show(page, out / "report.html")
    expect(page.locator("#figures")).to_contain_text("19graded, of 22 students")
    assert sum(int(count or 0) for count in page.locator("#spread b").all_inner_texts()) == 19
    passed = sum(one["exercises"][5]["status"] == "passed" for one in grades.values())
    expect(page.locator("#exercises tr", has_text="softmax")).to_contain_text(f"{100 * passed // 19}%")
    assert page.locator("#attention a").all_inner_texts() == [
        f"student-{n}" for n in (12, 14, 15, 16, 17, 19, 21)
    ]
    assert page.locator("#leads a").all_inner_texts() == [f"student-0{n}" for n in (7, 8, 5, 6)]
    means = [float(text) for text in page.locator(".leaderboard td:last-child").all_inner_texts()]
    assert len(means) == 10 and means == sorted(means, reverse=True)
    expect(page.locator("#gradebook")).to_contain_text("student-23")

    row = page.locator("#mistakes tr", has_text="mask missing")
    made_by = [name for name, one in grades.items() if one["exercises"][6]["mistake"] == "mask missing"]
    assert row.locator("a").all_inner_texts() == made_by
    row.get_by_text("student-08").click()
    expect(page.locator("#score")).to_have_text("63 / 100")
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
