import os
import shutil
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from rlgrader.grading.grader import open_grader
from tests.support.courses import COURSE, Shared

# Kernels and commands that the tests start must be this environment's, and must leave cores for each other.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Leave all but a sample of each `sampled` test's cases to `make test-slow`."""
    seen = set()
    for item in items:
        if sampled := item.get_closest_marker("sampled"):
            group = item.function, *(item.callspec.params[name] for name in sampled.args)
            if group in seen:
                item.add_marker("slow")
            seen.add(group)


@pytest.fixture(scope="session")
def grader_for():
    """The real, confined grader of an assignment, by name."""
    with ExitStack() as stack:
        yield cache(lambda name: stack.enter_context(open_grader(COURSE.assignment(name))))


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Slow things that are made once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    return Shared(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)


@pytest.fixture
def shown(monkeypatch, tmp_path):
    """The panels that a lesson shows, in a folder of its own."""
    panels = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rlcourse.lesson.show", panels.append)
    return panels


@pytest.fixture
def page():
    """A tab of a real browser. An uncaught script error is kept in `page.errors`."""
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ["google-chrome", "chromium", "chromium-browser"])), None)
    if not chromium:
        assert "CI" not in os.environ, "CI needs chromium"
        pytest.skip("chromium is not on PATH")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    # Not kept for the session: Playwright's event loop would be in the way of tests that start kernels.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=[*offline, "--no-first-run"])
        tab = browser.new_page(viewport={"width": 1200, "height": 900})
        tab.errors = []
        tab.on("pageerror", lambda error: tab.errors.append(str(error)))
        yield tab
        browser.close()
