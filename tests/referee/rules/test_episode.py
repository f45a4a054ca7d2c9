import pytest

from referee.rules.episode import PastStep, Progress, Refused, Rules, advance, check_open
from referee.types import Intent, Verdict
from tests.referee.harness import BIG_CREWS

RULES = Rules("arena", max_attempts=2, max_explorations=1)
EXPLORED = PastStep(None, 0, 0)
WRONG = PastStep(Verdict.WRONG, 0.3, 0.3)
CORRECT = PastStep(Verdict.CORRECT, 1, 1)


def test_attempts_and_explorations_have_their_own_budgets():
    progress = Progress.of(RULES, [EXPLORED, WRONG])
    assert (progress.step_count, progress.attempts, progress.explorations) == (2, 1, 1)
    assert (progress.attempts_remaining, progress.explorations_remaining) == (1, 0)
    assert not progress.done


def test_the_best_reward_is_the_best_attempts_even_below_zero():
    history = [
        PastStep(Verdict.TIMEOUT, -0.1, -0.1),
        EXPLORED,
        PastStep(Verdict.ERROR, -0.05, -0.05),
    ]
    progress = Progress.of(RULES, history)
    assert (progress.best_reward, progress.accumulated_reward) == (-0.05, -0.05)
    assert Progress.of(RULES, [EXPLORED]).best_reward == 0


def test_an_episode_ends_when_solved_or_out_of_attempts(bench):
    assert advance(RULES, [], bench.grade(BIG_CREWS)).done
    assert not advance(RULES, [EXPLORED], bench.grade("SELECT 1")).done
    assert advance(RULES, [WRONG], bench.grade("SELECT 1")).done


@pytest.mark.parametrize("history", [[CORRECT], [WRONG, WRONG]])
def test_no_step_is_taken_after_the_end(bench, history):
    with pytest.raises(Refused, match="done"):
        check_open(RULES, history, explore=True)
    with pytest.raises(Refused, match="done"):
        advance(RULES, history, bench.grade(BIG_CREWS))


def test_exploring_earns_nothing_and_never_ends_an_episode(bench):
    turn = advance(RULES, [WRONG], bench.grade(BIG_CREWS, intent=Intent.EXPLORE))
    assert (turn.verdict, turn.reward, turn.done) == (None, 0, False)


def test_reading_the_catalogue_is_refused_once_exploring_is_spent(bench):
    check_open(RULES, [EXPLORED], explore=False)
    with pytest.raises(Refused, match="spent"):
        advance(RULES, [EXPLORED], bench.grade("PRAGMA table_list", intent=Intent.STEP))


def test_exploring_does_not_dodge_the_charge_for_standing_still(bench):
    graded = bench.grade("SELECT 1 FROM port", rubric="sql-correction-env", gold="VALUES (2)")
    history = [PastStep(Verdict.WRONG, 0.2, 0.2), EXPLORED]
    assert advance(Rules("sql-correction-env", 5), history, graded).reward == 0.1


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ("SELECT nmae FROM big", "no such column: nmae"),
        ("SELECT 1 FROM vessels", "sqlite_master"),
        ("SELECT name, 1 FROM big", "2 returned, 1 expected"),
        ("SELECT name FROM big WHERE 0", "returned none"),
        ("SELECT name FROM big LIMIT 1", "rows are missing"),
        ("SELECT name FROM big UNION SELECT 'x'", "extra rows"),
        ("SELECT name FROM big ORDER BY name", "wrong order"),
        ("SELECT upper(name) FROM big", "values are wrong"),
        ("SELECT country FROM port", "Too many rows"),
        ("SELECT 'x'", "reads no table"),
        ("VALUES ('Puffin'), ('Petrel')", "fits the visible data but fails on other data"),
    ],
)
def test_feedback_says_what_to_try_and_gives_nothing_away(bench, sql, advice):
    hidden = ["INSERT INTO boat VALUES (1, 'MARKER', 'Vigo', 9)"]
    graded = bench.grade(sql, f"{BIG_CREWS} ORDER BY crew DESC", hidden=hidden)
    feedback = advance(Rules("arena", 3, blind=True), [], graded).feedback
    assert advice in feedback
    assert not any(secret in feedback for secret in ("boat", "crew", "Puffin", "Petrel", "MARKER"))
