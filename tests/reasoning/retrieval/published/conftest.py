import pytest

from tests.twins import write_encoder


@pytest.fixture(scope="package")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))
