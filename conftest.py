"""Examples in docstrings may write files and open figures."""

import sys

import pytest


@pytest.fixture(autouse=True)
def _tidy_examples(request, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
