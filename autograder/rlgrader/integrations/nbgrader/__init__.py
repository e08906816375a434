"""Subclasses of nbgrader's converters and plugins. `setup` installs them."""
