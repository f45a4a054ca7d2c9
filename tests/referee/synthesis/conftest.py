from pathlib import Path

import pytest

from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.intake.databases import add_file

SHOP = Path(__file__).with_name("shop.sql")


@pytest.fixture(scope="package")
def sandbox(tmp_path_factory):
    with Sandbox(Store(tmp_path_factory.mktemp("store"))) as sandbox:
        yield sandbox


@pytest.fixture(scope="package")
def shop(sandbox):
    return add_file(sandbox, SHOP, name="shop")
