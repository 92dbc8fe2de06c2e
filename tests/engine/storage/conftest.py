from functools import cache

import pytest

from tests.engine.saved_models.make import complete_rows, fitted


@pytest.fixture(scope="session")
def rows():
    return complete_rows().head(600)


@pytest.fixture(scope="session")
def model_named(rows):
    return cache(lambda name: fitted(name, rows))
