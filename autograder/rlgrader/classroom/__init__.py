"""From a download of a class to final grades, feedback, a report and a gradebook.

`grade_class.py` grades the code and stores the results. `publishing.py` adds marks, overrides and lateness, and
writes every output.
"""
