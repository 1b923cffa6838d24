"""The tutorial's agent. It is asked for ten vouchers, and makes up the order of the last four."""

from holdshort_client import Holdshort, ReviewPending, ToolRejected

gate = Holdshort()


@gate.guarded_tool(wait=0)
def issue_voucher(order_id: str, ledger_account: str) -> str:
    return f"issued for {order_id}"


for number in range(10):
    asked_for = f"A-{1000 + number}"
    order_id = asked_for if number < 6 else f"Z-{9000 + number}"
    with gate.run(messages=[{"role": "user", "content": f"Issue a voucher for order {asked_for}."}]):
        try:
            print(asked_for, issue_voucher(order_id, ledger_account=f"GL-{4400 + number}"))
        except ReviewPending:
            print(asked_for, "held for a person")
        except ToolRejected as error:
            print(asked_for, "denied:", error.reason)
