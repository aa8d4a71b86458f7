"""Small changes to a function's source, each of which a check must notice if it matters."""

import ast
import copy

SWAPS = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE],
    ast.NotEq: [ast.Eq],
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
}
NAMES = {"min": "max", "minimum": "maximum", "Min": "Max", "sum": "mean", "ceil": "floor"}
NAMES |= {new: old for old, new in NAMES.items()} | {"log2": "log", "float": "None"}


def variants(node):
    def changed(**fields):
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    match node:
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(new) for new in (value + 1, value - 1, value * 1.01 or 0.01))
        case ast.Compare(ops=[operator]):
            yield from (changed(ops=[new()]) for new in SWAPS.get(type(operator), []))
        case ast.BinOp(left, operator, right):
            yield from (changed(op=new()) for new in SWAPS.get(type(operator), []))
            yield from (left, right)
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.If() | ast.IfExp():
            yield from (changed(test=ast.Constant(truth)) for truth in (True, False))
        case ast.For(iter=items):
            listed = f"list({ast.unparse(items)})"
            yield from (changed(iter=ast.parse(listed + cut).body[0].value) for cut in CUTS)
        case ast.Call(args=[*arguments]) if 0 < len(arguments) < 3:
            yield from (argument for argument in arguments if type(argument) is not ast.Starred)
        case ast.Name(name, ast.Load()) if name in NAMES:
            yield changed(id=NAMES[name])
        case ast.Attribute(attr=name) if name in NAMES:
            yield changed(attr=NAMES[name])


CUTS = ("[1:]", "[:-1]")


def mutants(function):
    """The source of each mutant of a function's syntax tree."""
    for parent in list(ast.walk(function)):
        for field, value in ast.iter_fields(parent):
            for index, node in enumerate(value if isinstance(value, list) else [value]):
                for variant in variants(node):
                    is_list = isinstance(value, list)
                    new = [*value[:index], variant, *value[index + 1 :]] if is_list else variant
                    setattr(parent, field, new)
                    yield ast.unparse(function)
                    setattr(parent, field, value)
