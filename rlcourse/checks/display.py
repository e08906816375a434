"""Showing a verdict in a notebook, or as text anywhere else."""

import re
from dataclasses import dataclass
from html import escape

from rlcourse.checks.verdict import Notice, Verdict

# The tints are translucent, so the text keeps the theme's own colour, light or dark.
STYLES = {"passed": ("✓", "0,158,115"), "failed": ("✗", "213,94,0"), "unfinished": ("…", "128,128,128")}


def prose(text: str) -> str:
    """Escape `text` for HTML, with `backticks` as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def verdict_html(name: str, verdict: Verdict | Notice, extra: str = "") -> str:
    symbol, colour = STYLES[verdict.status]
    parts = [f"<div><b>{symbol} {escape(name)}:</b> {prose(verdict.headline)}</div>"]
    if verdict.advice:
        parts.append(f'<div style="margin-top:.3em">{prose(verdict.advice)}</div>')
    if verdict.detail:
        style = "margin:.5em 0 0;padding:0;border:0;white-space:pre-wrap;word-break:normal;background:none"
        parts.append(f'<pre style="{style}">{escape(verdict.detail)}</pre>')
    style = f"border-left:4px solid rgb({colour});background:rgba({colour},.09);padding:.5em .8em"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}{extra}</div>'


@dataclass(frozen=True, repr=False)
class Panel:
    """A verdict that IPython displays as HTML where it can, and as text where it cannot."""

    name: str
    verdict: Verdict | Notice
    extra_html: str = ""

    def __repr__(self) -> str:
        return f"{self.name}: {self.verdict.message}"

    def _repr_html_(self) -> str:
        return verdict_html(self.name, self.verdict, self.extra_html)
