"""What test modules share. They never import each other, or a conftest."""

import pytest

pytest.register_assert_rewrite("tests.support.gate", "tests.support.server", "tests.support.evals")
