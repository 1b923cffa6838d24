import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime


def asked_pause(headers: Mapping[str, str]) -> float:
    """The seconds that a server's reply asks us to wait, or 0."""
    try:
        if "retry-after-ms" in headers:
            return max(0.0, float(headers["retry-after-ms"]) / 1000)
        after = headers.get("retry-after", "0")
        return max(0.0, float(after) if after[:1].isdigit() else parsedate_to_datetime(after).timestamp() - time.time())
    except ValueError:
        return 0.0
