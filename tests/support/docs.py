"""The commands that the manual shows."""

import re
import textwrap

from tests.support.courses import ROOT


def commands_under(heading, page, block=0):
    """The lines of an indented block after a heading."""
    section = (ROOT / page).read_text("utf-8").split(f"# {heading}\n")[1]
    return textwrap.dedent(re.findall(r"\n\n((?: {4}.*\n)+)", f"\n{section}")[block]).splitlines()
