"""On PostgreSQL, writes wait for the next read or the commit. Nobody must be able to tell."""

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from judge.gateway.intake.runs import calls_of, count_step
from judge.gateway.models import Run
from judge.gateway.storage import prepared_sql
from tests.support.gate import NASTY

pytestmark = pytest.mark.usefixtures("transactional_db")


def add_run(key):
    row = {"agent": "a", "key": key, "created_at": timezone.now(), "calls": 0, "denials": 0, "last_denied_at": None}
    prepared_sql.insert(Run, row)


def keys():
    return sorted(Run.objects.values_list("key", flat=True))


@pytest.mark.parametrize("key", [NASTY, "'; DELETE FROM gateway_run; --", "\\'%s 100% $1 \\", "é密"])
def test_any_text_stays_a_value(key):
    with prepared_sql.writing():
        add_run("first")
        add_run(key)

    assert keys() == sorted(["first", key])
    assert prepared_sql.find(Run, agent="a", key=key).key == key


def test_reads_of_both_kinds_see_the_writes_before_them():
    with prepared_sql.writing():
        run_id = count_step("a", "r", is_call=True)
        assert calls_of(run_id) == 1
        other_id = count_step("a", "s", is_call=True)
        prepared_sql.write("UPDATE gateway_run SET calls = 7 WHERE id IN (%s, %s)", [run_id, other_id])
        assert list(Run.objects.values_list("calls", flat=True)) == [7, 7]

    assert [Run.objects.get(pk=int(each)).key for each in (run_id, other_id)] == ["r", "s"]


def test_a_transaction_that_fails_leaves_nothing_for_the_next():
    def write(*keys, then=lambda: None):
        with prepared_sql.writing():
            for key in keys:
                add_run(key)
            then()

    with pytest.raises(IntegrityError):
        write("lost", "twice", "twice")
    with pytest.raises(ZeroDivisionError):
        write("given up", then=lambda: 1 / 0)
    with prepared_sql.writing():
        add_run("kept")
        with pytest.raises(ZeroDivisionError):
            write("inner", then=lambda: 1 / 0)
    with transaction.atomic():
        write("rolled back")
        transaction.set_rollback(True)

    assert keys() == ["kept"]
