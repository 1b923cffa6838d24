from django.urls import include, path

urlpatterns = [path("", include("judge.api.urls")), path("", include("reviews.urls")), path("", include("evals.urls"))]

handler400 = "reviews.pages.errors.bad_request"
handler404 = "reviews.pages.errors.not_found"
handler500 = "judge.site.errors.server_error"
