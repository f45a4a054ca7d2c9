"""Each mutant is one mistake away from its gold."""

import pytest

from referee.answer_key import AnswerKey
from referee.store import Store


def mutants(task, folder, limits):
    from referee.tasks.hidden_databases import analyse

    store = Store(folder)
    analysis = analyse(task, AnswerKey.build(task, [], store, limits), "seed", store)
    return [mutant.sql for mutant in analysis.mutants_of(analysis.trees[0])]


@pytest.mark.parametrize(
    "gold",
    [
        "SELECT GROUP_CONCAT(name ORDER BY tons) FROM boat WHERE crew > 5",
        "SELECT name FROM boat WHERE INSTR(crew > 5, 1) = 1",
    ],
)
def test_a_function_that_sqlglot_takes_apart_to_write_it_loses_no_mutant(lab, gold):
    trial = lab(gold)
    sandbox = trial.sandbox
    found = sandbox.call(mutants, trial.task, sandbox.store.folder, sandbox.limits, cpu_s=60)
    assert gold.replace("crew > 5", "crew >= 5") in found
