"""Putting the course's grader behind the stock nbgrader commands. `nbgrader_config.py` calls this."""

import importlib

from nbgrader.apps import ExportApp

from rlgrader.integrations.nbgrader.autograde import CourseAutograde
from rlgrader.integrations.nbgrader.outputs import CourseExport, CourseGenerateFeedback
from rlgrader.integrations.nbgrader.release import CourseGenerateAssignment

# nbgrader lets preprocessors be configured, but by the time they run it has already skipped renamed
# notebooks, choked on damaged ones, and copied every file in source/. So its converters are replaced,
# in the modules where the commands and Formgrader look them up.
REPLACEMENTS = {
    "Autograde": (CourseAutograde, ("autogradeapp", "api")),
    "GenerateAssignment": (CourseGenerateAssignment, ("generateassignmentapp", "api")),
    "GenerateFeedback": (CourseGenerateFeedback, ("generatefeedbackapp", "api")),
}


def use_course_grader() -> None:
    for name, (converter, modules) in REPLACEMENTS.items():
        for module in modules:
            setattr(importlib.import_module(f"nbgrader.apps.{module}"), name, converter)
    ExportApp.plugin_class.default_value = CourseExport
