from django.urls import path

from reviews.views import account, cases, inbox, modes

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("inbox/poll", inbox.poll, name="poll"),
    path("cases", cases.cases, name="cases"),
    path("cases/<uuid:uid>", inbox.case, name="case"),
    path("cases/<uuid:uid>/decide", inbox.decide, name="decide"),
    path("cases/<uuid:uid>/label", cases.label, name="label"),
    path("misfires", cases.misfires, name="misfires"),
    path("modes", modes.modes, name="modes"),
    path("modes/set", modes.set_mode, name="set-mode"),
    path("modes/emergency", modes.set_emergency, name="emergency"),
    path("account", account.account, name="account"),
    path("sign-in", account.sign_in, name="sign-in"),
    path("sign-in/<str:token>", account.sign_in_link, name="sign-in-link"),
    path("sign-out", account.sign_out, name="sign-out"),
]
