import pytest

from tests.engine.upkeep.agenda.servers import Dovecot, Web


@pytest.fixture
def web():
    with Web() as server:
        yield server


@pytest.fixture(scope="module")
def dovecot():
    if not Dovecot.is_installed():
        pytest.skip("needs a real IMAP server: apt-get install dovecot-imapd")
    with Dovecot() as server:
        yield server
