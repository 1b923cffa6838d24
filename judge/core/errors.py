class BadInput(ValueError):
    """Input that cannot be used. The message names the field and is safe to show to whoever sent it."""

    def __init__(self, message: str, *, code: str = "invalid") -> None:
        super().__init__(message)
        self.code = code

    def as_json(self) -> dict[str, str]:
        return {"code": self.code, "message": str(self)}


class Overrun(Exception):
    """A check took more time or memory than it may."""
