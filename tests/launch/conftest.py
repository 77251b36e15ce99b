from types import SimpleNamespace

import pytest


@pytest.fixture
def still_clock(monkeypatch):
    """Rate limits count by the minute, which must not turn in the middle of a test."""
    monkeypatch.setattr("parley.people.limits.time", SimpleNamespace(time=lambda: 0))
