"""Rendering the templates. Every value is escaped, and each page is one self-contained file."""

import base64
import hashlib
from functools import lru_cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rlcourse.checks.display import prose
from rlgrader.classroom.pages.markdown import markdown_html
from rlgrader.classroom.tables import shown

SIGNATURE = '<meta name="generator" content="rlgrader">'  # Identifies pages that we may replace.
PACKAGE = "rlgrader.classroom.pages"


def percent(share: float) -> str:
    """Never round to 100% or to 0%."""
    rounded = round(100 * share, 1)
    return f"{min(max(rounded, 0.1), 99.9) if 0 < share < 1 else rounded:g}%"


def script(name: str) -> Markup:
    return Markup((files(PACKAGE) / "templates" / name).read_text("utf-8"))


def script_source(name: str) -> str:
    """For a content security policy that lets this one script run, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script(name).encode()).digest()).decode()}'"


TEMPLATES = Environment(
    loader=PackageLoader(PACKAGE),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters["prose"] = lambda text: Markup(prose(text))
TEMPLATES.filters["markdown"] = lru_cache(64)(lambda text: Markup(markdown_html(text)))
TEMPLATES.filters.update(points=shown, percent=percent)
TEMPLATES.globals.update(signature=Markup(SIGNATURE), script=script, script_source=script_source)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
