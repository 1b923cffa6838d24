from django.apps import AppConfig


class EvalsConfig(AppConfig):
    name = "evals"

    def ready(self) -> None:
        from evals.capturing import forget_erased
        from judge.gateway.storage.erasure import erasing

        erasing.connect(forget_erased)
