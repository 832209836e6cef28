import pytest

from support.wine import UNDER_WINE


@pytest.fixture(autouse=True)
def windows_build():
    if not UNDER_WINE:
        pytest.skip("it is for the Windows build: run ./dev test windows")
