from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters.markdown_mistune import markdown2html_mistune

from rlgrader.classroom.pages.markdown import markdown_html
from rlgrader.integrations.nbgrader.graded_notebook import harmless

PIECES = [
    *(
        "$",
        "$$",
        "`",
        "```",
        "~~~",
        "\n",
        "\n\n",
        "*",
        "_",
        "[",
        "]",
        "(",
        ")",
        "!",
        '"',
        "\\",
        "{",
        "}",
        " ",
        "x",
        "|",
        "<",
    ),
    *(
        "<script>",
        "<img src=x onerror=y>",
        "&lt;script&gt;",
        "](javascript:y)",
        "[x]: javascript:y",
        "<javascript:y>",
    ),
    *(
        "\\text{",
        "\\href{javascript:y}{",
        "\\color{",
        "\\style{x:y}{",
        "\\begin{x}",
        "\\end{x}",
        "```mermaid\n",
        "\ue0000\ue000",
    ),
]
typed = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data

    @property
    def is_inert(self):
        return not (self.tags & {"script", "img", "a"} or self.attributes & {"href", "src", "onerror"})


@pytest.mark.parametrize(
    ("text", "shown", "tag"),
    [
        ("$p < 0.3$", "p<0.3", "math"),
        (r"$ a_1 * b_2 * \gamma $", "a1*b2*γ", "msub"),
        ("$$\na\n- b\n$$", "a−b", "math"),
        (r"\begin{align} a &= b \end{align}", "a=b", "mtable"),
        ("a & b <i>c</i>", "a & b <i>c</i>", "p"),
        (r"`$x$` costs \$5", "$x$ costs $5", "code"),
        (r"$\frac{a$", r"$\frac{a$", "code"),
        (r"$\text{<b>}$", "<b>", "mtext"),
        ("[see](http://example.edu/a)", "see (http://example.edu/a)", "p"),
    ],
)
def test_an_answer_is_shown_as_it_was_meant(text, shown, tag):
    page = Page(markdown_html(text))
    assert page.text.strip().removesuffix("(1)") == shown and tag in page.tags


@pytest.mark.parametrize(
    "text", ["> " * 5000, "$" + "{" * 900 + "}" * 900 + "$", "<b>" * 10**5, r"$\def\a{\a\a}\a$"], ids=len
)
def test_text_that_cannot_be_typeset_is_still_shown(text):
    assert 0 < len(markdown_html(text)) < 10**6


@settings(max_examples=400)
@given(typed)
def test_nothing_that_is_typed_runs_or_fetches_anything(text):
    page = Page(markdown_html(text))
    assert page.is_inert and "style" not in page.attributes
    assert Page(markdown2html_mistune(harmless(text))).is_inert


@pytest.mark.parametrize("text", ["$p < 0.3$", "$a<b$", "a & b", "`a < b && c`", "<b>x</b>"])
def test_formgrader_shows_an_answer_as_it_was_typed(text):
    assert Page(markdown2html_mistune(harmless(text))).text.strip().replace("\u200b", "") == text.strip("`")
