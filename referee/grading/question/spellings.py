"""An answer that spells a value as the question does, where the gold misspells it.

The gold says `kind = 'Dog'`, which no row has, and the answer `kind = 'dogs'`, as the question.
The grounds then test the answer with the gold's spelling in place of its own.
"""

from sqlglot import exp

from referee.engines.tokens import constant_in, quote, tokens, words
from referee.grading.question.task import QuestionTask
from referee.wording.mentions import Mentions


def respelt(task: QuestionTask, sql: str) -> str:
    own = [t for t in tokens(sql) if t.text[0] in "'\"" and t.text not in task.gold_words]
    misspelt = task.whole.remembered("misspelt", lambda: _in_no_row(task)) if own else []
    for token in reversed(own) if misspelt else ():
        text = constant_in(f"'{token.text[1:-1]}'")
        is_name = token.text[0] == '"' and any(
            ref.column.lower() == token.text[1:-1].lower() for ref in task.gold_reads
        )
        for constant in misspelt if task.statement.mentions(text) and not is_name else ():
            if Mentions(constant).has(text) and Mentions(str(text)).has(constant):
                literal = task.real.visible.engine.literal(_folded(constant, str(text), sql))
                sql = sql[: token.start] + literal + sql[token.end :]
                break
    return sql


def _folded(constant: str, text: str, sql: str) -> str:
    """In the letter case that the answer turns its column to, as `lower(kind) = 'dogs'` does."""
    used = words(sql)
    if "lower" in used and text.islower():
        return constant.lower()
    return constant.upper() if "upper" in used and text.isupper() else constant


def _in_no_row(task: QuestionTask) -> list[str]:
    """The texts that the gold compares a column with, and that the column does not hold."""
    found = []
    for condition in task.reading.value_conditions if task.reading else ():
        ref = condition.names.column_ref(condition.operands[0])
        for text in (
            condition.literals if isinstance(condition.test, exp.EQ | exp.NEQ | exp.In) else ()
        ):
            if ref and isinstance(text, str):
                test = task.real.among(quote(ref.column), [text])
                found += [] if task.real.where(ref.table, test, 1, task.rows_of) else [text]
    return found
