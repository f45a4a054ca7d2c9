"""Which of an answer's clauses need no search, and which values may be tried against it."""

from dataclasses import dataclass

from referee.engines import ColumnRef, Value
from referee.facts.profile.values import normalized
from referee.hidden.examine.clauses import Clause
from referee.hidden.generate.plan import Plan

LONGEST_VALUE = 1_000


@dataclass(frozen=True)
class Fairness:
    plan: Plan
    means_parts: bool
    """Where a question says "contains 'ice'", '%ice%' is a way to write the gold's 'ice'."""

    def is_guard(self, ref: ColumnRef, clause: Clause) -> bool:
        """Whether a clause is `IS NOT NULL`, `<> ''` or a test of sign that seen values pass."""
        column = self.plan.visible.column(ref)
        fmt, tokens = column.format, [token for token in clause.tokens if token not in ("(", ")")]
        test = " ".join("x" if token[0] == '"' else token for token in tokens).replace("!=", "<>")
        is_number = fmt.kind.is_number
        passed = {
            "x is not null": True,
            "not x is null": True,
            "x <> ''": "" not in column.sample_rows,
            "x > 0": is_number and fmt.low > 0,
            "x >= 0": is_number and fmt.low >= 0,
            "x >= 1": is_number and fmt.low >= 1 and fmt.step == 1,
        }
        return passed.get(test, False) and not column.nullable

    def not_the_golds(self, ref: ColumnRef, constants: list[Value]) -> list[Value]:
        """The gold's plan has its own constants already, in the forms that are fair."""
        requirements = self.plan.requirements
        kinds = (requirements.equals, requirements.bounds, requirements.patterns)
        known = {normalized(value) for kind in kinds for value in kind.get(ref, ())}
        known |= {normalized(text.strip("%*")) for text in requirements.patterns.get(ref, ())}
        return [constant for constant in constants if self._as_meant(constant) not in known]

    def opens(self, ref: ColumnRef, constants: list[Value]) -> bool:
        """Whether a test for these may give a flag or a scale a new value, to show what it drops.

        `stars < 6` relies on a scale of five. `stars < 60` and `sex <> 'Okafor'` rely on nothing.
        """
        is_foreign = (f.is_foreign(c) for f in self.plan.open_choices(ref) for c in constants)
        return all(is_foreign) and not self.plan.requirements.is_constrained(ref)

    def may_hold(self, ref: ColumnRef, value: Value, *, opens: bool = False) -> bool:
        """Not another spelling of a known value, and nothing that a fact rules out."""
        column = self.plan.visible.column(ref)
        if value in column.sample_rows:
            return True
        is_respelt = normalized(value) in column.format.spellings or not str(value).strip()
        if is_respelt or len(str(value)) > LONGEST_VALUE or not self.not_the_golds(ref, [value]):
            return False
        plan = self.plan.widened(ref, [value]) if opens else self.plan
        return bool(plan.tables[ref.table].allowed(ref.column, [value]))

    def _as_meant(self, constant: Value) -> Value:
        is_open = self.means_parts and isinstance(constant, str)
        return normalized(str(constant).strip("%*") if is_open else constant)
