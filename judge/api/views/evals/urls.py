from django.urls import path

from judge.api.views.evals import evaluations, prompts, releases

_VERSION = "v1/prompts/<str:name>/versions/<str:version>"

urlpatterns = [
    path("v1/evals", evaluations.UploadView.as_view()),
    path("v1/evals/<int:id>", evaluations.EvaluationView.as_view()),
    path("v1/evals/<int:id>/runs", evaluations.RunsView.as_view()),
    path("v1/captured-cases", evaluations.CapturedView.as_view()),
    path("v1/prompts/<str:name>", prompts.PromptView.as_view()),
    path("v1/prompts/<str:name>/outcomes", prompts.OutcomeView.as_view()),
    path(_VERSION, releases.VersionView.as_view()),
    path(f"{_VERSION}/spot-check", releases.SpotCheckView.as_view()),
    path(f"{_VERSION}/skip", releases.SkipView.as_view()),
    path(f"{_VERSION}/canary", releases.CanaryView.as_view()),
    path(f"{_VERSION}/widen", releases.WidenView.as_view()),
    path(f"{_VERSION}/release", releases.ReleaseView.as_view()),
    path(f"{_VERSION}/rollback", releases.RollbackView.as_view()),
]
