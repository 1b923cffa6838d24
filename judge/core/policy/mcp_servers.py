"""The remote MCP servers that holdshort stands in front of."""

from typing import Annotated

from pydantic import Field

from judge.core.policy.notifications import Variable
from judge.core.policy.section import Name, Seconds, Section, Url

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=64)]


class McpServer(Section):
    url: Url
    api_key_env: Variable | None = None
    # In any other header than Authorization, the key is sent without "Bearer".
    api_key_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$", max_length=100)] = "Authorization"
    # The names of the keys that may use it. Unset, all may.
    agents: list[Name] | None = None
    timeout: Seconds = 600.0
