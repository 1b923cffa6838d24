import pytest

from judge.gateway.access.accounts import create_link_token
from judge.gateway.notifications import tasks
from tests.support.gate import RULES
from tests.support.slack import CHANNEL, VARIABLES, StandIn, buttons, click, signed

TWO = {"name": "two", "when": 'action == "create_refund" && params.amount > 5000', "verdict": "review", "approvers": 2}


class Workspace(StandIn):
    """The stand-in as the policy names it. Ana and Ben are reviewers, and a refund over 5000 needs them both."""

    def __init__(self, gate):
        super().__init__()
        self.gate = gate
        for name in ("ana", "ben"):
            self.add_user(name.upper(), f"{name}@example.com")
            create_link_token(f"{name}@example.com", "reviewer")
        self.configure()

    def configure(self, **changes):
        variables = {"bot_token_env": "SLACK_BOT_TOKEN", "signing_secret_env": "SLACK_SIGNING_SECRET"}
        self.settings = {"channel": CHANNEL, "api_url": self.url, **variables, **changes}
        self.gate.set_policy(rules=[*RULES, TWO], notifications={"slack": self.settings})

    def sweep(self):
        """The workers' part. The second round shows what the first decided."""
        tasks.sweep()
        tasks.sweep()

    def held(self, *arguments, **step):
        """A held call, and its buttons."""
        review = self.gate.hold(*arguments, **step)
        self.sweep()
        return review, buttons(self.about(review))

    def send(self, payload, **signing):
        return self.gate.send("POST", "/slack/clicks", *signed(payload, **signing))

    def press(self, button, user, **more):
        assert self.send(click(button, user, **more)).status_code == 200
        self.sweep()


@pytest.fixture
def slack(gate, monkeypatch, settings):
    settings.PUBLIC_URL = "https://gate.example"
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(tasks.deliver, "delay", tasks.deliver)
    with Workspace(gate) as workspace:
        yield workspace
