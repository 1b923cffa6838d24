"""What the proxy and the calls that pass through it share."""

from collections.abc import Collection
from dataclasses import dataclass, field

from holdshort_client.gate import Holdshort
from holdshort_client.mcp.wire import Writer
from holdshort_client.review import Json, Review


@dataclass
class Session:
    gate: Holdshort
    client: Writer
    server: Writer
    low_risk: Collection[str]
    # As the server listed them, by name.
    tools: dict[str, Json] = field(default_factory=dict)
    # Allowed calls that the server has answered with a question of its own.
    unfinished: dict[str, Review] = field(default_factory=dict)
