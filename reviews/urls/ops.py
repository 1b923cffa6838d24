from django.urls import path

from reviews.views import account, modes

urlpatterns = [
    path("modes", modes.modes, name="modes"),
    path("modes/set", modes.set_mode, name="set-mode"),
    path("modes/emergency", modes.set_emergency, name="emergency"),
    path("account", account.account, name="account"),
    path("sign-in", account.sign_in, name="sign-in"),
    path("sign-in/<str:token>", account.sign_in_link, name="sign-in-link"),
    path("sign-out", account.sign_out, name="sign-out"),
]
