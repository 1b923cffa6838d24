"""The routes for running the gate."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from judge.api import schema
from judge.api.access import KeyedView
from judge.api.errors import error_body
from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.vocabulary import Mode
from judge.gateway.access import roles
from judge.gateway.config.configure import set_emergency, set_mode, unknown_agent_warning
from judge.gateway.config.setup import current_setup
from judge.gateway.storage.health import Health


def _modes_json() -> dict[str, Any]:
    setup = current_setup()
    settings = [
        {"agent": agent or None, "action": action or None, "mode": mode}
        for (agent, action), mode in sorted(setup.modes.items())
    ]
    return {"mode": setup.mode_for(), "emergency": setup.emergency, "settings": settings}


class ModeView(KeyedView):
    roles = roles.MAY_CONFIGURE

    @extend_schema(
        operation_id="read_modes", summary="Read the modes", tags=["Ops"], responses=schema.responses(schema.Modes)
    )
    def get(self, request: Request) -> Response:
        """Every setting, and the emergency switch."""
        return Response(_modes_json())

    @extend_schema(
        operation_id="set_mode",
        summary="Switch between shadow and enforce",
        tags=["Ops"],
        request=schema.ModeSetting,
        responses=schema.responses(schema.Modes),
    )
    def put(self, request: Request) -> Response:
        """Agent with action wins, then action, then agent, then global."""
        body = self.body_with("mode", "agent", "action")
        removes = "mode" in body and body["mode"] is None
        mode = None if removes else Mode(fields.choice(body.get("mode"), "mode", list(Mode)))
        for field in ("agent", "action"):
            # A caller's unset variable must not widen a switch to everything.
            if body.get(field) == "":
                raise BadInput(f"{field}: give a name, or leave the field out to mean any.")
        set_mode(mode, agent=fields.name(body, "agent"), action=fields.name(body, "action"), author=self.key.name)
        warning = mode and unknown_agent_warning(fields.name(body, "agent"))
        return Response(_modes_json() | ({"warning": warning} if warning else {}))


class EmergencyView(KeyedView):
    roles = roles.MAY_CONFIGURE

    @extend_schema(
        operation_id="set_emergency",
        summary="Put everything in shadow mode, or end that",
        tags=["Ops"],
        request=schema.Emergency,
        responses=schema.responses(schema.Modes),
    )
    def put(self, request: Request) -> Response:
        """It outranks every setting and rule, and survives restarts. Only calls held for a person stay held."""
        set_emergency(fields.expect(self.body_with("on").get("on"), "on", bool), author=self.key.name)
        return Response(_modes_json())


class HealthView(APIView):
    health = Health()

    @extend_schema(
        operation_id="health",
        summary="Whether holdshort is ready",
        tags=["Ops"],
        responses={200: schema.Health, 503: schema.Failure},
    )
    def get(self, request: Request) -> Response:
        """200 while a step can be stored, and the policy and scorer are loaded. Otherwise 503, with the cause."""
        if problem := self.health.problem():
            return Response(error_body("unavailable", problem), 503, headers={"Retry-After": "1"})
        current_setup()
        return Response({"status": "ok"})
