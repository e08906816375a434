"""A notebook's Markdown as HTML that runs nothing and fetches nothing. Mathematics becomes MathML."""

import re
from functools import lru_cache
from html import escape, unescape
from typing import Any
from xml.etree.ElementTree import Element

import mistune
from latex2mathml.converter import convert_to_element

MAX_MARKDOWN = 20_000  # Characters. A longer text is shown as it was typed.
MAX_SHOWN = 200_000
MAX_FORMULA = 2_000
# As in Jupyter, mathematics is taken out before Markdown sees its stars and underscores.
MATH = re.compile(
    r"(?P<code>^(?P<fence>```|~~~)(?s:.*?)^(?P=fence)|`[^`\n]+`|\\\$)"
    r"|\$\$(?P<display>(?s:.+?))\$\$|\\\\\[(?P<bracketed>(?s:.+?))\\\\\]"
    r"|(?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}(?s:.+?)\\end\{(?P=name)\})"
    r"|\$(?P<inline>(?:[^$\\\n]|\\.|\n(?!\n))+)\$|\\\\\((?P<parenthesised>.+?)\\\\\)",
    re.MULTILINE,
)
PLACEHOLDER = "\ue000"
# Only layout attributes are allowed: none of these can link, colour or move a formula.
MATH_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness", "mathvariant"),
    *("movablelimits", "scriptlevel", "stretchy"),
}


class InertRenderer(mistune.HTMLRenderer):
    """Tags, links and images stay text, and nothing that was typed ends up in an attribute."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text if unescape(text) == unescape(url) else f"{text} ({escape(url[:300])})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {text}]"

    def block_code(self, code: str, info: str | None = None) -> str:
        return super().block_code(code)

    def heading(self, text: str, level: int, **attrs: Any) -> str:
        return f"<p><b>{text}</b></p>\n"


RENDER = mistune.create_markdown(renderer=InertRenderer(escape=True), plugins=["strikethrough", "table"])


def markdown_html(text: str) -> str:
    if len(text) > MAX_MARKDOWN:
        return as_typed(text)
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        inline = match["inline"] or match["parenthesised"]
        latex = inline or match["display"] or match["bracketed"] or match["environment"]
        formulas.append(math_html(latex, bool(inline)) or f"<code>{escape(match[0])}</code>")
        return f"{PLACEHOLDER}{len(formulas) - 1}{PLACEHOLDER}"

    def put_back(match: re.Match[str]) -> str:
        return formulas[int(match[1])] if int(match[1]) < len(formulas) else match[0]

    try:
        html = str(RENDER(MATH.sub(set_aside, text.replace(PLACEHOLDER, ""))))
    except RecursionError:
        return as_typed(text)
    return re.sub(f"{PLACEHOLDER}([0-9]{{1,5}}){PLACEHOLDER}", put_back, html)


def as_typed(text: str) -> str:
    rest = f"<p>And {len(text) - MAX_SHOWN:,} more characters.</p>" if len(text) > MAX_SHOWN else ""
    return f"<pre>{escape(text[:MAX_SHOWN])}</pre>{rest}"


@lru_cache(maxsize=1024)
def math_html(latex: str, inline: bool) -> str | None:
    # A few nested macros can expand to any size.
    if len(latex) > MAX_FORMULA or re.search(r"\\(def|(re)?new(command|environment))", latex):
        return None
    if len(re.findall(r"(?<!\\)\{", latex)) != len(re.findall(r"(?<!\\)\}", latex)):
        return None  # The converter would drop a part of it.
    try:
        return serialised(convert_to_element(latex, display="inline" if inline else "block"))
    except Exception:  # Bad LaTeX raises errors of many unrelated types.
        return None


def serialised(element: Element) -> str:
    """Serialise with escaping. The converter's own output would let `\\text{<script>}` through."""
    kept = {name: value for name, value in element.attrib.items() if name in MATH_ATTRIBUTES}
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
    inner = escape(unescape(element.text or "")) + "".join(map(serialised, element))
    return f"<{element.tag}{attributes}>{inner}</{element.tag}>"
