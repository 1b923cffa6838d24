from django.urls import path

from reviews.access.views import account, connect, keys, users
from reviews.analysis.views import dashboard, labelling, misfires, runs, tuning
from reviews.audit import views as audit
from reviews.case import views as cases
from reviews.inbox import bulk, polling
from reviews.inbox import views as inbox
from reviews.modes import views as modes
from reviews.pages import plotly
from reviews.policy import views as policy
from reviews.replay import views as replays
from reviews.scorers import views as scorers
from reviews.teaching.views import fixes, proposals, rules, tools

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("inbox/poll", polling.poll, name="poll"),
    path("inbox/pulse", polling.pulse, name="pulse"),
    path("inbox/undo", inbox.undo, name="undo"),
    path("inbox/bulk", bulk.bulk, name="bulk"),
    path("connect", connect.connect, name="connect"),
    path("connect/key", connect.connect_key, name="connect-key"),
    path("connect/first-step", connect.first_step, name="first-step"),
    path("cases/<uuid:uid>", inbox.case, name="case"),
    path("cases/<uuid:uid>/decide", inbox.decide, name="decide"),
    path("cases/<uuid:uid>/skip", inbox.skip, name="skip"),
    path("cases", cases.cases, name="cases"),
    path("cases/<uuid:uid>/label", cases.label, name="label"),
    path("labelling", labelling.label_queue, name="label-queue"),
    path("labelling/draw", labelling.draw, name="draw-sample"),
    path("misfires", misfires.misfires, name="misfires"),
    path("misfires/fixes", fixes.fixes, name="fixes"),
    path("misfires/fixes/submit", proposals.submit, name="submit-fix"),
    path("tools", tools.tools, name="tools"),
    path("tools/describe", tools.describe, name="describe-tool"),
    path("cases/<uuid:uid>/rule", rules.new_rule, name="new-rule"),
    path("policy/rules", rules.rules, name="rules"),
    path("policy/rules/change", rules.change_rule, name="change-rule"),
    path("policy/proposals", proposals.proposals, name="proposals"),
    path("policy/proposals/<int:number>", proposals.decide, name="decide-proposal"),
    path("tuning", tuning.tuning, name="tuning"),
    path("tuning/apply", tuning.apply, name="apply-thresholds"),
    path("tuning/scorers", scorers.scorers, name="scorers"),
    path("tuning/scorers/train", scorers.retrain, name="retrain"),
    path("tuning/scorers/activate", scorers.activate, name="activate-scorer"),
    path("dashboard", dashboard.dashboard, name="dashboard"),
    path("runs", runs.runs, name="runs"),
    path("runs/<int:pk>", runs.run, name="run"),
    path("plotly.js", plotly.script, name="plotly"),
    path("modes", modes.modes, name="modes"),
    path("modes/set", modes.set_mode, name="set-mode"),
    path("modes/emergency", modes.set_emergency, name="emergency"),
    path("modes/preview", modes.mode_preview, name="mode-preview"),
    path("policy", policy.policy, name="policy"),
    path("policy/check", policy.check, name="policy-check"),
    path("policy/save", policy.save, name="policy-save"),
    path("policy/replay", policy.start_replay, name="policy-replay"),
    path("policy/retention", policy.set_retention, name="set-retention"),
    path("policy/versions", policy.versions, name="policy-versions"),
    path("policy/versions/<int:number>", policy.version, name="policy-version"),
    path("policy/versions/<int:number>/roll-back", policy.roll_back, name="policy-rollback"),
    path("policy/replays", replays.replays, name="replays"),
    path("policy/replays/<int:number>", replays.replay, name="replay"),
    path("policy/replays/<int:number>/cancel", replays.cancel, name="replay-cancel"),
    path("users", users.users, name="users"),
    path("users/link", users.link, name="user-link"),
    path("users/role", users.set_role, name="user-role"),
    path("users/remove", users.remove, name="user-remove"),
    path("users/readmit", users.readmit, name="user-readmit"),
    path("keys", keys.keys, name="keys"),
    path("keys/<int:number>/revoke", keys.revoke_key, name="revoke-key"),
    path("audit", audit.audit, name="audit"),
    path("account/undo", account.set_undo, name="set-undo"),
    path("account", account.account, name="account"),
    path("sign-in", account.sign_in, name="sign-in"),
    path("sign-in/oidc", account.sign_in_oidc, name="sign-in-oidc"),
    path("sign-in/oidc/return", account.sign_in_oidc_return, name="sign-in-oidc-return"),
    path("sign-in/<str:token>", account.sign_in_link, name="sign-in-link"),
    path("sign-out", account.sign_out, name="sign-out"),
]
