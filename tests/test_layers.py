"""Imports have no cycle and keep to public names. `lint-imports` holds the order of the layers."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE, CORE = ROOT / "python/waykin", ROOT / "rust/core/src"


def unit_of(path, root):
    return path.relative_to(root).parts[0].removesuffix(path.suffix)


def test_rust_modules_import_in_one_direction():
    uses = defaultdict(set)
    for path in CORE.rglob("*.rs"):
        code = re.sub(r"//.*", "", path.read_text("utf-8").partition("#[cfg(test)]")[0])
        module = unit_of(path, CORE)
        uses[module] |= set(re.findall(r"crate::([a-z_]+)\b", code)) - {module}
    order = list(TopologicalSorter(uses).static_order())
    assert order.index("geometry") < order.index("measures") < order.index("search")


def is_private(name):
    return name.startswith("_") and not name.startswith("__")


def test_no_package_uses_the_private_names_of_another():
    owners, uses = defaultdict(set), []
    for path in PACKAGE.rglob("*.py"):
        unit = unit_of(path, PACKAGE)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case (
                    ast.FunctionDef(name)
                    | ast.ClassDef(name)
                    | ast.Name(name, ast.Store())
                    | ast.Attribute(_, name, ast.Store())
                ):
                    owners[name].add(unit)
                case ast.Attribute(_, name):
                    uses.append((name, unit, f"{path.name}:{node.lineno}"))
                case ast.ImportFrom(_, names):
                    uses += [(alias.name, unit, f"{path.name}:{node.lineno}") for alias in names]
    reaches = [
        f"{place} uses {name}"
        for name, unit, place in uses
        if is_private(name) and owners[name] and unit not in owners[name]
    ]
    assert not reaches, "\n".join(reaches)
