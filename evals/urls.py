from django.urls import path

from evals.views import captured, releases, reports

urlpatterns = [
    path("evals", reports.overview, name="evals"),
    path("evals/<int:number>", reports.report, name="evaluation"),
    path("evals/<int:number>/suite", reports.suite, name="suite"),
    path("evals/captured", captured.listing, name="captured-cases"),
    path("evals/captured/<int:number>/discard", captured.discard, name="discard-case"),
    path("evals/capture/<uuid:uid>", captured.capture, name="capture-case"),
    path("releases", releases.overview, name="releases"),
    path("releases/<int:number>", releases.version_page, name="release"),
    path("releases/<int:number>/move", releases.move, name="move-release"),
    path("releases/<int:number>/spot-check", releases.spot_check, name="spot-check"),
    path("releases/<int:number>/spot-check/<int:check>", releases.answer, name="answer-spot-check"),
]
