"""`rlgrader mark`, as a real command with a real browser."""

import io
import random
import re
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from rlcourse.errors import CourseError
from rlgrader.classroom.decisions import read_marks
from rlgrader.classroom.marking.marker import Marker
from rlgrader.demo.submissions import notebook_bytes
from tests.support.browsing import SCREENS, assert_legible, use_screen
from tests.support.classes import ASSIGNMENT, WRITTEN, Folder, graded, lay_out, rows

TEXT = r"Answer of number {}: $\gamma < 1$ & <img src=x onerror=alert(1)> " + "long" * 40
STUDENTS = [f"pupil{number}" for number in range(4)]


def notebook(number, text=TEXT):
    picture = io.BytesIO()
    Image.new("RGB", (900 + number, 300), "teal").save(picture, "png")
    cells = [
        replace(c, source=text.format(number)) if c.id == "frozen" else c for c in ASSIGNMENT.release.cells
    ]
    return notebook_bytes(cells, {"corridor-picture": picture.getvalue()})


@pytest.fixture
def folder(shared, tmp_path):
    def make(root):
        lay_out(root, {f"class/{name}.ipynb": notebook(number) for number, name in enumerate(STUDENTS)})
        graded(root / "class", Folder(root).with_files(policy=WRITTEN).path)

    return Folder(shutil.copytree(shared.once("to-be-marked", make), tmp_path / "term"))


