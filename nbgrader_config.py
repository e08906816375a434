from rlgrader.integrations.nbgrader.setup import use_course_grader

c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "rlcourse"

use_course_grader()
