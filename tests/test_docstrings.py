"""`help()` explains every public name: its parameters, its result, and an example that runs."""

import importlib
import inspect
import re
from functools import cached_property
from pathlib import Path

import pytest
from numpydoc.docscrape import NumpyDocString

MODULES = ["waykin", "waykin.forecast", "waykin.datasets", "waykin.estimators", "waykin.plot"]
LONGEST_SIGNATURE = 500

EXPORTED = {
    f"{module}.{name}": value
    for module in MODULES
    for name in importlib.import_module(module).__all__
    if callable(value := getattr(importlib.import_module(module), name))
}


def members(cls):
    for owner in cls.__mro__:
        if owner.__module__.startswith("waykin"):
            for name, member in vars(owner).items():
                is_routine = inspect.isroutine(member) or isinstance(member, property)
                if is_routine and not name.startswith(("_", "set_fit_request")):  # scikit-learn's
                    yield f"{owner.__name__}.{name}", getattr(owner, name)


PUBLIC = EXPORTED | {
    name: member
    for cls in EXPORTED.values()
    if inspect.isclass(cls)
    for name, member in members(cls)
}


def described(doc, section):
    return {name.strip("* ") for entry in doc[section] for name in entry.name.split(",")}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_explained(name):
    value = PUBLIC[name]
    doc = NumpyDocString(inspect.getdoc(value) or "")
    assert "".join(doc["Summary"])
    if isinstance(value, property | cached_property):
        return
    assert ">>>" in "".join(doc["Examples"])
    if inspect.isclass(value) and not doc["Parameters"]:
        # Only the library makes results, so their constructors are not for users.
        fields = {field for field in getattr(value, "__dataclass_fields__", ()) if field[0] != "_"}
        assert fields <= described(doc, "Attributes")
        return
    signature = inspect.signature(value)
    assert described(doc, "Parameters") == set(signature.parameters) - {"self"}
    assert len(str(signature)) <= LONGEST_SIGNATURE
    if not inspect.isclass(value) and signature.return_annotation not in (None, "None"):
        assert doc["Returns"] or doc["Yields"]


def test_the_reference_lists_every_public_name():
    pages = Path(__file__).parents[1].glob("docs/reference/*.md")
    listed = re.findall(r"(?m)^::: (\S+)", "\n".join(page.read_text("utf-8") for page in pages))
    assert sorted(listed) == sorted(EXPORTED)
