from django.test import Client

from judge.gateway.access.accounts import create_link_token
from judge.gateway.models import Account, ApiKey


def test_a_name_is_one_in_any_case_but_older_twins_keep_their_accounts(gate, signed_in):
    for name in ("Rita", "rita"):
        create_link_token(name, "reviewer")
    assert list(Account.objects.values_list("name", flat=True)) == ["Rita"]

    twin = Account(name="rita", role="analyst")
    twin.set_password("the twin's own words")
    twin.save()

    assert Client().post("/sign-in", {"name": "rita", "password": "the twin's own words"}).status_code == 302
    assert "already an account" in signed_in().post("/users", {"name": "RITA", "role": "ops"}).text


def test_a_password_changes_only_with_the_old_one_or_a_new_link(gate, signed_in):
    client, first, second = signed_in(), "a first long phrase", "a second long phrase"
    client.post("/account", {"password": first})

    assert client.post("/account", {"password": second, "old_password": "a guess"}).status_code == 400
    assert client.post("/account", {"password": second, "old_password": first}).status_code == 302
    assert signed_in().post("/account", {"password": first}).status_code == 302


def test_a_link_leads_to_the_case_that_was_wanted(gate):
    client, path = Client(), f"/cases/{gate.hold()['id']}"
    client.get(path, follow=True)

    assert client.get(f"/sign-in/{create_link_token('ana', 'reviewer')}").url == path


def test_reloading_the_connect_page_makes_no_second_key(gate, signed_in):
    client = signed_in()

    for _ in range(2):
        client.post("/connect/key", {"name": "new", "form": "the same"})

    assert ApiKey.objects.filter(name="new").count() == 1


def test_a_person_who_is_removed_loses_their_keys_and_nobody_elses(gate, signed_in):
    create_link_token("ana", "reviewer")
    callers = [("Ana/laptop", "reviewer"), ("anabel", "reviewer")]
    for caller in callers:
        gate.key(caller)

    signed_in().post("/users/remove", {"name": "ana"})

    assert [gate.call("GET", "/v1/reviews", by=caller).status_code for caller in callers] == [401, 200]


def test_a_setting_for_an_unknown_agent_is_taken_with_a_warning(gate):
    gate.key(("support", "agent"))

    assert "Did you mean support?" in gate.set_mode("shadow", agent="suport")["warning"]
    assert "warning" not in gate.set_mode("shadow", agent="support")
