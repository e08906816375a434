"""`otter run`'s route: a plugin that takes the submission away from otter, and grades it as Gradescope would."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import GradingResults

from rlcourse.errors import GraderFault

OTTERS_OWN = ("tests", "__init__.py", "rlgrader_placeholder.py")


class HandOver(AbstractOtterPlugin):
    def before_grading(self, config: Any) -> None:
        submission = Path(self.submission_path).parent
        root = submission.parent

        # otter goes on to start an unconfined kernel in this folder, so nothing of the student's may stay in it.
        ours = root / "rlgrader"
        for folder in ("submission", "source"):
            (ours / folder).mkdir(parents=True)
        for entry in list(submission.iterdir()):
            if entry.name not in OTTERS_OWN:
                entry.rename(ours / "submission" / entry.name)
        (submission / "__init__.py").write_text("")
        Path(self.submission_path).write_text(nbformat.writes(nbformat.v4.new_notebook()), "utf-8")

        # The zip's own wheels do the grading, whichever build of the course is installed here.
        for wheel in (root / "source" / "wheels").glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(ours / "packages")
        assignment = self.plugin_config["assignment"]
        command = [sys.executable, "-m", "rlgrader.integrations.gradescope", assignment, str(ours)]
        environment = {**os.environ, "PYTHONPATH": str(ours / "packages")}
        if subprocess.run(command, cwd=ours / "packages", env=environment).returncode:
            raise GraderFault("The grader failed, for the reason above. This submission has no grade.")
        self.results = json.loads((ours / "results" / "results.json").read_text("utf-8"))

    def before_execution(self, submission: Any) -> Any:
        return nbformat.v4.new_notebook()

    def after_grading(self, results: GradingResults) -> None:
        results.__class__ = HandedOverResults
        results.set_plugin_data("rlgrader", self.results)


class HandedOverResults(GradingResults):
    """otter's results object, changed to report the course grader's scores."""

    def to_gradescope_dict(self, config: Any = None) -> dict[str, Any]:
        return self.get_plugin_data("rlgrader")

    @property
    def total(self) -> float:
        return self.to_gradescope_dict()["score"]

    @property
    def possible(self) -> float:
        return sum(test["max_score"] for test in self.to_gradescope_dict()["tests"])

    def summary(self, public_only: bool = False) -> str:
        return "\n\n".join(f"{test['name']}: {test['output']}" for test in self.to_gradescope_dict()["tests"])
