"""The small changes that are made to a solution: operators, constants, axes, statements and arguments."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub, ast.Mult),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult, ast.Mod),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
ORDERED = (ast.Sub, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.MatMult)
OPPOSITES = [
    ("max", "min"),
    ("maximum", "minimum"),
    ("argmax", "argmin"),
    ("sum", "mean"),
    ("std", "var"),
    ("any", "all"),
    ("exp", "log"),
    ("floor", "ceil"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
]
FUNCTIONS = {**dict(OPPOSITES), **{second: first for first, second in OPPOSITES}}
SYMMETRIC = ("max", "min", "maximum", "minimum", "isclose", "allclose", "array_equal")
MODULES = ("np", "anp", "math", "copy")


def changes_to(node: ast.AST) -> Iterator[ast.AST]:
    """Replacements for `node`, each with one small mistake. `node` itself is not changed."""
    if isinstance(node, ast.stmt):
        yield ast.Pass()
    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield from (left, right)
            if isinstance(op, ORDERED):
                yield changed(node, left=right, right=left)
        case ast.AugAssign(target, op, value):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), ()))
            yield ast.Assign([target], value)
        case ast.BoolOp(connective, values):
            yield changed(node, op=OPERATORS[type(connective)][0]())
            yield from values
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in OPERATORS[type(comparison)]:
                    yield changed(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(operand=kept) | ast.Attribute(kept, "T"):
            yield kept
        case ast.If() | ast.IfExp():
            yield from (changed(node, test=ast.Constant(always)) for always in (True, False))
        case ast.Break():
            yield ast.Continue()
        case ast.Constant(bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(int(whole)):
            yield from (ast.Constant(whole + step) for step in (1, -1))
        case ast.Constant(float(number)):
            yield from map(ast.Constant, (number * 2, number / 2) if number else (1.0, -1.0))
        case ast.Slice():
            bounds = (bound for bound in ("lower", "upper", "step") if getattr(node, bound))
            yield from (changed(node, **{bound: None}) for bound in bounds)
        case ast.Tuple(items) | ast.List(items):
            yield from (changed(node, elts=order) for order in swaps(items))
        case ast.Call():
            yield from changes_to_call(node)


def changes_to_call(call: ast.Call) -> Iterator[ast.AST]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name = getattr(call.func, field, "")
    if name in FUNCTIONS:
        yield changed(call, func=changed(call.func, **{field: FUNCTIONS[name]}))
    if name not in SYMMETRIC:
        yield from (changed(call, args=order) for order in swaps(call.args))
    for keyword in call.keywords:
        if keyword.arg != "strict":
            yield changed(call, keywords=[other for other in call.keywords if other is not keyword])

    # The call is forgotten: `x.copy()` and `np.sqrt(x)` become `x`.
    if isinstance(call.func, ast.Attribute) and ast.unparse(call.func.value) not in MODULES:
        yield call.func.value
    elif call.args:
        yield call.args[0]


def swaps(items: Sequence[ast.expr]) -> Iterator[list[ast.expr]]:
    for index in range(len(items) - 1):
        yield [*items[:index], items[index + 1], items[index], *items[index + 2 :]]


def changed(node: ast.AST, **fields: Any) -> ast.AST:
    twin = copy(node)
    vars(twin).update(fields)
    return twin
