"""Write docs/api.md from the docstrings of livetrack's public names."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterator
from dataclasses import is_dataclass
from itertools import pairwise
from typing import Any

import livetrack
from tools.data import ROOT

PAGE = ROOT / "docs" / "api.md"
_LINE = 100  # ruff formats the code in the docs too
_INTRODUCTION = """# API reference

`python -m tools.api_reference` writes this page from the docstrings.
[Python](python.md) is the guide."""


def reference() -> str:
    things = {name: getattr(livetrack, name) for name in sorted(livetrack.__all__, key=str.lower)}
    errors = {n: t for n, t in things.items() if isinstance(t, type) and issubclass(t, Exception)}
    parts = [_INTRODUCTION]
    for name in (name for name in things if name not in errors):
        parts += [f"## {name}", *_described(name, things[name])]
    parts += ["## Errors", "\n".join(f"- `{n}`: {inspect.getdoc(t)}" for n, t in errors.items())]
    return "\n\n".join(parts) + "\n"


def _described(name: str, thing: Any) -> Iterator[str]:
    if not is_dataclass(thing):
        call = f"livetrack.{name}{_signature(thing)}"
        if len(call) > _LINE:
            words = _signature(thing)[1:-1]
            if len(words) + 4 > _LINE:
                words = words.replace(", ", ",\n    ") + ","
            call = f"livetrack.{name}(\n    {words}\n)"
        yield f"```python\n{call}\n```"
    yield _markdown(thing.__doc__)
    if is_dataclass(thing):
        yield "\n".join(["| field | holds |", "|---|---|", *_fields(thing)])
    members = vars(thing) if isinstance(thing, type) else {}
    for member, value in members.items():
        is_method = inspect.isfunction(value)
        if (is_method or isinstance(value, property)) and not member.startswith("_"):
            yield f"### {name}.{member}{_signature(value) if is_method else ''}"
            yield _markdown(value.__doc__)


def _signature(function: Any) -> str:
    words = []
    for name, parameter in inspect.signature(function).parameters.items():
        default = "DEFAULTS" if is_dataclass(parameter.default) else repr(parameter.default)
        star = "*" * (parameter.kind is parameter.VAR_POSITIONAL)
        words.append(star + name + ("" if parameter.default is parameter.empty else f"={default}"))
    return f"({', '.join(word for word in words if word != 'self')})"


def _fields(record: Any) -> Iterator[str]:
    """A field's docstring is the string that follows it, which only the source keeps."""
    body = ast.parse(inspect.getsource(record)).body[0].body  # type: ignore[attr-defined]
    for field, after in pairwise([*body, None]):
        if isinstance(field, ast.AnnAssign):
            name = ast.unparse(field.target)
            if not isinstance(after, ast.Expr):
                raise ValueError(f"{record.__name__}.{name} has no docstring")
            yield f"| `{name}` | {' '.join(ast.literal_eval(after.value).split())} |"


def _markdown(docstring: str | None) -> str:
    """Of a docstring in NumPy's style."""
    if not docstring:
        raise ValueError("a public name has no docstring")
    text, *sections = re.split(r"\n\n(\w+)\n-+\n", inspect.cleandoc(docstring))
    for title, entries in zip(sections[::2], sections[1::2], strict=True):
        text += f"\n\n| {title.lower()} | type | meaning |\n|---|---|---|"
        for name, kind, meaning in re.findall(
            r"^(\S.*?) : (.*)((?:\n +.*)*)", entries, re.MULTILINE
        ):
            text += f"\n| `{name}` | {kind} | {' '.join(textwrap.dedent(meaning).split())} |"
    return text


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
