"""A change of the policy that the console has worked out. Ops save it, and an analyst proposes it."""

from dataclasses import dataclass
from typing import Any

from django.core import signing
from django.db import transaction
from django.db.models import QuerySet

from judge.core.errors import BadInput
from judge.core.policy import Policy
from judge.core.policy.policy_edit import Edit, edited_text
from judge.core.policy.policy_file import accept_policy, parse_policy
from judge.core.teaching.writing import unused_name
from judge.gateway import audit
from judge.gateway.access.roles import MAY_CONFIGURE
from judge.gateway.config.configure import edit_policy
from judge.gateway.config.setup import changing, installation
from judge.gateway.errors import Conflict
from judge.gateway.models import Account, PolicyVersion
from reviews.models.proposals import Proposal

_SALT = "holdshort.change"


@dataclass(frozen=True)
class Change:
    title: str
    edits: list[Edit]
    backtest: str = ""

    @classmethod
    def of(cls, title: str, edits: list[Any], backtest: str) -> "Change":
        return cls(title, [Edit(*edit) for edit in edits], backtest)

    @classmethod
    def from_token(cls, token: str) -> "Change":
        try:
            return cls.of(*signing.loads(token, salt=_SALT))
        except signing.BadSignature:
            raise BadInput("change: this is not a change that the console offered. Load the page again.") from None

    @property
    def token(self) -> str:
        """For a form, so that what is saved is what was backtested."""
        return signing.dumps([self.title, self.edits, self.backtest], salt=_SALT, compress=True)

    def may_be_saved_by(self, role: str) -> bool:
        return role in MAY_CONFIGURE or all(len(edit.path) == 3 and edit.path[2] == "thresholds" for edit in self.edits)

    def text_after(self, text: str) -> str:
        edits = self.edits_for(parse_policy(text))
        return edited_text(text, edits) if edits else text

    def edits_for(self, policy: Policy) -> list[Edit]:
        """The policy may have moved on: what it has already is left out, and a name that is taken gets a number."""
        stated, edits = policy.model_dump(mode="json", exclude_unset=True), []
        for edit in self.edits:
            current: Any = stated
            for key in edit.path:
                current = current and current.get(key)
            if edit.how == "append":
                if not any(_says_the_same(entry, edit.value) for entry in current or ()):
                    name = unused_name(edit.value["name"], [entry["name"] for entry in current or ()])
                    edits.append(edit._replace(value={**edit.value, "name": name}))
            elif (current or None) != edit.value:
                edits.append(edit)
        return edits


def _says_the_same(entry: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(entry.get(key) == other.get(key) for key in {*entry, *other} - {"name", "mode", "reason"})


def save(change: Change, user: Account, *, proposer: str = "") -> PolicyVersion:
    note = f"{change.title}{f', as {proposer} proposed' if proposer else ''}"
    with changing() as row:
        if edits := change.edits_for(parse_policy(row.policy.text)):
            row.policy = edit_policy(edits, author=user.name, by=user.role, note=note)
    return row.policy


def open_proposals() -> QuerySet[Proposal]:
    return Proposal.objects.filter(decided_by="").order_by("pk")


def propose(change: Change, user: Account) -> None:
    accept_policy(change.text_after(installation().policy.text))
    with transaction.atomic():
        if not open_proposals().filter(edits=change.edits).exists():
            Proposal.objects.create(author=user.name, title=change.title, edits=change.edits, backtest=change.backtest)
            audit.record(user.name, "policy", f"proposed a change of the policy: {change.title}")


def change_in(proposal: Proposal) -> Change:
    return Change.of(proposal.title, proposal.edits, proposal.backtest)


def decide(proposal: Proposal, user: Account, *, accepts: bool) -> PolicyVersion | None:
    with transaction.atomic():
        if not open_proposals().filter(pk=proposal.pk).update(decided_by=user.name):
            raise Conflict("Someone has already decided this proposal.", code="already_decided")
        if not accepts:
            audit.record(user.name, "policy", f"dismissed {proposal.author}'s proposal: {proposal.title}")
            return None
        version = save(change_in(proposal), user, proposer=proposal.author)
        Proposal.objects.filter(pk=proposal.pk).update(version=version)
    return version
