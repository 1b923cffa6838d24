"""kombu's filesystem transport, with messages that appear whole.

The stock transport creates a message's file and then fills it. A worker that takes the file in between reads
nothing, and stops on the error.
"""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        stem = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4()}")
        draft = stem.with_suffix(".draft")
        draft.write_text(dumps(payload))
        draft.rename(f"{stem}.{queue}.msg")


class Transport(filesystem.Transport):
    def __init__(self, client: Any, **options: Any) -> None:
        super().__init__(client, **options)
        Path(client.transport_options["data_folder_out"]).mkdir(exist_ok=True)

    Channel = Channel
