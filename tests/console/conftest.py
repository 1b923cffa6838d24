import pytest
from django.test import Client

from judge.gateway.access.accounts import create_link_token


@pytest.fixture
def signed_in(gate):
    def browser(role="admin", **options):
        client = Client(**options)
        assert client.get(f"/sign-in/{create_link_token(role, role)}").status_code == 302
        return client

    return browser
