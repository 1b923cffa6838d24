"""The holdshort client.

Names load on first use, because a coding agent's hook imports this package before every tool call.
"""

TYPE_CHECKING = False  # importing `typing` for it would cost a hook more than its request does
if TYPE_CHECKING:
    from holdshort_client.errors import ApiError as ApiError
    from holdshort_client.errors import HandoffRejectedError as HandoffRejectedError
    from holdshort_client.errors import HoldshortError as HoldshortError
    from holdshort_client.errors import ReviewPending as ReviewPending
    from holdshort_client.errors import ToolRejected as ToolRejected
    from holdshort_client.errors import Unreachable as Unreachable
    from holdshort_client.gate import Holdshort as Holdshort
    from holdshort_client.prompts import Prompts as Prompts
    from holdshort_client.review import Pending as Pending
    from holdshort_client.review import Review as Review
    from holdshort_client.runs import Run as Run
    from holdshort_client.webhooks import InvalidWebhook as InvalidWebhook
    from holdshort_client.webhooks import verify_webhook as verify_webhook

_HOMES = {
    "ApiError": "errors",
    "HandoffRejectedError": "errors",
    "Holdshort": "gate",
    "HoldshortError": "errors",
    "InvalidWebhook": "webhooks",
    "Pending": "review",
    "Prompts": "prompts",
    "Review": "review",
    "ReviewPending": "errors",
    "Run": "runs",
    "ToolRejected": "errors",
    "Unreachable": "errors",
    "verify_webhook": "webhooks",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)

    def __dir__():
        return __all__
