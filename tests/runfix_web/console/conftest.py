import pytest

from audit.actors import first_user


@pytest.fixture
def console(client, transactional_db):
    """A signed-in client. With no server, `settle` carries its runs forward."""
    client.defaults["HTTP_HOST"] = "localhost"
    client.force_login(first_user())
    return client
