from django.urls import include, path

urlpatterns = [path("", include("judge.api.urls")), path("", include("reviews.urls")), path("", include("evals.urls"))]

handler400 = "reviews.views.errors.bad_request"
handler404 = "reviews.views.errors.not_found"
handler500 = "judge.site.errors.server_error"
