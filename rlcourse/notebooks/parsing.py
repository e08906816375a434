"""Turning a cell into Python statements, keeping all that can be kept of a cell with a syntax error."""

import ast
import linecache
import re
from collections.abc import Iterator

from rlcourse.notebooks.names import UNREADABLE, defined_in

# These time or silence their cell's body; every other cell magic makes it something other than Python.
WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(?:time|timeit|capture|prun)\b.*")
# A one-line f-string: plain characters, escapes, and fields, which may nest once.
F_STRING = re.compile(
    r"""\b(f|rf|fr)(["'])(?!\2)((?:(?!\2)[^{\\\n]|\\.|\{\{|\{(?!\{)(?:[^{}\n]|\{[^{}\n]*\})*\})*)\2""",
    re.IGNORECASE,
)


def parse_cell(source: str, number: int, problems: dict[str, str]) -> list[ast.stmt]:
    """Return the cell's statements, and note in `problems` each definition lost to a syntax error."""
    try:
        return ast.parse(source).body
    except UNREADABLE:
        lines = without_magics(with_portable_quotes(source)).split("\n")
    try:
        return ast.parse("\n".join(lines)).body
    except UNREADABLE:
        return salvage(lines, number, problems)


def remember_source(file: str, source: str) -> None:
    """Register the source under a file name, so that errors can quote their line."""
    linecache.cache[file] = len(source), None, [f"{line}\n" for line in source.split("\n")], file


def with_portable_quotes(source: str) -> str:
    """Python 3.12 lets an f-string reuse its own quotes. An older grader needs them tripled."""

    def tripled(found: re.Match[str]) -> str:
        prefix, quote, body = found.groups()
        reuses_quote = quote in body.replace("\\" + quote, "")
        return f"{prefix}{quote * 3}{body}{quote * 3}" if reuses_quote else found[0]

    return F_STRING.sub(tripled, source)


def without_magics(source: str) -> str:
    """Rewrite `%magics` and `!shell` lines as calls of `get_ipython`."""
    from IPython.core.inputtransformer2 import TransformerManager

    source = WRAPPING_MAGIC.sub(r"\1", source)
    blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return "\n" * blank_lines + TransformerManager().transform_cell(source)
    except (*UNREADABLE, RuntimeError):
        return source


def salvage(lines: list[str], number: int, problems: dict[str, str]) -> list[ast.stmt]:
    statements = []
    for block in blocks(lines, range(len(lines)), indent=""):
        if error := error_in(lines, block):
            source = join(lines, block)
            if source.startswith("class "):
                drop_broken_methods(lines, block, number, problems)
            if error_in(lines, block):
                problems.update(dict.fromkeys(defined_in(source)[:1], describe(error, block, lines, number)))
                continue
        statements += ast.increment_lineno(ast.parse(join(lines, block)), block.start).body
    return statements


def drop_broken_methods(lines: list[str], block: range, number: int, problems: dict[str, str]) -> None:
    source = join(lines, block)
    first_method = re.search(r"^([ \t]+)def ", source, re.MULTILINE)
    if not first_method:
        return
    for method in blocks(lines, block[1:], indent=first_method[1]):
        if error := error_in(lines, method, header="class _:\n"):
            for name in defined_in(join(lines, method))[:1]:
                problems[f"{defined_in(source)[0]}.{name}"] = describe(error, method, lines, number, shift=1)
            lines[method.start : method.stop] = [first_method[1] + "pass"] * len(method)


def blocks(lines: list[str], within: range, indent: str) -> Iterator[range]:
    """Split lines wherever a new statement starts at this indentation."""
    opening = re.compile(rf"{indent}(?!(?:else|elif|except|finally)\b)[^\s#)\]}}]")
    start, decorated = None, False
    for index in within:
        if opening.match(lines[index]):
            if not decorated:
                if start is not None:
                    yield range(start, index)
                start = index
            decorated = lines[index].startswith(indent + "@")
    if start is not None:
        yield range(start, within.stop)


def join(lines: list[str], block: range) -> str:
    return "\n".join(lines[block.start : block.stop])


def error_in(lines: list[str], block: range, header: str = "") -> BaseException | None:
    try:
        ast.parse(header + join(lines, block))
    except UNREADABLE as error:
        return error
    return None


def describe(error: BaseException, block: range, lines: list[str], number: int, shift: int = 0) -> str:
    index = min(block.start + (getattr(error, "lineno", None) or 1) - 1 - shift, block.stop - 1)
    reason = getattr(error, "msg", "it is nested too deeply")
    line = lines[index].strip()[:200]
    return f"Line {index + 1} of cell {number} has a syntax error ({reason}):\n    {line}"
