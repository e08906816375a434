"""What marking a graded class costs: a marker's wait for the next answer, and new marks' way into every output."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import numpy as np
from playwright.sync_api import sync_playwright
from timing import measure, report

from rlcourse.storage import write_atomically
from rlgrader.classroom.tables import csv_bytes

QUESTIONS = ("exploration", "frozen", "truncation")
ANSWERS = 100
# From the keys that give a mark and move on, until the next answer and its plot are drawn. The mark is saved between.
NEXT_ANSWER = """async (points) => {
    const heading = document.querySelector("#heading"), start = performance.now();
    const changed = new Promise((done) => new MutationObserver(done).observe(heading, { childList: true }));
    const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    [points, "Enter"].forEach(press);
    await changed;
    await Promise.all([...document.querySelectorAll("#plots img")].map((plot) => plot.decode()));
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def time_marking(folder: Path, size: int) -> None:
    """`folder` has the class in grades/. One marker's file has all the marks, which is the slowest to save."""
    ids = range(1000, 1000 + size)
    marks = [(id, name, id % 5, "Say what the risk is.") for id in ids for name in QUESTIONS]
    export = [("Student", "ID", "Section", "Expected Sarsa (1)"), *(("student", id, "", "") for id in ids)]
    write_atomically(folder / "course.toml", b"assignments.01.written = 5")
    write_atomically(folder / "export.csv", csv_bytes(export))
    write_atomically(
        folder / "grades/marks/a.csv", csv_bytes([("student", "question", "points", "comment"), *marks])
    )
    cost = measure(folder, "rlgrader", "finalise", "grades", "--gradebook", "export.csv")
    filled = len((folder / "grades" / "gradebook.csv").read_bytes().splitlines()) - 1
    report(f"{size:>5} finalised, with every grade changed", cost, f"{cost.megabytes:.0f} MB, {filled} marks")

    command = [
        Path(sys.executable).with_name("rlgrader"),
        "mark",
        "grades",
        "--marker",
        "a",
        "--no-browser",
        "-q",
        "frozen",
    ]
    with subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            waits = browse(re.findall(r"http\S+", server.stdout.readline())[0], min(ANSWERS, size - 1))
        finally:
            server.kill()
    median, high, highest = np.percentile(waits, [50, 95, 100])
    click.echo(
        f"{size:>5} next answer: median {median:.0f} ms, 95% within {high:.0f} ms, slowest {highest:.0f} ms"
    )


def browse(address: str, answers: int) -> list[float]:
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page()
        page.goto(address)
        page.get_by_text("Answer 1 of").wait_for()
        return [page.evaluate(NEXT_ANSWER, "5") for _ in range(answers)]
