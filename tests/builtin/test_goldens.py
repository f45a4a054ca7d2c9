"""Published identities. If one of these fails, a stored hash or an answer key has changed."""

import msgspec

from referee.spec import TaskSpec
from referee.tasks.hashing import content_hash
from referee.version import GENERATOR_VERSION
from tests.builtin import ids
from tests.builtin.digests import digests_of, recorded


class LaterTaskSpec(TaskSpec, frozen=True, kw_only=True):
    added_later: str = "default"


def test_the_generator_builds_what_was_recorded_for_its_version(builtin):
    assert digests_of(builtin) == recorded(GENERATOR_VERSION)


def test_tasks_keep_the_hashes_that_they_had_under_generator_1(builtin):
    hashes = {id: content_hash(builtin.tasks[id], generator=1) for id in ids.ALL}
    assert hashes == {id: task["content_hash"] for id, task in recorded(1).items()}


def test_a_new_field_changes_a_hash_only_when_it_is_set(builtin):
    task = builtin.tasks["easy_01"]
    values = msgspec.structs.asdict(task)
    assert content_hash(LaterTaskSpec(**values)) == content_hash(task)
    assert content_hash(LaterTaskSpec(**values, added_later="other")) != content_hash(task)
