import pytest
from django.test import Client
from joserfc.jwk import RSAKey

from judge.gateway.models import Account
from tests.support.identity_provider import IdentityProvider
from tests.support.server import free_port


@pytest.fixture
def provider(db, monkeypatch):
    with IdentityProvider() as server:
        for name, value in server.variables.items():
            monkeypatch.setenv(name, value)
        yield server


def sign_in(provider, client=None, wanted="", **claims):
    client = client or Client()
    provider.person |= claims
    return client.get(provider.approve(client.get("/sign-in/oidc", {"next": wanted}).url))


def accounts():
    return dict(Account.objects.values_list("name", "role"))


def test_groups_decide_the_role_at_each_sign_in(provider):
    first = Client()
    assert "Continue with Example ID" in first.get("/sign-in").text

    assert sign_in(provider, first, "/keys").url == "/keys"
    assert first.get("/keys").status_code == 200
    assert (
        sign_in(provider, wanted="//example.org", groups=["support", "gate-admins"], preferred_username="x").url == "/"
    )
    assert accounts() == {"ada": "admin"}
    assert sign_in(provider, groups="support").status_code == 302
    assert first.get("/keys").status_code == 403
    assert "None of your groups" in sign_in(provider, groups=["staff"]).text
    assert first.get("/").url == "/sign-in"


def test_no_role_means_no_account(provider):
    assert sign_in(provider, groups=["gate-admins-not", {"gate-admins": 1}]).status_code == 403
    assert accounts() == {}


def test_groups_may_be_nested_and_come_from_userinfo(provider, monkeypatch):
    monkeypatch.setenv("HOLDSHORT_OIDC_GROUPS_CLAIM", "realm_access.roles")
    provider.userinfo = {"realm_access": {"roles": ["support"]}}

    sign_in(provider)

    assert accounts() == {"ada": "reviewer"}


def test_a_name_takes_over_nobodys_account(provider, signed_in):
    signed_in()

    for subject in "12":
        sign_in(provider, sub=subject, preferred_username="admin")

    assert list(accounts().values()).count("ops") == 2
    assert Account.objects.get(name="admin", role="admin").subject is None


def test_the_provider_cannot_be_bypassed_and_a_removal_sticks(provider, signed_in):
    admin, ada = signed_in(), Client()
    sign_in(provider, ada)

    assert ada.post("/account", {"password": "three amber kettles"}).status_code == 400
    assert [admin.post(f"/users/{to}", {"name": "ada", "role": "admin"}).status_code for to in ("link", "role")] == [
        400
    ] * 2
    admin.post("/users/remove", {"name": "ada"})
    assert ada.get("/").url == "/sign-in"
    assert "was removed" in sign_in(provider).text
    admin.post("/users/readmit", {"name": "ada"})
    assert sign_in(provider).status_code == 302


def test_a_session_ends_within_twelve_hours(provider, later):
    client = Client()
    sign_in(provider, client)
    later(hours=13)

    assert client.get("/").url == "/sign-in"


@pytest.mark.parametrize("claims", [{"nonce": "old"}, {"aud": "another-app"}, {"iss": "http://localhost"}, {"exp": 1}])
def test_a_token_meant_for_something_else_is_refused(provider, claims):
    assert "Single sign-on failed" in sign_in(provider, **claims).text
    assert accounts() == {}


def test_a_token_signed_by_another_key_is_refused(provider):
    provider.key = RSAKey.generate_key(2048)

    assert sign_in(provider).status_code == 403
    assert accounts() == {}


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider):
    mine, other = Client(), Client()
    back, others = (provider.approve(client.get("/sign-in/oidc").url) for client in (mine, other))
    my_code_with_their_state = (
        f"{provider.approve(mine.get('/sign-in/oidc').url).partition('&')[0]}&{others.partition('&')[2]}"
    )

    assert "not started in this browser" in other.get(back).text
    assert "invalid_grant" in other.get(my_code_with_their_state).text
    assert [mine.get(back).status_code for _ in range(2)] == [302, 403]
    assert "access_denied" in other.get("/sign-in/oidc/return?error=access_denied").text


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("ISSUER", "", "HOLDSHORT_OIDC_ISSUER is not set"),
        ("ISSUER", "localhost", "must be an https:// URL"),
        ("ISSUER", "{url}/another", "issuer"),
        ("ISSUER", "http://127.0.0.1:{closed}", "no usable answer"),
        ("CLIENT_ID", "", "HOLDSHORT_OIDC_CLIENT_ID is not set"),
    ],
)
def test_a_wrong_setting_is_named(provider, monkeypatch, variable, value, cause):
    monkeypatch.setenv(f"HOLDSHORT_OIDC_{variable}", value.format(url=provider.url, closed=free_port()))

    assert cause in Client().get("/sign-in/oidc").text


def test_groups_that_the_provider_left_out_take_no_role_away(provider):
    sign_in(provider, groups=["gate-admins"])
    del provider.person["groups"]

    assert "left them out" in sign_in(provider, _claim_names={"groups": "src1"}).text
    assert accounts() == {"ada": "admin"}


def test_an_email_gives_a_role_only_when_it_is_verified(provider, monkeypatch):
    monkeypatch.setenv("HOLDSHORT_OIDC_GROUPS_CLAIM", "email")
    monkeypatch.setenv("HOLDSHORT_OIDC_ADMIN_GROUPS", "ada@example.com")

    assert "has not verified" in sign_in(provider, email="ada@example.com", email_verified=False).text
    assert accounts() == {}
    sign_in(provider, email_verified=True)
    assert accounts() == {"ada": "admin"}


@pytest.mark.parametrize("written", ['other, "CN=Gate,OU=Staff"', '["other", "CN=Gate,OU=Staff"]'])
def test_a_groups_name_may_hold_commas(provider, monkeypatch, written):
    monkeypatch.setenv("HOLDSHORT_OIDC_ADMIN_GROUPS", written)

    assert sign_in(provider, groups=["OU=Staff"]).status_code == 403
    sign_in(provider, groups=["CN=Gate,OU=Staff"])
    assert accounts() == {"ada": "admin"}
