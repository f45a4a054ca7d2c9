import pytest

from referee.options import task_of
from referee.tasks.cache import Cache
from referee.tasks.grader import Grader
from referee.tasks.searches import MOST_PER_TASK, kept_searches
from referee.types import Ground, Search
from tests.rewards.fleet import GOLD, SCRIPT

PATCHED = "SELECT name FROM boat WHERE crew > 5 AND name <> 'Okafor'"
FAIR = "SELECT name FROM boat WHERE crew >= 6"
QUESTION = "Which boats have a crew of more than 5?"


def harbour_task(grader, **options):
    return task_of(grader.databases.add(SCRIPT), [GOLD], {"question": QUESTION, **options})


def outcomes(cache, answers, **options):
    """From a new grader, as a new process has."""
    with Grader(cache=cache) as grader:
        [grades] = grader.grade([(harbour_task(grader, **options), answers)])
    return [(grades[sql].verdict, grades[sql].ground) for sql in answers]


@pytest.mark.parametrize(("exact_gold", "ground"), [(False, "addition"), (True, "result")])
def test_a_full_cache_changes_no_verdict(tmp_path, exact_gold, ground):
    for _ in range(2):
        found = outcomes(Cache(tmp_path), [PATCHED, FAIR], exact_gold=exact_gold)
        assert found == [("wrong", ground), ("correct", None)]


def test_a_search_is_spared_under_other_aliases_and_not_for_another_question(tmp_path):
    cache = Cache(tmp_path)
    outcomes(cache, [FAIR], exact_gold=False)
    with Grader(cache=cache) as grader, grader.pool.borrow() as sandbox:
        key = grader.key(harbour_task(grader, exact_gold=False), sandbox)
        # An outcome that no search would give shows where the verdict came from.
        with kept_searches(cache, [key], sandbox) as searched:
            [name] = searched[key]
            searched[key] = dict.fromkeys([name, b"another"], (Search.FULL, Ground.REPEATS))
    aliased = "select b.name from boat b where b.crew >= 6"
    assert outcomes(cache, [aliased], exact_gold=False) == [("wrong", "repeats")]
    other = outcomes(cache, [FAIR], exact_gold=False, question="Which boats have over 5 crew?")
    assert other == [("correct", None)]


def test_only_the_latest_outcomes_of_a_task_are_kept(tmp_path):
    cache, names = Cache(tmp_path), [b"%d" % number for number in range(3 * MOST_PER_TASK)]
    with Grader(cache=cache) as grader, grader.pool.borrow() as sandbox:
        with kept_searches(cache, ["key"], sandbox) as searched:
            searched["key"] = dict.fromkeys(names, (Search.FULL, None))
        with kept_searches(cache, ["key"], sandbox) as searched:
            assert list(searched["key"]) == names[-MOST_PER_TASK:]
