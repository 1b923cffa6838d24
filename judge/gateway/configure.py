"""Changing modes and the policy."""

from judge.core.errors import BadInput
from judge.core.policy import Policy
from judge.core.policy_file import accept_policy, parse_policy
from judge.core.vocabulary import Mode
from judge.gateway.models import ModeSetting, PolicyVersion
from judge.gateway.setup import changing

STARTUP = "holdshort serve"


def set_mode(mode: Mode | None, *, agent: str = "", action: str = "", author: str) -> None:
    with changing():
        if mode is None:
            ModeSetting.objects.filter(agent=agent, action=action).delete()
        else:
            ModeSetting.objects.update_or_create(agent=agent, action=action, defaults={"mode": mode, "author": author})


def set_emergency(on: bool) -> None:
    with changing() as row:
        row.emergency = on


def set_policy(text: str, *, author: str) -> PolicyVersion:
    accept_policy(text)
    with changing() as row:
        # A failed export or a full disk leaves an empty file, which must not pass for a wish to drop every rule.
        if not text.strip() and parse_policy(row.policy.text) != Policy():
            raise BadInput("The policy file is empty. To go back to the defaults, put {} in it.", code="bad_policy")
        if row.policy.text != text:
            row.policy = PolicyVersion.objects.create(text=text, author=author)
    return row.policy


def apply_start_options(*, mode: Mode | None, policy_text: str | None, url: str) -> None:
    """An option applies only when it differs from the last start's, so a restart undoes nobody's change."""
    with changing() as row:
        if policy_text is not None and policy_text != (row.start_policy and row.start_policy.text):
            row.policy = row.start_policy = set_policy(policy_text, author=STARTUP)
        if mode and mode != row.start_mode:
            set_mode(mode, author=STARTUP)
            row.start_mode = mode
        row.start_url = url
