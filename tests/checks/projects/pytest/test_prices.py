import json
import warnings

import pytest


@pytest.mark.parametrize("n", range(60))
def test_fine(n: int) -> None:
    print("chatter", n)
    warnings.warn(f"chatter {n % 5}")


def test_total() -> None:
    print("the basket has 2 items")
    total = sum([20, 21])
    assert total == 42


def test_parse() -> None:
    json.loads("{broken")
