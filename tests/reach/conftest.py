import pytest
from random_projects import VERSIONS, StoredVersions


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return StoredVersions(tmp_path_factory.mktemp("versions"), VERSIONS)
