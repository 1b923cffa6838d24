import os
import subprocess
import sys

PROGRAM = """
import sys, django, django.core.management
django.setup()
django.core.management.call_command("migrate", verbosity=0)
import judge.site.urls, judge.site.web.application, judge.site.doctor, judge.gateway.tasks
from judge.gateway.notifications.tasks import sweep
from judge.gateway.traces.tasks import judge_spans
sweep()
judge_spans()
print(*sys.modules)
"""


def test_an_install_loads_nothing_for_the_gateways_that_it_does_not_use(tmp_path):
    own_data = {**os.environ, "HOLDSHORT_DATA": str(tmp_path), "DJANGO_SETTINGS_MODULE": "judge.site.settings"}

    loaded = set(subprocess.check_output([sys.executable, "-c", PROGRAM], env=own_data, text=True).split())

    assert {"judge.api.views.slack", "judge.api.views.traces"} <= loaded
    assert not {"slack_sdk", "google.protobuf", "cryptography", "httpx", "holdshort_client"} & loaded
