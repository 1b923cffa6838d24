from tests.console.conftest import signed_in  # noqa: F401
