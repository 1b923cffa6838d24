from django.urls import path

from reviews.views import cases, plotly

urlpatterns = [
    path("cases", cases.cases, name="cases"),
    path("cases/<uuid:uid>/label", cases.label, name="label"),
    path("misfires", cases.misfires, name="misfires"),
    path("plotly.js", plotly.script, name="plotly"),
]
