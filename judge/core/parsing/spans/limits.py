"""How much one export may hold."""

MAX_EXPORT_BYTES = 64 * 2**20
MAX_SPANS = 500_000


class TooLarge(Exception):
    def __init__(self) -> None:
        super().__init__(f"The batch is larger than 64 MiB unzipped, or has over {MAX_SPANS:,} spans.")
