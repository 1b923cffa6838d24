"""The policy's limits on agents, and on how long their requests are kept."""

from typing import Annotated

from pydantic import Field

from judge.core.policy.section import Section


class Limits(Section):
    requests_per_minute: Annotated[int, Field(ge=1, strict=True)] | None = 60_000


class Retention(Section):
    days: Annotated[float, Field(gt=0, le=36_500, strict=True)] | None = None
