from django.urls import path

from reviews.views import inbox

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("inbox/poll", inbox.poll, name="poll"),
    path("cases/<uuid:uid>", inbox.case, name="case"),
    path("cases/<uuid:uid>/decide", inbox.decide, name="decide"),
]
