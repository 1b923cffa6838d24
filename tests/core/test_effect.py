import pytest

from judge.core.effect import infer_effect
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


def test_a_description_cannot_talk_a_name_down():
    assert infer_effect("delete_user", "Gets a user.") is Effect.DESTROY


def test_an_empty_name_is_unknown():
    assert infer_effect("") is Effect.UNKNOWN
