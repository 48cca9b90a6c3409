"""Exact arithmetic on numbers and dates, for a model that would otherwise guess."""

import ast
import operator
import re
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any
from unicodedata import normalize

MAX_CHARS = 300
MAX_POWER = 1200  # a century of monthly interest
MAX_BITS = 200_000  # of any number on the way
PLACES = 6

Value = Fraction | date

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"} | dict.fromkeys("$£€¥", ""))
_LITERAL = re.compile(r"\d{4}-\d\d-\d\d|(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)? ?%?|\.\d+ ?%?")


def calculate(expression: str) -> str:
    """Raises ValueError, in words for the model, for anything but such a sum."""
    if len(expression) > MAX_CHARS:
        raise ValueError(f"It takes at most {MAX_CHARS} characters.")
    # Each number becomes a string, so that Python never rounds it to a float.
    source = normalize("NFKC", expression).translate(_SIGNS).strip().removesuffix("=")
    try:
        value = _value(ast.parse(_LITERAL.sub(r'"\g<0>"', source), mode="eval").body)
    except ZeroDivisionError:
        raise ValueError("That divides by zero.") from None
    except (SyntaxError, TypeError, ValueError, OverflowError, MemoryError):
        raise ValueError("Give only numbers or dates, with + - * / ^ and brackets.") from None
    return str(value) if isinstance(value, date) else _written(value)


def _value(node: ast.expr) -> Value:
    match node:
        case ast.Constant(value=str(text)) if "-" in text:
            return date.fromisoformat(text)
        case ast.Constant(value=str(text)):
            return Fraction(text.replace(",", "").strip("% ")) / (100 if "%" in text else 1)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
            sign = Fraction(-1 if isinstance(node.op, ast.USub) else 1)
            return _applied(ast.Mult(), sign, _value(node.operand))
        case ast.BinOp():
            return _applied(node.op, _value(node.left), _value(node.right))
    raise TypeError


def _applied(sign: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(sign, ast.Pow) and isinstance(left, Fraction) and isinstance(right, Fraction):
        bits = max(left.numerator.bit_length(), left.denominator.bit_length()) * abs(right)
        if right.denominator != 1 or abs(right) > MAX_POWER or bits > MAX_BITS:
            raise OverflowError
        return left**right.numerator
    if type(sign) not in _OPERATORS:
        raise TypeError
    is_shift = isinstance(left, date) and isinstance(right, Fraction)
    result: Value | timedelta = _OPERATORS[type(sign)](
        left, timedelta(round(right)) if is_shift and isinstance(right, Fraction) else right
    )
    return Fraction(result.days) if isinstance(result, timedelta) else result


def _written(value: Fraction) -> str:
    if abs(value) >= 10**30:
        raise ValueError("The result is too large.")
    rounded = round(value, PLACES)
    with localcontext(prec=40):
        text = f"{(Decimal(rounded.numerator) / rounded.denominator).normalize():f}"
    return text if rounded == value else f"{text} (rounded)"
