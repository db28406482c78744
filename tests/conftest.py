import signal
from pathlib import Path

import pytest
from waykin import _core


def pytest_configure():
    # A shell's background jobs inherit an ignored Ctrl-C, which some tests send themselves.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and published answers, which belong to other people."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data sets in ../shared, which are not part of the project")
    return folder


@pytest.fixture(params=_core.simd_levels())
def level(request):
    """Runs the test on each instruction set that this CPU has."""
    before = _core.simd_level()
    _core.use_simd(request.param)
    yield request.param
    _core.use_simd(before)
