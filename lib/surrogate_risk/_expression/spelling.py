"""Respell a formula, as papers and programs write it, in Python's syntax; or say how to."""

import keyword
import re
import unicodedata
from collections.abc import Collection
from fractions import Fraction
from itertools import pairwise

_SIGNS = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∗", "*")
    | {"÷": "/", "^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "π": " pi ", "√": " sqrt"}
    | {"{": "(", "}": ")", "[": "(", "]": ")", "\u200b": ""}
)
_PREFIX = r"\b((np|numpy|jnp|torch|nn|functional|F|math|scipy|special|sympy|sp)\.)+(?=[A-Za-z])"
_TOKEN = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[^\W\d]\w*|\*\*|[<>=!]=|\S")
_KEYWORDS = ("if", "else", "and", "or", "True", "False", "None", "inf")
_LATEX = {
    r"\$|\\[()\[\],;! ]|\\(left|right|[bB]igg?[lr]?|displaystyle|limits)(?![a-z])": "",
    r"^.*\)\s*:?=(?!=)": "",
    r"\\(mathrm|operatorname|text)\{(\w+)\}": r" \2",
    r"\\(cdot|times)": "*",
    r"\\log_\{?(2|10)\}?": r" log\1",
    r"\\[dt]?frac(\d)(\d)": r"(\1/\2)",
    r"\\[dt]?frac\s*\{(.*?)\}\s*\{": r"(\1)/(",
    r"\\?\{": "(",
    r"\\?\}": ")",
    r"\\": " ",
}


def identifier(name: str) -> str:
    """A name as the parser sees it. ``lambda`` is a fine name for a parameter."""
    name = unicodedata.normalize("NFKC", name).translate(_SIGNS).strip()
    return f"{name}_" if keyword.iskeyword(name) and name not in _KEYWORDS else name


def _tokens(formula: str) -> list[str]:
    text = re.sub(
        r"_\s*(\+|\{\s*\+\s*\})|₊|(?<=[)\]])⁺(?![⁰¹²³⁴-⁹ᶻ])", " .positive_part()", formula
    )
    text = re.sub("[⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹ᶻ]+", lambda power: f"^({power[0]})", text)
    text = re.sub(_PREFIX, "", unicodedata.normalize("NFKC", text).translate(_SIGNS))
    text = re.sub(r"\|((?:(?!Eq|Ne)[^|<>=])+)\|", r" abs(\1)", text)
    return [identifier(token) for token in _TOKEN.findall(text)]


def without_latex(formula: str) -> str | None:
    """A guess at what a LaTeX formula means, or None if it is not LaTeX."""
    # Outside a raw string, Python has turned the start of \frac into a control character.
    text = re.sub("\t(?=anh|ext|frac|imes)", r"\\t", formula).replace("\right", r"\right")
    text = text.translate({7: r"\a", 8: r"\b", 11: r"\v", 12: r"\f"})
    if not re.search(r"[\\$]", text):
        return None
    for pattern, replacement in _LATEX.items():
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())


def _advice(formula: str, unknown: list[str], variable: str, has_variable: bool) -> str:
    """The call that the user probably wants."""
    if "yf" in formula or ("y" in unknown and (has_variable or len(unknown) > 1)):
        return 'Write z for the whole margin y f(x), as in MarginLoss("max(0, 1 - z)").'
    if not has_variable:
        usual = ("z", "p", "pt", "p_t", "x", "m", "margin", "t", "u", "v", *unknown)
        meant = next(name for name in usual if name in unknown)
        variable = "p" if meant in ("p", "pt", "p_t") else "z" if meant == "z" else variable
        formula = re.sub(rf"(?<![^\W\d]){meant}\b", variable, formula)
        unknown = [name for name in unknown if name != meant]
    values = ", ".join(f"{name.removesuffix('_')!r}: ..." for name in unknown)
    call = "MarginLoss.from_probability" if variable == "p" else "MarginLoss"
    return f"Write {call}({formula!r}{f', parameters={{{values}}}' if unknown else ''})."


def _require_known(formula: str, tokens: list[str], names: Collection[str], variable: str) -> None:
    unknown = [
        token
        for token, following in pairwise([*tokens, ""])
        if token.isidentifier() and following not in ("(", "=")
        if token not in names and token not in _KEYWORDS
    ]
    if unknown:
        advice = _advice(formula, list(dict.fromkeys(unknown)), variable, variable in tokens)
        raise ValueError(
            f"formula may use only the variable {variable}, e, pi and its parameters; "
            f"got {unknown[0]!r}. {advice}"
        )


def as_python(
    formula: str, variable: str, names: Collection[str], functions: Collection[str]
) -> str:
    """Respell superscripts, bars, prefixes, Unicode signs and products written without a star."""
    given = _tokens(formula)
    _require_known(formula, given, {*names, *functions}, variable)
    tokens: list[str] = []
    for token in given:
        last = tokens[-1] if tokens else "("
        ends_value = last == ")" or last in names or last[-1].isdigit()
        starts_value = token == "(" or (token.isidentifier() and token not in _KEYWORDS)
        if ends_value and starts_value and last.lower() not in functions:
            before = [earlier for earlier in tokens[:-1] if earlier != "-"][-1:]
            if last != ")" and before in (["/"], ["**"]):
                raise ValueError(
                    f"formula is ambiguous at '{last}{token}': add brackets or a *, "
                    f"as in e^(-2*z) or (1/2)*z; got {formula!r}"
                )
            tokens.append("*")
        if re.fullmatch(r"\d+\.\d{17,}", token) and token != repr(float(token)):
            token = f"({Fraction(token)})"  # A float would drop the last digits.
        tokens.append(token)
    return " ".join(tokens)
