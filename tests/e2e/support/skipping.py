"""A test that lacks a program or a driver is skipped, but in CI it fails."""

import os

import pytest

#: oclsp was built with a sanitizer, as in the stages `address` and `thread`.
SANITIZED = "ASAN_OPTIONS" in os.environ


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
