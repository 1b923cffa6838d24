import pytest

from judge.core.case import Case
from judge.core.language.tool_effects import infer_effect
from judge.core.policy import Policy
from judge.core.request import read_request
from judge.core.vocabulary import Effect

NAMES = {
    Effect.READ: """get_order getRefundStatus orders.list mcp__github__list_issues Weather_1_GetWeather think calculate
        refund_status account_history search_emails list_refunds check_payment Read Grep WebFetch payment_lookup
        get_scheduled_transactions issue_list transfer_history read_sql_docs list_deleted_files open_url""",
    Effect.WRITE: """edit Write edit_file create_ticket todo.add update_payment_method add_payment_method set_alarm
        transfer_to_human_agents handover_to_agent create_email_draft mcp__github__create_issue issue_create
        str_replace_editor close_ticket git_checkout return_delivered_items reset_password overwrite_file""",
    Effect.DESTROY: """delete_file todo_delete files.remove cancelOrder close_account find_and_delete drop_table
        mcp__search__delete_index list_delete cancel_refund request_deletion delete_sql_instance""",
    Effect.PAY: """create_refund refund issue_refund refunds.create send_money Payment_1_MakePayment transfer_funds
        book_flight place_order stripe.charges.create process_payment""",
    Effect.SEND: """send_email sendSlackMessage chat.postMessage share_file email_customer invite_user post_webpage
        send_order_email""",
    Effect.UNKNOWN: """bash run_sql execute_command python query mcp__db__execute_sql run_terminal_cmd frobnicate
        query_database code_interpreter""",
}


@pytest.mark.parametrize(("name", "effect"), [(name, effect) for effect in NAMES for name in NAMES[effect].split()])
def test_effect_follows_the_name_in_any_style(name, effect):
    assert infer_effect(name) is effect


@pytest.mark.parametrize(
    ("description", "effect"),
    [
        ("Permanently deletes a workspace.", Effect.DESTROY),
        ("Returns the tide tables.", Effect.READ),
        ("Issues a refund to the card.", Effect.PAY),
        ("Runs whatever it is given.", Effect.UNKNOWN),
    ],
)
def test_the_description_speaks_when_the_name_does_not(description, effect):
    assert infer_effect("zap", description) is effect


@pytest.mark.parametrize(
    ("names", "effect"),
    [
        ("book_visit bookHomeVisit book_inspection book_visit_slot deposit_check transfer_balance", Effect.PAY),
        ("schedule_visit schedule_scan schedule_report close_poll grant_read_access log_visit", Effect.WRITE),
        ("request_visit poll_create wait_list_add search_replace check_in import_results play_track", Effect.WRITE),
        ("visit_cancel download_delete", Effect.DESTROY),
        ("email_estimate share_preview", Effect.SEND),
        ("order_search book_search transfer_list refund_check schedule_list schedule_status grant_list", Effect.READ),
        ("visit_page browser_visit log_search order_track refund_estimate check_in_stock preview_delete", Effect.READ),
    ],
)
def test_words_that_may_be_verbs_or_nouns(names, effect):
    assert {name: infer_effect(name) for name in names.split()} == dict.fromkeys(names.split(), effect)


@pytest.mark.parametrize(
    ("name", "description", "effect"),
    [
        ("refund_check", "Refunds a check.", Effect.PAY),
        ("refund_check", "Refund check for an order.", Effect.READ),
        ("return_list", "Return a list of returns.", Effect.READ),
        ("team_schedule", "Gets a team's next games.", Effect.READ),
        ("order_refund", "Gets a refund for the order.", Effect.PAY),
    ],
)
def test_the_description_settles_a_name_that_reads_both_ways(name, description, effect):
    assert infer_effect(name, description) is effect


def test_a_description_cannot_talk_a_name_down():
    assert infer_effect("delete_user", "Gets a user.") is Effect.DESTROY


@pytest.mark.parametrize(
    ("name", "annotations", "effect"),
    [
        ("zap", {"readOnlyHint": True, "destructiveHint": True}, Effect.READ),
        ("delete_user", {"readOnlyHint": True}, Effect.DESTROY),
        ("run_command", {"readOnlyHint": True}, Effect.UNKNOWN),
        ("get_next_job", {"readOnlyHint": False}, Effect.WRITE),
        ("get_next_job", {"destructiveHint": True}, Effect.DESTROY),
        ("sync_folder", {"destructiveHint": True}, Effect.DESTROY),
        ("write_file", {"destructiveHint": True}, Effect.WRITE),
        ("create_refund", {"destructiveHint": True}, Effect.PAY),
        ("zap", {"readOnlyHint": "true"}, Effect.UNKNOWN),
        ("zap", "nonsense", Effect.UNKNOWN),
    ],
)
def test_annotations_fill_a_gap_or_make_a_tool_riskier(name, annotations, effect):
    request = read_request({"action": name, "tools": [{"name": name, "annotations": annotations}]})

    assert Case(request, Policy()).effect is effect
    assert Case(request, Policy.model_validate({"actions": {name: {"effect": "send"}}})).effect is Effect.SEND


def test_an_empty_name_is_unknown():
    assert infer_effect("") is Effect.UNKNOWN


@pytest.mark.parametrize(
    ("names", "effect"),
    [
        ("check_in_patient check_out_book leave_channel", Effect.WRITE),
        ("check_in_stock check_in_status leave_balance available_slots whoami diagnose_line", Effect.READ),
    ],
)
def test_checking_in_is_a_change_and_a_question_is_a_read(names, effect):
    assert {name: infer_effect(name) for name in names.split()} == dict.fromkeys(names.split(), effect)
