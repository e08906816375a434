"""From a download of a class to final grades, feedback, a report and a gradebook.

`run.py` grades the code and stores the results. `publishing.py` adds what people decided, and writes every output.
"""
