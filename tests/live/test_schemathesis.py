import subprocess
import sys
from pathlib import Path

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"


def test_no_generated_request_breaks_the_api_or_its_description(live):
    live.hold()
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{live.url}/openapi.json", "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {live.key('admin')}", "--seed", "1", "--max-examples", "20"]
    # Nobody will decide these reviews, so a request that waits would only take its time.
    (live.folder / "hooks.py").write_text(
        "import schemathesis\n"
        "@schemathesis.hook\n"
        "def before_call(context, case, kwargs):\n"
        "    for part in (case.query, case.body):\n"
        "        if isinstance(part, dict) and type(part.get('wait')) in (int, float) and 0 < part['wait'] <= 55:\n"
        "            part['wait'] = 0.01\n"
    )
    environment = {**live.environment, "SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(live.folder), "NO_PROXY": "*"}

    done = subprocess.run(
        [*command, "--phases", "examples,fuzzing,stateful"],
        cwd=live.folder,
        env=environment,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
