from django.urls import path

from reviews.views import bulk, connect, inbox, live

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("inbox/poll", live.poll, name="poll"),
    path("inbox/pulse", live.pulse, name="pulse"),
    path("inbox/bulk", bulk.bulk, name="bulk"),
    path("connect", connect.connect, name="connect"),
    path("connect/key", connect.connect_key, name="connect-key"),
    path("connect/first-step", connect.first_step, name="first-step"),
    path("cases/<uuid:uid>", inbox.case, name="case"),
    path("cases/<uuid:uid>/decide", inbox.decide, name="decide"),
    path("cases/<uuid:uid>/skip", inbox.skip, name="skip"),
]
