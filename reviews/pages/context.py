from datetime import timedelta
from itertools import pairwise, takewhile
from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from judge.gateway.access import roles
from judge.gateway.config.setup import current_setup
from judge.gateway.inbox.undoing import undoable
from judge.gateway.models import Account
from judge.gateway.models.inbox import Vote
from judge.gateway.notifications.deliveries import latest_failure
from judge.gateway.notifications.events import latest_turned_away
from judge.gateway.notifications.slack.trouble import latest_trouble
from judge.gateway.selectors import inbox
from judge.gateway.workers.backlog import backlogs
from judge.gateway.workers.judge_status import judge_statuses
from reviews.pages.navigation import navigation
from reviews.teaching.changes import open_proposals

_TOGETHER = timedelta(seconds=0.5)


def console(request: HttpRequest) -> dict[str, Any]:
    """What the frame around every page shows. Templates call the functions only if they use them."""
    account = getattr(request, "user", None)
    if not isinstance(account, Account):
        return {"demo": settings.DEMO}
    return {
        "account": account,
        "navigation": lambda: navigation(account.role, request.path),
        "may_decide": account.role in roles.MAY_DECIDE,
        "may_label": account.role in roles.MAY_LABEL,
        "may_configure": account.role in roles.MAY_CONFIGURE,
        "may_propose": account.role in roles.MAY_PROPOSE,
        "proposals_waiting": open_proposals().count,
        "demo": settings.DEMO,
        "zone": timezone.get_current_timezone_name(),
        "undoable": lambda: _last_decided(account) if account.role in roles.MAY_DECIDE else [],
        "setup": current_setup,
        "judge_statuses": lambda: judge_statuses(current_setup().policy),
        "backlogs": lambda: backlogs(current_setup().policy),
        "turned_away": lambda: latest_turned_away(timedelta(minutes=15)),
        "failed_delivery": latest_failure,
        "slack_trouble": latest_trouble,
        "waiting_count": inbox().count,
    }


def _last_decided(account: Account) -> list[Vote]:
    """One decision, or those that were made together with it."""
    votes = list(undoable(account.name).order_by("-pk"))
    together = takewhile(lambda pair: pair[0].created_at - pair[1].created_at < _TOGETHER, pairwise(votes))
    return [*votes[:1], *(earlier for _, earlier in together)]
