import json
from pathlib import Path


def recorded(name):
    """Each reply's status and bytes, in the order of their coming."""
    return json.loads((Path(__file__).parent / f"recorded/{name}.json").read_bytes())["replies"]
