import os
from pathlib import Path

import hypothesis
import pytest

from tests.fake_provider import FakeProvider

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    if not os.environ.get("PARLEY_SAMPLES"):
        pytest.skip("PARLEY_SAMPLES is not set")
    return Path(os.environ["PARLEY_SAMPLES"]).resolve()


@pytest.fixture
def provider():
    with FakeProvider() as fake:
        yield fake
