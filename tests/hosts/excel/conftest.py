import pytest

from pivot_predict.hosts.excel.addin import build_addin
from pivot_predict.hosts.excel.installation import ADDIN_NAME, this_installation
from tests.rigs.vba import Excel, LocalServer


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    path = tmp_path_factory.mktemp("excel") / ADDIN_NAME
    path.write_bytes(build_addin(this_installation()))
    return path


@pytest.fixture
def server():
    return LocalServer()


@pytest.fixture
def excel(addin, server):
    return Excel(addin, server)
