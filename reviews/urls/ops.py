from django.urls import path

from reviews.views import account, audit, keys, modes, users

urlpatterns = [
    path("modes", modes.modes, name="modes"),
    path("modes/set", modes.set_mode, name="set-mode"),
    path("modes/emergency", modes.set_emergency, name="emergency"),
    path("users", users.users, name="users"),
    path("users/link", users.link, name="user-link"),
    path("users/role", users.set_role, name="user-role"),
    path("users/remove", users.remove, name="user-remove"),
    path("users/readmit", users.readmit, name="user-readmit"),
    path("keys", keys.keys, name="keys"),
    path("keys/<int:number>/revoke", keys.revoke_key, name="revoke-key"),
    path("audit", audit.audit, name="audit"),
    path("account", account.account, name="account"),
    path("sign-in", account.sign_in, name="sign-in"),
    path("sign-in/oidc", account.sign_in_oidc, name="sign-in-oidc"),
    path("sign-in/oidc/return", account.sign_in_oidc_return, name="sign-in-oidc-return"),
    path("sign-in/<str:token>", account.sign_in_link, name="sign-in-link"),
    path("sign-out", account.sign_out, name="sign-out"),
]
