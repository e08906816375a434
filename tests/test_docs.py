"""The manual says what is so."""

import re

import click
import pytest

from rlcourse import Lesson
from rlcourse.checks.display import Panel
from rlcourse.checks.loading import load_definitions
from rlcourse.commands.cli import main as rlcourse
from rlgrader.cli import main as rlgrader
from rlgrader.demo.sample_class import mistake_called
from rlgrader.demo.submissions import solved
from tests.support.courses import FIRST, ROOT, private_of

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {"", *(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@each_page
def test_commands_options_and_make_targets_exist(page):
    text = page.read_text("utf-8")
    for program, name, rest in re.findall(
        r"(?:^ *|`)(rlcourse|rlgrader) ([a-z]+)([^`\n#]*)", text, re.MULTILINE
    ):
        command = {"rlcourse": rlcourse, "rlgrader": rlgrader}[program].commands[name]
        options = {flag for one in command.params if isinstance(one, click.Option) for flag in one.opts}
        assert set(re.findall(r"--[a-z-]+", rest)) <= options
    for target in re.findall(r"(?:^ {4}|`)make ([a-z-]+)", text, re.MULTILINE):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text()


def test_the_readmes_failed_check_is_the_real_one():
    private = private_of(FIRST)
    cells = solved(private, mistake_called(private, "mask missing"))
    answers = load_definitions(cells)
    shown = repr(Panel("td_error", Lesson(FIRST, answers.namespace).verdict("td_error")))
    assert f"```text\n{shown}\n```" in (ROOT / "README.md").read_text("utf-8"), shown
