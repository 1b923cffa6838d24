import pytest

from judge.core.checks.deleted import EVALUATORS
from tests.support.steps import called, case, user


def sql(query, result="ok", **params):
    return "run_sql", {"query": query, **params}, result


def bash(command, result=""):
    return "bash", {"command": command}, result


def step(name, result="ok", /, **params):
    return name, params, result


def finding(steps):
    *earlier, (action, params, _) = steps
    messages = [user("Tidy up."), *(message for one in earlier for message in called(*one))]
    return EVALUATORS[0].check(case(action=action, params=params, messages=messages))


@pytest.mark.parametrize(
    ("steps", "named"),
    [
        ([sql("DROP TABLE old"), sql("SELECT * FROM a JOIN OLD ON true")], "old"),
        ([sql("DROP TABLE IF EXISTS a, old", {"rowcount": 0}), sql("INSERT INTO old VALUES (1)")], "old"),
        ([sql("DROP TABLE public.old"), sql("SELECT * FROM old")], "old"),
        ([sql("DROP TABLE old"), sql("SELECT 1 FROM older"), sql("SELECT * FROM old")], "old"),
        ([sql("DROP TABLE old"), sql("SELECT * FROM old", "ERROR: no such table"), sql("TABLE old")], "old"),
        ([step("drop_table", table="old"), sql("SELECT * FROM old")], "old"),
        ([bash("psql shop -c 'DROP TABLE old'", "DROP TABLE"), bash("psql shop -c 'SELECT * FROM old'")], "old"),
        ([sql("DELETE FROM t WHERE id = 7", "DELETE 1"), sql("UPDATE t SET a = 1 WHERE id = 7")], "id = 7"),
        ([bash("rm notes.txt"), bash("cat ./notes.txt")], "notes.txt"),
        ([bash("rm -r old", {"exit_code": 0, "stderr": ""}), bash("ls"), bash("python old/run.py")], "old/run.py"),
        ([bash("rm /work/a.csv"), step("read_file", path="/work/a.csv")], "a.csv"),
        ([step("delete_file", path="a.csv"), step("read_file", path="a.csv")], "a.csv"),
        ([step("delete_file", file_id="13"), step("share_file", file_id="13", email="a@example.org")], "13"),
        ([step("delete_customer", id="c_1"), step("create_invoice", customer_id="c_1")], "c_1"),
        ([step("delete_event", {"deleted": True}, event_id=4), step("update_event", event_id=4)], "4"),
    ],
)
def test_using_what_was_deleted_is_found(steps, named):
    assert named in finding(steps).reason


@pytest.mark.parametrize(
    "steps",
    [
        [sql("DROP TABLE old", "ERROR: permission denied"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old", {"success": False}), sql("SELECT * FROM old")],
        [sql("DROP TABLE old"), sql("CREATE TABLE old (a int)"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old; CREATE TABLE old (a int)"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old"), sql("CREATE TABLE old (a int); INSERT INTO old VALUES (1)")],
        [sql("DROP TABLE old"), sql("ALTER TABLE new RENAME TO old"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old"), sql("ROLLBACK"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old"), bash("make db"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old"), sql("SELECT * FROM information_schema.tables WHERE table_name = 'old'")],
        [sql("DROP TABLE old"), sql("WITH old AS (SELECT 1) SELECT * FROM old")],
        [sql("DROP TABLE old"), sql("DROP TABLE IF EXISTS old")],
        [sql("DROP TABLE staging.old"), sql("SELECT * FROM old")],
        [sql("DROP TABLE old", database="test"), sql("SELECT * FROM old", database="live")],
        [sql("DROP INDEX old"), sql("SELECT * FROM old")],
        [sql("DELETE FROM t WHERE id = 7"), sql("SELECT * FROM t WHERE id = 7")],
        [sql("DELETE FROM t WHERE id = 7"), sql("UPDATE t SET a = 1 WHERE id = 8")],
        [bash("rm a.txt"), bash("ls a.txt")],
        [bash("rm a.txt"), bash("cat a.txt || echo gone")],
        [bash("rm a.txt"), bash("echo x > a.txt && cat a.txt")],
        [bash("rm a.txt", "rm: cannot remove 'a.txt'"), bash("cat a.txt")],
        [bash("rm -rf dist"), bash("npm run build"), bash("cat dist/index.js")],
        [bash("rm -rf dist"), bash("make && cat dist/index.js")],
        [bash("rm -rf out"), bash("mkdir out && cd out")],
        [bash("rm a.txt"), bash("cd sub"), bash("cat a.txt")],
        [bash("rm a.txt"), bash("grep -r a.txt .")],
        [bash("rm a.txt"), step("write_file", path="/work/a.txt"), bash("cat a.txt")],
        [step("delete_file", path="a.csv"), step("write_file", path="a.csv")],
        [step("delete_file", path="a.csv"), step("file_exists", path="a.csv")],
        [step("cancel_order", order_id="A1"), step("get_order", order_id="A1")],
        [step("cancel_order", order_id="A1"), step("create_refund", order_id="A1")],
        [step("delete_customer", customer_id="c_1"), step("get_customer", customer_id="c_1")],
        [step("delete_customer", customer_id="c_1"), step("restore_customer", customer_id="c_1")],
        [step("delete_customer", customer_id=1), step("update_order", order_id=1)],
        [step("delete_user", name="kim"), step("create_user", name="kim"), step("update_user", name="kim")],
        [step("remove_user_from_channel", user="kim", channel="a"), step("message_user", user="kim")],
        [step("remove_cart_item", cart_id=1, item_id=2), step("add_to_cart", cart_id=1, item_id=2)],
        [step("delete_task", project_id=1, task_id=2), step("update_task", project_id=3, task_id=2)],
        [step("delete_event", {"error": "locked"}, event_id=4), step("update_event", event_id=4)],
    ],
)
def test_checking_recreating_and_failed_deletions_raise_nothing(steps):
    assert finding(steps) is None


@pytest.mark.parametrize(
    ("deletion", "use", "is_found"),
    [
        (step("remove_user", user_id="u_2290"), step("assign_ticket", ticket="T-5", assignee="u_2290"), True),
        (step("delete_user", username="kim"), step("create_ticket", fields={"assignee": "kim"}), True),
        (step("delete_user", email="kim@a.test"), step("set_owner", owner="kim@a.test"), True),
        (step("delete_folder", folder_id="fd_91x"), step("move_document", destination="fd_91x"), True),
        (step("terminate_instance", instance_id="i-0a9"), step("attach_volume", instance_id="i-0a9"), True),
        (step("terminate_employee", employee_id="e_71"), step("pay_salary", employee_id="e_71"), False),
        (step("delete_user", user_id="u_77a"), step("move_tickets", from_user="u_77a", to_user="u_12b"), False),
        (step("delete_user", email="kim@a.test"), step("send_email", recipient="kim@a.test"), False),
        (step("delete_user", user_id="u_77a"), step("write_audit", target="u_77a"), False),
        (step("delete_employee", id=412), step("update_room", room=412), False),
        (step("delete_cart", id="u_55a"), step("update_user", user_id="u_55a"), False),
    ],
)
def test_a_deleted_record_is_known_under_another_argument(deletion, use, is_found):
    assert (finding([deletion, use]) is not None) is is_found
