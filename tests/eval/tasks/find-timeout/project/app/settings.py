import json
from pathlib import Path

DEFAULTS = {"read_timeout_ms": 10000, "write_timeout_ms": 30000}


def load(stage):
    file = Path(__file__).parent.parent / "stages" / f"{stage}.json"
    return DEFAULTS | json.loads(file.read_text())
