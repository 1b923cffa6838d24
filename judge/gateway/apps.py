from django.apps import AppConfig


class GatewayConfig(AppConfig):
    name = "judge.gateway"

    def ready(self) -> None:
        from judge.gateway.notifications.slack.following import follow_erased
        from judge.gateway.storage.erasure import erasing

        erasing.connect(follow_erased)
