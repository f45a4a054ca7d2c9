"""The digests of the built-in tasks, as the current generator builds them.

After raising `GENERATOR_VERSION`, record the new ones with `python -m tests.builtin.digests`.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.hashing import content_hash, seed_of
from referee.version import GENERATOR_VERSION
from tests.builtin.conftest import Builtin


def path_of(generator):
    return Path(__file__).parent / "goldens" / f"generator-{generator}.json"


def recorded(generator):
    return json.loads(path_of(generator).read_text())


def digests_of(builtin):
    return {
        id: {
            "content_hash": content_hash(task),
            "seed": seed_of(task),
            "answer_key": builtin.built(id).key,
            "hidden_databases": list(builtin.built(id).hidden),
        }
        for id, task in sorted(builtin.tasks.items())
    }


if __name__ == "__main__":
    path = path_of(GENERATOR_VERSION)
    if path.exists():
        sys.exit(f"{path.name} exists. Raise GENERATOR_VERSION, or delete it if it is unreleased.")
    with TemporaryDirectory() as folder, Sandbox(Store(Path(folder))) as sandbox:
        path.write_text(json.dumps(digests_of(Builtin(sandbox)), indent=1) + "\n")
