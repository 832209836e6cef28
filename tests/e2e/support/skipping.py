"""A test that lacks a program or a driver is skipped, but in CI it fails."""

import os

import pytest


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
