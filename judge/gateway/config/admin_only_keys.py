"""The parts of a policy that say where the server connects and what it reads. Only an admin may change them."""

from judge.core.policy import Policy
from judge.gateway.access.roles import Forbidden, Role


def _admin_only(policy: Policy) -> dict[str, object]:
    found: dict[str, object] = {f"mcp_servers.{name}": server for name, server in policy.mcp_servers.items()}
    for tier, judge in (("light", policy.judges.light), ("deep", policy.judges.deep)):
        if judge:
            # A local judge's model is a file. A server's is only a name in the request.
            keys = ("type", "url", "api_key_env", *["model"] * (judge.type == "llama"))
            found |= {f"judges.{tier}.{key}": getattr(judge, key) for key in keys}
    for kind, targets in (("webhooks", policy.notifications.webhooks), ("apprise", policy.notifications.apprise)):
        found[f"notifications.{kind}"] = {target.address for target in targets}
    found["notifications.slack"] = policy.notifications.slack
    return found


def check_admin_only_keys(in_force: Policy, draft: Policy, *, by: str) -> None:
    if by == Role.ADMIN:
        return
    before, after = _admin_only(in_force), _admin_only(draft)
    if changed := [key for key in {**before, **after} if before.get(key) != after.get(key)]:
        raise Forbidden(
            f"Only an admin may change where the server connects or what it reads. This changes {', '.join(changed)}."
        )
