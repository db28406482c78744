"""Writes docs/api.md from the docstrings: ``python docs/make_api.py``."""

import ast
import importlib
import inspect
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

PAGE = Path(__file__).with_name("api.md")
MODULES = ["waykin", "waykin.forecast", "waykin.datasets", "waykin.estimators", "waykin.plot"]
HEAD = """# API reference

Made from the docstrings by `python docs/make_api.py`. The tests run every example."""

# The library makes these, so their constructors are not for users.
RESULTS = {
    "Dependence",
    *("Trajectories", "Trajectory", "Measure", "Match", "EditStep", "Pairs", "Neighbors"),
    *("Gathering", "Release", "StoredMatrix", "TooLargeError", "SatGadget"),
    *("Model", "Count", "Region", "Calibration"),
}


def page() -> str:
    public = {name: public_names(name) for name in MODULES}
    listed = [value for names in public.values() for value in names.values()]
    blocks = [HEAD, "\n".join(contents(module, names) for module, names in public.items())]
    for module, names in public.items():
        blocks += [f"## {module}", markdown(importlib.import_module(module).__doc__)]
        for name, value in names.items():
            blocks.append(f"### {qualified(module, name)}")
            if inspect.isclass(value):
                blocks += describe_class(value, listed)
            else:
                blocks += [f"`{name}{signature(value)}`", markdown(value.__doc__ or "")]
    return "\n\n".join(filter(None, blocks)) + "\n"


def public_names(module_name: str) -> dict[str, object]:
    module = importlib.import_module(module_name)
    values = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in values.items() if callable(value)}


def qualified(module: str, name: str) -> str:
    return f"{module}.{name}".removeprefix("waykin.")


def contents(module: str, names: dict[str, object]) -> str:
    links = (f"[{name}](#{qualified(module, name).replace('.', '').lower()})" for name in names)
    return f"- **{module}**: {', '.join(links)}"


def describe_class(cls: type, listed: list[object]) -> Iterator[str]:
    """Its docstring and members, but for those that a listed base class describes."""
    if cls.__name__ not in RESULTS:
        yield f"`{cls.__name__}{signature(cls)}`"
    yield markdown(cls.__doc__)
    bases = [base for base in cls.__mro__[1:] if base in listed]
    if bases:
        yield f"It has all the members of `{bases[0].__name__}`."
    inherited = {name for base in bases for name in dir(base)}
    owners = [c for c in cls.__mro__ if c.__module__.partition(".")[0] == "waykin"]
    members: dict[str, str] = {}
    for owner in owners:
        for name, call, doc in own_members(owner):
            if not name.startswith("_") and name not in inherited:
                members.setdefault(name, f"**`{cls.__name__}.{name}{call}`**: {markdown(doc)}")
    yield from members.values()


def own_members(cls: type) -> Iterator[tuple[str, str, str]]:
    """The name, parameters and docstring of each documented member in the body of a class."""
    body = ast.parse(textwrap.dedent(inspect.getsource(cls))).body[0].body
    for node, after in pairwise([*body, None]):
        match node, after:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(doc))):
                yield name, "", doc
            case ast.FunctionDef(name=name), _ if doc := ast.get_docstring(node):
                member = getattr(cls, name)
                call = signature(member) if callable(member) else ""
                yield name, call, doc


def signature(function: object) -> str:
    """The parameters and their defaults, without annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return re.sub(r"<class '([\w.]+)'>", r"\1", str(inspect.Signature(bare)))


def markdown(docstring: str) -> str:
    """Examples are fenced, and the sections of Google's style become lists."""
    paragraphs = []
    for text in inspect.cleandoc(docstring).split("\n\n"):
        title, _, items = text.partition("\n")
        if text.startswith(">>>"):
            paragraphs.append(f"```pycon\n{text}\n```")
        elif re.fullmatch(r"\w+:", title) and items.startswith("    "):
            items = re.sub(r"(?m)^(\w[\w, ]*):", r"- `\1`:", textwrap.dedent(items))
            paragraphs += [title, items.replace("``", "`")]
        else:
            paragraphs.append(text.replace("``", "`"))
    return "\n\n".join(paragraphs)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
