"""The process that `heavy.py` starts. It answers requests from standard input until that closes."""

import os
import pickle
import signal
import sys
from contextlib import suppress

from judge.site.web.loading import loading

_NICENESS = 5


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a plug-in prints must not land among the replies
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(_NICENESS)
    with loading():
        from judge.site.web.api_handler import ApiHandler
        from judge.site.web.heavy import timed

        handler = ApiHandler()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            pickle.dump(timed(handler, *pickle.load(sys.stdin.buffer)), replies)
            replies.flush()


if __name__ == "__main__":
    main()
