import pytest

from support.shop import Shop


@pytest.fixture
def shop(warehouse, tmp_path):
    return Shop(warehouse, tmp_path)