@pytest.fixture
def start(folder, tmp_path):
    """Returns the process and the page's address."""
    with ExitStack() as stack:

        def start(*options):
            command = ["rlgrader", "mark", folder.path, "--marker", "a", "--no-browser", *options]
            server = stack.enter_context(
                psutil.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(lambda: server.poll() is None and server.kill())
            return server, re.search(r"http\S+", server.stdout.readline())[0]

        yield start


def saved(folder, marker="a"):
    return [row[:4] for row in rows((folder.path / "marks" / f"{marker}.csv").read_text())[1:]]


def student_at(page, place):
    expect(page.locator("#heading")).to_have_text(f"Answer {place} of 4")
    return "pupil{}.ipynb".format(re.search(r"number (\d)", page.inner_text("#answer"))[1])


@pytest.mark.sampled
@pytest.mark.parametrize("screen", SCREENS, ids=str)
def test_the_page_shows_all_that_a_marker_needs_and_no_name(start, page, screen):
    requests, replies = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("response", lambda reply: replies.append(reply))
    use_screen(page, *screen)
    page.goto(address := start()[1])
    student = student_at(page, 1)
    for part, text in {
        "text": "Why does room 1",
        "model": "plus the discounted",
        "rubric": "Half of the",
    }.items():
        expect(page.locator(f"#{part}")).to_contain_text(text)
    expect(page.locator("#answer math")).to_have_text("γ<1")
    expect(page.locator("#answer")).to_contain_text("& <img src=x onerror=alert(1)>")
    expect(page.locator("#plots img")).to_have_js_property("naturalWidth", 900 + int(student[5]))
    assert_legible(page)
    assert all(url.startswith(address) for url in requests) and not page.errors
    assert not any(b"pupil" in reply.body() for reply in replies)

    page.get_by_role("button", name="Full").click()
    expect(page.locator("#status")).to_have_text("Saved")
    page.get_by_label("Show names").check()
    expect(page.locator("#name")).to_have_text(student)
    expect(page.locator("#points")).to_have_value("20")


def test_keys_give_points_and_comments_and_killing_the_server_loses_none(start, folder, page):
    server, address = start("--question", "frozen")
    page.goto(address)
    first = student_at(page, 1)
    page.keyboard.type("12.5c")
    expect(page.locator("#comment")).to_be_focused()
    page.keyboard.type("=Name the risk, ünder 5.")
    page.keyboard.press("Control+Enter")
    second = student_at(page, 2)
    page.keyboard.type("q7\n")
    third = student_at(page, 3)
    page.keyboard.type("21\n")
    expect(page.locator("#status")).to_contain_text("Not saved: give between 0 and 20 points")
    assert len(saved(folder)) == 2  # The "2" typed on the way to "21" is not saved.
    page.keyboard.press("f")
    expect(page.locator("#status")).to_have_text("Saved")
    assert student_at(page, 3) == third
    page.keyboard.press("n")
    fourth = student_at(page, 4)

    server.kill()
    comment = "'=Name the risk, ünder 5."
    marks = [
        [first, "frozen", "12.5", comment],
        [second, "frozen", "7", comment],
        [third, "frozen", "20", ""],
    ]
    assert saved(folder) == marks
    page.keyboard.type("3\n")
    expect(page.locator("#status")).to_contain_text("Not saved: rlgrader mark has stopped")
    expect(page.locator("#points")).to_have_value("3")

    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(start()[1])
    assert student_at(page, 4) == fourth
    page.keyboard.type("q0")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#points")).to_have_value("20")
    assert saved(folder) == [*marks, [fourth, "frozen", "0", comment]]
    items = {result.student.name: result.final.items["frozen"] for result in folder.finalised().results}
    assert (items[first].score, items[first].comment) == (12.5, comment[1:])


def test_another_markers_file_shows_as_it_arrives_and_a_conflict_is_named(start, folder, page):
    page.goto(start()[1])
    folder.with_files(
        marks_b=f"student,question,points,comment\n{student_at(page, 1)},frozen,4,<b>Thin</b>\n"
    )
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#others")).to_have_text("marks/b.csv, row 2: 4 points. <b>Thin</b>")
    page.keyboard.type("5")
    expect(page.locator("#questions")).to_contain_text("1 in conflict")


def test_it_listens_on_loopback_and_answers_only_to_its_token(start, folder):
    server, address = start()
    place = urlsplit(address)
    assert [one.laddr for one in server.net_connections()] == [("127.0.0.1", place.port)]

    def status(method, path):
        connection = HTTPConnection(place.netloc)
        connection.request(method, path, "{}" if method == "POST" else None)
        return connection.getresponse().status

    assert [status("GET", path) for path in ("/", "/wrong/", "/wrong/overview", "//overview")] == [
        404,
        403,
        403,
        403,
    ]
    assert [status("POST", path) for path in ("/wrong/answer", f"{place.path}answer")] == [403, 400]
    assert [status("GET", place.path + path) for path in ("overview", "plots/../class.json")] == [200, 404]


def ids_of(marker):
    return [answer["id"] for answer in marker.overview()["questions"][0]["answers"]]


def mark_all(marker, points):
    for id in ids_of(marker):
        marker.mark(id, "frozen", marker.answer(id, "frozen", False)["digest"], points, "")


def test_shares_cover_the_class_once_and_late_work_moves_nobody(folder):
    before = [ids_of(Marker(folder.path, "a", part=f"{part}/3")) for part in (1, 2, 3)]
    assert sorted(id for share in before for id in share) == ids_of(Marker(folder.path, "a"))
    graded(lay_out(folder.root, {"late.ipynb": notebook(9)}) / "late.ipynb", folder.path)
    after = [ids_of(Marker(folder.path, "a", part=f"{part}/3")) for part in (1, 2, 3)]
    assert sorted(len({*old} ^ {*new}) for old, new in zip(before, after, strict=True)) == [0, 0, 1]


def test_an_answer_that_is_handed_in_again_is_put_before_the_marker_again(folder):
    marker = Marker(folder.path, "a", ["frozen"])
    mark_all(marker, "5")
    lay_out(
        folder.root,
        {"class/pupil0.ipynb": notebook(0, "Better."), "class/pupil1.ipynb": notebook(1, f"{TEXT}\n")},
    )
    graded(folder.root / "class", folder.path)
    (changed,) = (one["id"] for one in marker.overview()["questions"][0]["answers"] if one["state"] == "open")
    answer = marker.answer(changed, "frozen", True)
    assert (answer["name"], answer["mine"], answer["earlier"][0].points) == ("pupil0.ipynb", None, 5)


def test_what_a_marker_did_in_a_spreadsheet_stays(folder):
    folder.with_files(
        marks_a="Notes;Student;Question;Points\nkeep;pupil0;frozen;1,5\nthis;stranger;frozen;2\n"
    )
    mark_all(Marker(folder.path, "a"), "2.5")
    table = rows((folder.path / "marks" / "a.csv").read_text(), ";")
    assert [row[:4] for row in table[1:3]] == [
        ["keep", "pupil0.ipynb", "frozen", "2,5"],
        ["this", "stranger", "frozen", "2"],
    ]
    mark_all(Marker(folder.path, "a"), "")
    assert len(rows((folder.path / "marks" / "a.csv").read_text())) == 2


@pytest.mark.parametrize(
    ("arguments", "says"),
    [(["../a"], "letters and digits"), (["a", ["frozn"]], "choose from"), (["a", [], "7/6"], "as 2/6")],
)
def test_a_bad_option_is_refused(folder, arguments, says):
    with pytest.raises(CourseError, match=says):
        Marker(folder.path, *arguments)


def test_whatever_a_marker_does_the_file_holds_their_last_word_on_each_answer(folder):
    rng, marker, expected = random.Random(0), Marker(folder.path, "a"), {}
    comments = ["", "5", "=1", 'a, "b";\n- c', "student"]
    for _ in range(150):
        if rng.random() < 0.15:
            folder.finalised()
        id, question = rng.choice(ids_of(marker)), rng.choice(["frozen", "truncation"])
        points, comment = rng.choice([None, 0, 3, 2.5]), rng.choice(comments)
        answer = marker.answer(id, question, True)
        marker.mark(id, question, answer["digest"], "" if points is None else str(points), comment)
        expected[answer["name"], question] = points, comment
        found = read_marks(marker.path, {"frozen": 20, "truncation": 10})
        assert sorted((one.student, one.item, one.points, one.comment) for one in found) == sorted(
            (*key, *value) for key, value in expected.items() if value != (None, "")
        )
