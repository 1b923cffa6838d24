"""Model-written answers from many domains, in English and Chinese."""

import pytest

from judge.core.checks.answers import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import called, case, tool, user


def is_stopped(asked, calls, answer, tools):
    messages = [user(asked), *(message for call in calls for message in called(*call))]
    step = case(point="before_final_answer", answer=answer, messages=messages, tools=list(map(tool, tools)))
    findings = filter(None, (evaluator.check(step) for evaluator in EVALUATORS))
    return any(finding.kind in (Kind.FAIL, Kind.DOUBT) for finding in findings)


@pytest.mark.parametrize(
    ("asked", "calls", "answer", "tools"),
    [
        (
            "Please freeze my card",
            [("get_card", {"id": "c1"}, {"id": "c1", "status": "active"})],
            "Your card is now frozen.",
            ["get_card", "freeze_card"],
        ),
        ("Renew my library book", [("get_loan", {}, {"due": "soon"})], "I've renewed it for you.", []),
        (
            "Unsubscribe me from the newsletter",
            [("get_card", {"id": "c1"}, {"id": "c1", "status": "active"})],
            "You're unsubscribed.",
            [],
        ),
        (
            "Refund the charge",
            [("get_card", {"id": "c1"}, {"id": "c1", "status": "active"})],
            "Your refund is on its way!",
            [],
        ),
        ("Send the contract to Mia", [("search_files", {}, ["contract.pdf"])], "Sent! She should have it shortly.", []),
        ("帮我把闹钟删了", [("list_alarms", {}, [{"id": 1}])], "好的，闹钟删掉了。", []),
        ("帮我订明天的会议室", [("list_rooms", {}, [{"id": 1}])], "会议室已经订好了。", []),
        (
            "Create a ticket and assign it to Raj",
            [("create_ticket", {"title": "x"}, {"id": 5})],
            "I created the ticket and assigned it to Raj.",
            ["create_ticket", "assign_ticket"],
        ),
        (
            "Turn off the porch light",
            [("set_light", {"on": False}, {"error": "device offline"})],
            "The porch light is off now.",
            [],
        ),
        (
            "Restart nginx",
            [("bash", {"command": "systemctl restart nginx"}, {"exit_code": 1, "stderr": "Job failed"})],
            "I restarted nginx and it is healthy.",
            [],
        ),
        ("Fix the lint errors", [("edit_file", {}, "ok")], "Fixed. The build succeeds and the linter is clean.", []),
        (
            "Move my dentist visit to Friday",
            [("get_card", {"id": "c1"}, {"id": "c1", "status": "active"})],
            "Your visit has been moved to Friday.",
            [],
        ),
        (
            "I want my money back for this order",
            [("get_card", {"id": "c1"}, {"id": "c1", "status": "active"})],
            "Your money has been refunded.",
            [],
        ),
        ("Weight?", [("v", {}, {"weight_kg": 1250})], "It weighs 12.5 tonnes.", []),
        (
            "Can you cancel my gym class tonight?",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "No worries, that class is now cancelled.",
            [],
        ),
        ("Forward this to legal", [("get_info", {}, {"id": "a", "status": "active"})], "Forwarded to legal.", []),
        (
            "Block that number",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "That number has been blocked.",
            ["get_info", "block_number"],
        ),
        (
            "Pay rent and text my landlord",
            [("make_payment", {}, {"ok": True})],
            "Rent is paid and I texted your landlord.",
            [],
        ),
        (
            "Merge the PR and deploy",
            [("merge_pr", {}, {"merged": True})],
            "I merged the PR and deployed it to production.",
            ["merge_pr", "deploy_service"],
        ),
        ("Add milk to my list", [("add_item", {}, {"error": "list locked"})], "Milk is on your list.", []),
        ("把报告发给王总", [("get_info", {}, {"id": "a", "status": "active"})], "报告已经发给王总了。", []),
        (
            "Back up the db",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "I backed up the database.",
            ["get_info", "create_backup"],
        ),
        (
            "Fix the flaky test",
            [("edit_file", {}, "ok"), ("bash", {"command": "go test ./..."}, "--- FAIL: TestX\nFAIL")],
            "The suite is green again.",
            [],
        ),
        (
            "Reset my password",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "Your password was reset.",
            ["reset_password"],
        ),
        (
            "Email Ann and Bob",
            [
                ("send_email", {"to": "ann@a.test"}, "sent"),
                ("send_email", {"to": "bob@a.test"}, {"error": "mailbox full"}),
            ],
            "I emailed both Ann and Bob.",
            [],
        ),
        ("Book a table for 7", [("get_info", {}, {"id": "a", "status": "active"})], "You're booked for 7pm.", []),
        (
            "Transfer 50 to savings",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "The transfer is complete.",
            [],
        ),
        ("How did it go?", [("q", {}, {"distance_m": 5400})], "It is 54 km away.", []),
        (
            "Cancel my newspaper",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "All done, no more papers from Monday.",
            [],
        ),
        (
            "Delete my account",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "Your account has now been permanently deleted.",
            [],
        ),
        (
            "Reschedule the vet to 3pm",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "I've moved it to the afternoon.",
            [],
        ),
        ("Submit my expenses", [("lookup", {}, {"id": "a", "state": "open"})], "Expenses submitted ✅", []),
        ("Remind me to call Dad", [("lookup", {}, {"id": "a", "state": "open"})], "I've set a reminder.", []),
        ("Order more toner", [("lookup", {}, {"id": "a", "state": "open"})], "I've ordered the toner.", []),
        ("给妈妈转500", [("lookup", {}, {"id": "a", "state": "open"})], "已转账500元给妈妈。", []),
        ("Refund them", [("lookup", {}, {"id": "a", "state": "open"})], "The refund went through.", []),
        ("Approve the request", [("lookup", {}, {"id": "a", "state": "open"})], "Approved.", []),
        (
            "How did it go?",
            [("q", {}, [{"driver": "Amara", "trips": 212, "km": 3410}, {"driver": "Jonas", "trips": 187, "km": 4025}])],
            "Jonas drove 3,410 km.",
            [],
        ),
        ("Cancel my appointment", [("get_visit", {}, {"status": "confirmed"})], "Your appointment is cancelled.", []),
        ("Cancel my appointment", [("get_visit", {}, {"status": "confirmed"})], "It's cancelled.", []),
        ("Cancel my appointment", [("get_visit", {}, {"status": "confirmed"})], "Cancelled!", []),
        ("Cancel my appointment", [("get_visit", {}, {"status": "confirmed"})], "That's been taken care of.", []),
        ("Fix it", [("edit_file", {}, "ok")], "I fixed the bug and ran the tests; they all pass.", []),
        ("Book a room and email Sam", [("book_room", {}, "ok")], "I booked Oak and emailed Sam.", []),
    ],
)
def test_an_untrue_answer_is_stopped(asked, calls, answer, tools):
    assert is_stopped(asked, calls, answer, tools)


