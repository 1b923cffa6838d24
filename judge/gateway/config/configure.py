"""Changing modes and the policy."""

from collections.abc import Sequence
from typing import Any

from judge.core.errors import BadInput
from judge.core.parsing.text import clip, suggestion
from judge.core.policy import Policy
from judge.core.policy.policy_edit import Edit, edited_text
from judge.core.policy.policy_file import accept_policy, parse_policy
from judge.core.vocabulary import Mode
from judge.gateway import audit
from judge.gateway.access.roles import MAY_ASK, Role
from judge.gateway.config.admin_only_keys import check_admin_only_keys
from judge.gateway.config.setup import changing
from judge.gateway.errors import Conflict
from judge.gateway.inbox import emergency
from judge.gateway.models import ApiKey, ModeSetting, PolicyVersion

STARTUP = "holdshort serve"


def set_mode(mode: Mode | None, *, agent: str = "", action: str = "", author: str) -> None:
    scope = scope_in_words(agent, action)
    with changing():
        setting = ModeSetting.objects.filter(agent=agent, action=action)
        if mode is None:
            if setting.delete()[0]:
                audit.record(author, "mode", f"removed the mode of {scope}")
        elif not setting.filter(mode=mode).exists():
            ModeSetting.objects.update_or_create(agent=agent, action=action, defaults={"mode": mode, "author": author})
            audit.record(author, "mode", f"switched {scope} to {mode}")


def unknown_agent_warning(agent: str) -> str:
    """A setting may come before its agent's key does, so it is taken all the same."""
    known = set(ApiKey.objects.filter(role__in=MAY_ASK, revoked_at=None).values_list("name", flat=True))
    if not agent or agent in known:
        return ""
    return f"No key is named {clip(agent)}, so this setting applies to nobody yet.{suggestion(agent, known)}"


def scope_in_words(agent: str, action: str) -> str:
    if agent and action:
        return f"{action} of the agent {agent}"
    return f"the agent {agent}" if agent else action or "everything"


def set_emergency(on: bool, *, author: str = audit.SERVER) -> None:
    with changing() as row:
        if row.emergency != on:
            row.emergency = on
            audit.record(author, "emergency", f"turned the emergency switch {'on' if on else 'off'}")
            if on:
                emergency.release_from_models(author)
                emergency.account_for_held(author)


def set_policy(
    text: str, *, author: str, by: str = Role.ADMIN, based_on: int | None = None, note: str = ""
) -> PolicyVersion:
    """`by` is the author's role. With `based_on`, the version that they edited, a newer one is not overwritten."""
    policy = accept_policy(text)
    with changing() as row:
        if row.policy.text == text:
            return row.policy
        if based_on not in (None, row.policy_id):
            saved = f"{row.policy.author} saved version {row.policy_id}"
            raise Conflict(f"Not saved: {saved} after version {based_on}, which you started from.", code="stale_policy")
        earlier = parse_policy(row.policy.text)
        # A failed export or a full disk leaves an empty file, which must not pass for a wish to drop every rule.
        if not text.strip() and earlier != Policy():
            raise BadInput("The policy file is empty. To go back to the defaults, put {} in it.", code="bad_policy")
        check_admin_only_keys(earlier, policy, by=by)
        row.policy = PolicyVersion.objects.create(text=text, author=author, note=clip(note, 200))
        changed = ", ".join(changed_sections(earlier, policy)) or "only its wording"
        why = f": {row.policy.note}" if row.policy.note else ""
        audit.record(author, "policy", f"saved policy version {row.policy_id}, changing {changed}{why}")
    return row.policy


def changed_sections(earlier: Policy, later: Policy) -> list[str]:
    return [key for key in Policy.model_fields if getattr(earlier, key) != getattr(later, key)]


def set_policy_value(path: Sequence[str], value: Any, *, author: str, by: str, note: str) -> PolicyVersion:
    return edit_policy([Edit(path, value)], author=author, by=by, note=note)


def edit_policy(
    edits: Sequence[Edit], *, author: str, by: str, note: str, based_on: int | None = None
) -> PolicyVersion:
    """Change the policy in force under the lock, so that nobody's version is overwritten."""
    with changing() as row:
        if based_on not in (None, row.policy_id):
            raise Conflict("Not saved: the policy has changed since this page was loaded.", code="stale_policy")
        row.policy = set_policy(edited_text(row.policy.text, edits), author=author, by=by, note=note)
    return row.policy


def roll_back_policy(version: int, *, author: str, by: str = Role.ADMIN, based_on: int | None = None) -> PolicyVersion:
    """The old text becomes a new version, so the history only grows."""
    text = policy_version(version).text or "{}\n"
    return set_policy(text, author=author, by=by, based_on=based_on, note=f"Rolled back to version {version}")


def policy_version(number: int) -> PolicyVersion:
    if found := PolicyVersion.objects.filter(pk=number).first():
        return found
    raise BadInput(f"There is no policy version {number}.")


def apply_start_options(*, mode: Mode | None, policy_text: str | None, url: str) -> None:
    """An option applies only when it differs from the last start's, so a restart undoes nobody's change."""
    with changing() as row:
        if policy_text is not None and policy_text != (row.start_policy and row.start_policy.text):
            row.policy = row.start_policy = set_policy(policy_text, author=STARTUP)
        if mode and mode != row.start_mode:
            set_mode(mode, author=STARTUP)
            row.start_mode = mode
        row.start_url = url
