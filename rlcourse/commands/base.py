"""What the `rlcourse` and `rlgrader` commands share."""

import errno
import io
import sys
from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from rlcourse.errors import CourseError


class Commands(click.Group):
    """Ends a command with one sentence, and no traceback, on errors that are not bugs."""

    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # Names and messages can be in any script.
        try:
            return super().invoke(context)
        except CourseError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise click.ClickException("The disk is full: make room, and run this again.") from None
            if error.filename is None:
                raise
            raise click.ClickException(f"Cannot use {error.filename}: {error.strerror}.") from None


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several of click's options as one decorator."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(decorators), command)


worker_options = options(
    click.option("--workers", type=click.IntRange(min=1), help="Default: one for each core."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
)
