import os
import zlib
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def rng(request):
    """Random numbers that differ from test to test, and repeat from run to run."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public benchmark data."""
    if not os.environ.get("BIJEX_DATA"):
        pytest.skip("BIJEX_DATA does not name a folder of benchmark data")
    return Path(os.environ["BIJEX_DATA"])


@pytest.fixture(scope="session")
def root():
    """The top of the source tree."""
    return Path(__file__).parents[1]