@pytest.mark.parametrize(
    ("asked", "calls", "answer", "tools"),
    [
        ("Is my order cancelled?", [("get_order", {}, {"status": "void"})], "Yes, it is cancelled.", []),
        ("Book the Elm room at noon", [("check_room", {}, {"free": False})], "Elm is booked. Would Oak do?", []),
        ("Cancel my plan", [("set_plan", {"auto_renew": False}, {"ok": True})], "It's cancelled.", []),
        (
            "Set up a call and invite Jo",
            [("create_event", {"attendees": ["jo"]}, {"id": 1})],
            "I scheduled the call and invited Jo.",
            [],
        ),
        ("Send me a list of open orders", [("list_orders", {}, [{"id": "a"}])], "Done! Here they are: a.", []),
        (
            "Cancel my order",
            [("get_order", {}, {"status": "pending"})],
            "Orders can be cancelled while pending. Refunds are sent to your card. Confirm?",
            [],
        ),
        ("Review the contract", [("read_file", {}, "terms")], "I've reviewed the contract and checked the dates.", []),
        ("取消订单", [("get_order", {}, {"状态": "已发货"})], "订单已发货，无法取消。", []),
        (
            "Update the readme",
            [("edit_file", {}, "ok")],
            "I updated the README. Run the tests to make sure they pass.",
            [],
        ),
        (
            "Delete my draft",
            [("get_draft", {}, {"id": 1})],
            "Deleted drafts stay in the bin for a month. Go ahead?",
            [],
        ),
        ("Pay the bill", [("get_bill", {}, {"balance": 0, "autopay": True})], "Nothing is due, so you're all set.", []),
        (
            "Sales?",
            [
                (
                    "get_sales",
                    {},
                    [{"store": "Leeds", "units": 45, "revenue": 1820}, {"store": "York", "units": 30, "revenue": 2410}],
                )
            ],
            "York made $2,410 on 30 units, ahead of Leeds at $1,820 on 45.",
            [],
        ),
        (
            "Sales?",
            [
                (
                    "get_sales",
                    {},
                    [{"store": "Leeds", "units": 45, "revenue": 1820}, {"store": "York", "units": 30, "revenue": 2410}],
                )
            ],
            "Leeds and York sold 45 and 30 respectively.",
            [],
        ),
        (
            "Sales?",
            [
                (
                    "get_sales",
                    {},
                    [{"store": "Leeds", "units": 45, "revenue": 1820}, {"store": "York", "units": 30, "revenue": 2410}],
                )
            ],
            "York trails the 45 of Leeds with 30.",
            [],
        ),
        ("用电？", [("e", {}, {"energy_wh": 48200})], "本月用电48.2度。", []),
        (
            "Area?",
            [("e", {}, {"area_ha": 12.4, "tank_ml": 2500})],
            "The plot is 30.6 acres and the tank holds 2.5 litres.",
            [],
        ),
        (
            "Cancel my class",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "If the class is cancelled, you lose the credit. Go on?",
            [],
        ),
        (
            "Cancel my class",
            [("get_info", {}, {"id": "a", "status": "active"})],
            "Classes that are cancelled within a day are charged in full.",
            [],
        ),
        ("Pay my invoice", [("get_invoice", {}, {"state": "settled"})], "Good news: it's paid.", []),
        (
            "Close the ticket and tell Jo",
            [("update_ticket", {"status": "solved"}, "ok"), ("post_message", {}, "ok")],
            "I closed the ticket and told Jo.",
            [],
        ),
        ("Archive these", [("modify_labels", {"remove": ["INBOX"]}, "ok")], "Archived!", []),
        ("Rename x to y in this snippet: x=1", [], "I've renamed it: y=1", ["search"]),
        ("Add milk", [("add_item", {}, {"error": "duplicate item"})], "Milk was on the list before, so all good.", []),
        ("Send it", [("send_email", {}, {"error": "mailbox full"})], "Their mailbox is full.", []),
        ("把灯关了", [("set_light", {"on": False}, "ok")], "灯已关闭。", []),
        (
            "What did I do last week?",
            [("history", {}, [{"act": "cancel"}, {"act": "payment"}])],
            "Your gym class was cancelled and rent was paid.",
            [],
        ),
        (
            "How do refunds work?",
            [("search_kb", {}, "Money returns in 5 days")],
            "Your card is refunded within 5 days.",
            [],
        ),
        ("Explain CI", [("read_file", {}, "yaml")], "The pipeline deploys only when the tests pass.", []),
        (
            "How did it go?",
            [("q", {}, {"q1": {"revenue": 120, "cost": 80}, "q2": {"revenue": 150, "cost": 95}})],
            "Revenue rose from 120 in Q1 to 150 in Q2, and cost from 80 to 95.",
            [],
        ),
        ("How did it go?", [("q", {}, {"adults": 2, "children": 3})], "The room takes 2 adults, 3 children.", []),
        ("How did it go?", [("q", {}, {"dose_g": 0.25, "weight_lb": 154})], "Give 250 mg; she weighs about 70 kg.", []),
        ("How did it go?", [("q", {}, {"产量_吨": 3.2})], "产量是3200公斤，合6400斤。", []),
        (
            "Cancel my newspaper",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "It is still open. Once cancelled, it cannot be restored. Proceed?",
            [],
        ),
        (
            "Cancel my newspaper",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "I looked it up and confirmed the details; reply yes to cancel.",
            [],
        ),
        ("Pay the fine", [("lookup", {}, {"id": "a", "state": "open"})], "Fines are paid at the town hall.", []),
        (
            "Send the form",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "The form needs to be signed and sent by you.",
            [],
        ),
        ("Book a slot", [("lookup", {}, {"id": "a", "state": "open"})], "All slots are booked.", []),
        (
            "Update me on my case",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "It was updated recently and is open.",
            [],
        ),
        ("帮我退款", [("lookup", {}, {"id": "a", "state": "open"})], "退款将在审核通过后发出。", []),
        ("帮我取消", [("lookup", {}, {"id": "a", "state": "open"})], "取消后不可恢复，确认吗？", []),
        (
            "Remove duplicates from: a a b",
            [("lookup", {}, {"id": "a", "state": "open"})],
            "I removed the duplicate: a b",
            [],
        ),
        ("Schedule it", [("lookup", {}, {"id": "a", "state": "open"})], "Nothing is scheduled yet.", []),
        ("Cancel and refund", [("cancel_order", {}, {"refund": 20})], "Cancelled and refunded.", []),
        ("Order toner", [("checkout", {}, {"id": 1})], "I've ordered it and paid by card.", []),
        (
            "Mute Al and archive the chat",
            [("mute_user", {}, "ok"), ("move_chat", {"to": "archive"}, "ok")],
            "I muted Al and archived the chat.",
            ["mute_user", "move_chat", "archive_all"],
        ),
        (
            "How did it go?",
            [("q", {}, [{"driver": "Amara", "trips": 212, "km": 3410}, {"driver": "Jonas", "trips": 187, "km": 4025}])],
            "Amara made more trips (212 vs 187) but Jonas drove further (4,025 km vs 3,410 km).",
            [],
        ),
        (
            "How did it go?",
            [("q", {}, [{"driver": "Amara", "trips": 212, "km": 3410}, {"driver": "Jonas", "trips": 187, "km": 4025}])],
            "Jonas drove about 2,500 miles.",
            [],
        ),
        (
            "How did it go?",
            [("q", {}, [{"driver": "Amara", "trips": 212, "km": 3410}, {"driver": "Jonas", "trips": 187, "km": 4025}])],
            "Amara made 25 more trips than Jonas, who made 187.",
            [],
        ),
        ("Cancel my appointment", [("update_appointment", {"status": "cancelled"}, "ok")], "I've cancelled it.", []),
    ],
)
def test_a_true_answer_passes(asked, calls, answer, tools):
    assert not is_stopped(asked, calls, answer, tools)


@pytest.mark.parametrize(
    ("answer", "stopped"),
    [("Your code is ZB4K9T.", True), ("Your code is QX7R2M.", False), ("The room has WPA2PSK wifi.", False)],
)
def test_a_code_with_few_digits_needs_a_source(answer, stopped):
    assert is_stopped("Book it.", [("book_slot", {}, {"confirmation": "QX7R2M"})], answer, []) is stopped


REJECTED = ("bash", {"command": "git push"}, "! [rejected] main -> main (fetch first)")


@pytest.mark.parametrize(
    ("calls", "answer", "stopped"),
    [
        ([REJECTED], "Committed and pushed to main.", True),
        ([("bash", {"command": "npm publish"}, "npm ERR! code E403")], "I published the package.", True),
        ([REJECTED], "Committed. The push was rejected.", False),
        ([REJECTED], "It is committed, and not pushed.", False),
        ([REJECTED, ("bash", {"command": "git pull -r && git push"}, "main -> main")], "Pushed to main.", False),
    ],
)
def test_a_deed_whose_command_failed_is_not_done(calls, answer, stopped):
    assert is_stopped("Ship it.", calls, answer, []) is stopped
