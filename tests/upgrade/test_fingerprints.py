"""Papers cite these, so the hashed form must keep giving them."""

from referee.formats import read_suite
from referee.sandbox import Sandbox
from referee.store import Store
from referee.tasks.hashing import content_hash
from tasks_app.models import Suite
from tasks_app.models.suite import SCORING_SETTINGS
from tasks_app.publishing.versions import fingerprint_of
from tests.public_data import ROOT, needs_public_data


@needs_public_data
def test_spider_has_the_fingerprint_of_the_first_release_under_generator_1(tmp_path):
    with Sandbox(Store(tmp_path)) as sandbox:
        spec = read_suite(ROOT / "data/spider", sandbox, exact_golds=True)
    suite = Suite(**{name: getattr(spec, name) for name in SCORING_SETTINGS})
    hashes = [content_hash(task, generator=1) for task in spec.tasks]
    assert fingerprint_of(suite, hashes).startswith("896a21f5adb9")
