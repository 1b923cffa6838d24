import pytest
from django.test import Client

from judge.gateway.access.accounts import create_link_token
from judge.gateway.access.sign_in_limits import PER_NAME_AND_SOURCE
from judge.gateway.models import SignInLink

PASSWORD = "three amber kettles"


def test_a_link_works_once_and_is_stored_hashed(db):
    token = create_link_token("reviewer", "reviewer")
    assert token not in str(list(SignInLink.objects.values()))
    first, second = Client(), Client()

    assert second.head(f"/sign-in/{token}").status_code == 405
    assert first.get(f"/sign-in/{token}", follow=True).request["PATH_INFO"] == "/"
    assert second.get(f"/sign-in/{token}").status_code == 403
    assert second.get("/").url == "/sign-in"


def test_a_link_expires(db, later):
    token = create_link_token("reviewer", "reviewer")
    later(hours=25)

    assert Client().get(f"/sign-in/{token}").status_code == 403


@pytest.mark.parametrize(("wanted", "reached"), [("/modes", "/modes"), ("//example.org/", "/"), ("misfires", "/")])
def test_a_password_signs_in_and_returns_only_to_our_own_pages(signed_in, wanted, reached):
    client = signed_in("ops")
    assert client.post("/account", {"password": "short"}).status_code == 400
    client.post("/account", {"password": PASSWORD})
    client.post("/sign-out")
    assert client.get("/modes").url == "/sign-in?next=%2Fmodes"

    assert client.post(f"/sign-in?next={wanted}", {"name": "ops", "password": PASSWORD}).url == reached
    assert client.get("/modes").status_code == 200


def test_guessing_passwords_is_throttled(signed_in, later):
    signed_in("ops").post("/account", {"password": PASSWORD})

    def works(password, name="ops"):
        return Client().post("/sign-in", {"name": name, "password": password}).status_code == 302

    assert not works(PASSWORD, "nobody\x00")
    assert not any(works("a guess") for _ in range(PER_NAME_AND_SOURCE))
    assert not works(PASSWORD)
    later(minutes=16)
    assert works(PASSWORD)


def test_a_forged_form_decides_nothing_and_a_session_does_not_open_the_api(gate, signed_in):
    review, client = gate.hold(), signed_in(enforce_csrf_checks=True)

    assert client.post(f"/cases/{review['id']}/decide", {"verdict": "allow"}).status_code == 403
    assert client.get("/v1/reviews").status_code == 401
    assert gate.read(review)["status"] == "pending"


def try_password(password, address, client=None, name="admin", **headers):
    form = {"name": name, "password": password}
    return (client or Client()).post("/sign-in", form, REMOTE_ADDR=address, **headers).status_code


def test_strangers_cannot_lock_an_admin_out(signed_in):
    own_browser = signed_in()
    own_browser.post("/account", {"password": PASSWORD})
    own_browser.post("/sign-out")

    assert [try_password("a guess", "192.0.2.1") for _ in range(60)] == [400] * 10 + [429] * 50
    assert try_password(PASSWORD, "192.0.2.200") == 302
    assert [try_password("a guess", f"192.0.2.{host}") for host in range(2, 43)] == [400] * 40 + [429]
    assert try_password(PASSWORD, "192.0.2.200") == 429

    assert try_password(PASSWORD, "192.0.2.1", signed_in("ops")) == 429
    assert try_password(PASSWORD, "192.0.2.1", own_browser) == 302
    assert signed_in().get("/users").status_code == 200


def test_one_address_cannot_try_many_names(db):
    statuses = [try_password("a guess", f"2001:db8::{n}", name=f"user{n}") for n in range(31)]

    assert statuses == [400] * 30 + [429]


@pytest.mark.parametrize(("proxies", "other_client"), [("", 429), ("1", 400)])
def test_only_a_declared_proxy_may_say_who_is_asking(db, monkeypatch, proxies, other_client):
    monkeypatch.setenv("HOLDSHORT_PROXIES", proxies)

    def through_proxy(forwarded):
        return try_password("a guess", "127.0.0.1", HTTP_X_FORWARDED_FOR=forwarded)

    assert [through_proxy(f"198.51.100.{n}, 192.0.2.1:{5000 + n}") for n in range(11)][-2:] == [400, 429]
    assert through_proxy("192.0.2.2") == other_client
