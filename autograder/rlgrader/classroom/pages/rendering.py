"""What the pages share: templates that escape everything, and need no other file."""

import base64
import hashlib
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rlcourse.checks.display import prose
from rlgrader.classroom.pages.markdown import markdown_html
from rlgrader.classroom.tables import shown

SIGNATURE = '<meta name="generator" content="rlgrader">'  # Marks the pages that are ours to replace.
PACKAGE = "rlgrader.classroom.pages"


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader(PACKAGE),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters["prose"] = lambda text: Markup(prose(text))
    made.filters["markdown"] = lru_cache(64)(lambda text: Markup(markdown_html(text)))
    made.filters["points"] = shown
    made.filters["percent"] = percent
    made.globals.update(signature=Markup(SIGNATURE), script=script, script_source=script_source)
    return made


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    rounded = round(100 * share, 1)
    return f"{min(max(rounded, 0.1), 99.9) if 0 < share < 1 else rounded:g}%"


def script(name: str) -> Markup:
    return Markup((files(PACKAGE) / "templates" / name).read_text("utf-8"))


def script_source(name: str) -> str:
    """For a content security policy that lets this one script run, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script(name).encode()).digest()).decode()}'"


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(values)
