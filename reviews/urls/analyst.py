from django.urls import path

from reviews.views import cases, dashboard, labelling, misfires, plotly, runs, scorers, tuning

urlpatterns = [
    path("cases", cases.cases, name="cases"),
    path("cases/<uuid:uid>/label", cases.label, name="label"),
    path("labelling", labelling.label_queue, name="label-queue"),
    path("labelling/draw", labelling.draw, name="draw-sample"),
    path("misfires", misfires.misfires, name="misfires"),
    path("tuning", tuning.tuning, name="tuning"),
    path("tuning/apply", tuning.apply, name="apply-thresholds"),
    path("tuning/scorers", scorers.scorers, name="scorers"),
    path("tuning/scorers/train", scorers.retrain, name="retrain"),
    path("tuning/scorers/activate", scorers.activate, name="activate-scorer"),
    path("dashboard", dashboard.dashboard, name="dashboard"),
    path("runs", runs.runs, name="runs"),
    path("runs/<int:pk>", runs.run, name="run"),
    path("plotly.js", plotly.script, name="plotly"),
]
