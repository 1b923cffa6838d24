from django.apps import AppConfig


class GatewayConfig(AppConfig):
    name = "judge.gateway"
