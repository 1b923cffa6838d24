from django.urls import path, re_path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView

from judge.api.errors import no_such_route
from judge.api.views import agents, audit, litellm, metrics, ops, people, slack, traces
from judge.api.views.evals import urls as evals

urlpatterns = [
    path("v1/review", agents.AskView.as_view()),
    path("v1/review/ran", agents.RanView.as_view()),
    path("v1/reviews", people.ReviewListView.as_view()),
    path("v1/reviews/<str:id>", agents.ReviewView.as_view()),
    path("v1/reviews/<str:id>/redeem", agents.RedeemView.as_view()),
    path("v1/reviews/<str:id>/withdraw", agents.WithdrawView.as_view()),
    path("v1/reviews/<str:id>/decision", people.DecisionView.as_view()),
    path("v1/reviews/<str:id>/label", people.LabelView.as_view()),
    path("v1/traces", traces.TracesView.as_view()),
    path("v1/misfires", people.MisfiresView.as_view()),
    path("v1/misfires/<str:by>", people.GroupedMisfiresView.as_view()),
    path("v1/audit", audit.AuditView.as_view()),
    path("v1/mode", ops.ModeView.as_view()),
    path("v1/emergency", ops.EmergencyView.as_view()),
    *evals.urlpatterns,
    path("slack/clicks", slack.ClickView.as_view()),
    path("beta/litellm_basic_guardrail_api", litellm.GuardrailView.as_view()),
    path("metrics", metrics.MetricsView.as_view()),
    path("healthz", ops.HealthView.as_view()),
    path("openapi.json", SpectacularJSONAPIView.as_view(), name="openapi"),
    path("docs", TemplateView.as_view(template_name="api_docs.html"), name="api-docs"),
    re_path(r"^v1(?:/|$)", no_such_route),
]
