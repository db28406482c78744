from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and published answers, which belong to other people."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the real data sets in ../shared, which are not part of the project")
    return folder
