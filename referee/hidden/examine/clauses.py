"""A query as a list of clauses, read from its tokens.

An answer is never parsed, because SQLite runs text that a parser refuses or is slow on. Nothing
here recurses or fails, and the time is linear in the number of tokens.
"""

from collections.abc import Iterator, Set
from dataclasses import dataclass, field

from referee.engines import Value
from referee.engines.sqlite.grammar import KEYWORDS
from referee.engines.tokens import constant_in, name_in, quote

SUBQUERY = "(subquery)"
POSTGRES_MATCHES = frozenset(
    {"ilike", "similar", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*", "^@", "@>", "<@", "&&"}
    | {"@@", "@?", "?", "?|", "?&", "<<=", ">>=", "-|-", "&<", "&>"}
)
COMPARISONS = frozenset(
    {"=", "==", "<>", "!=", "<", "<=", ">", ">=", "is", "in", "between", "like", "glob", "match"}
    | {"isnull", "notnull", "when"}
    | POSTGRES_MATCHES
)

_CALLABLE_KEYWORDS = frozenset({"cast", "filter", "glob", "if", "in", "like", "over", "replace"})
_OPERATORS = frozenset(
    {"+", "-", "*", "/", "%", "||", "&", "|", "~", "<<", ">>", "->", "->>"}
    | {"like", "glob", "match", "case", "over", "natural", "collate", "::", "#>", "#>>", "^"}
    | POSTGRES_MATCHES
)
_SECTIONS = {
    **dict.fromkeys(("select", "values"), "select"),
    **dict.fromkeys(("from", "join", "with", "union", "except", "intersect"), "from"),
    **dict.fromkeys(("where", "on", "having"), "where"),
    **dict.fromkeys(("group", "window"), "group"),
    **dict.fromkeys(("limit", "offset", "fetch"), "limit"),
    "order": "order",
    **dict.fromkeys(("update", "delete", "insert", "create", "alter", "drop"), "from"),
    **dict.fromkeys(("set", "returning"), "select"),
}
_MAY_SPLIT = frozenset({*_SECTIONS, "between", "and", "or", ","})
_LONGEST_ALIASED = 40
_STARTS_QUERY = ("select", "with", "values")


@dataclass(slots=True)
class Clause:
    """One condition, output, sort key, source or limit. `crew > 5 AND port = 'Vigo'` is two.

    `tokens` has no table names, its columns are quoted, and a subquery is `SUBQUERY`. The alias of
    an earlier output is replaced by that output.
    """

    section: str
    depth: int
    """How many queries enclose the clause's own."""
    tokens: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    constants: list[Value] = field(default_factory=list)
    factors: list[Value] = field(default_factory=list)
    """The constants that multiply an outermost output, as in `100 * x`. They show on any rows."""
    operations: list[str] = field(default_factory=list)
    """Its functions, and its operators other than plain comparisons."""

    @property
    def is_condition(self) -> bool:
        return self.section == "where" or not COMPARISONS.isdisjoint(self.tokens)

    def take_in(self, output: "Clause") -> None:
        """Write an output in place of its alias."""
        tokens = [token for token in output.tokens if token not in ("distinct", "all")]
        self.tokens += ["(", *tokens, ")"] if len(tokens) > 1 else tokens
        self.columns += output.columns
        self.constants += [*output.constants, *output.factors]
        self.operations += output.operations


_Names = dict[str, Clause | None]
"""Tables and aliases, which tell a quoted name from a string. An output's alias has its clause."""


@dataclass(slots=True)
class _Query:
    """A query whose closing bracket has not been read yet."""

    clause: Clause
    brackets: list[bool] = field(default_factory=list)
    """For each open bracket or CASE, whether it keeps its content in one clause."""
    kept_together: int = 0
    in_between: bool = False

    def open(self, keeps_together: bool) -> None:
        self.brackets.append(keeps_together)
        self.kept_together += keeps_together

    def close(self) -> None:
        self.kept_together -= self.brackets.pop()


def read_clauses(words: list[str], columns: Set[str]) -> list[Clause]:
    """`columns` holds the names, in lower case, of the columns that SQLite says the query reads."""
    return [clause for clause in _split(words, columns) if clause.tokens]


def _split(tokens: list[str], columns: Set[str]) -> Iterator[Clause]:
    queries = [_Query(Clause("from", 0))]
    names: _Names = {}
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        query = queries[-1]
        clause = query.clause
        if token == "(" and after in _STARTS_QUERY:
            clause.tokens.append(SUBQUERY)
            queries.append(_Query(Clause("from", len(queries))))
        elif token == ")" and not query.brackets:
            if len(queries) > 1:
                yield queries.pop().clause
        elif token in ("left", "right", "full") and after in ("join", "outer"):
            yield clause
            query.clause = Clause("from", clause.depth, [token], operations=["outer join"])
        elif section := _section_after(query, before, token, columns):
            yield clause
            query.clause = Clause(section, clause.depth)
        elif token == "." or after == ".":
            continue
        elif before == "as" and token != "(" and not query.kept_together:
            size = len(clause.tokens) + len(clause.columns)
            is_short = clause.section == "select" and size <= _LONGEST_ALIASED
            names[name_in(token)] = clause if is_short else None
        else:
            _note_brackets(query, before, token)
            _add(clause, before, token, after, columns, names)
    yield from (query.clause for query in reversed(queries))


def _section_after(query: _Query, before: str, token: str, columns: Set[str]) -> str | None:
    """The section of the clause that this token starts, or None if it starts none."""
    if token not in _MAY_SPLIT:
        return None
    if token == "between":
        query.in_between = True
    elif token == "and" and query.in_between:
        query.in_between = False
    elif query.kept_together or token in columns:
        return None
    elif token in ("and", "or") or (token == "," and not query.brackets):
        return query.clause.section
    elif not (token == "from" and before == "distinct"):
        return _SECTIONS.get(token)
    return None


def _note_brackets(query: _Query, before: str, token: str) -> None:
    if token == "(":
        query.open(before in _CALLABLE_KEYWORDS or (_is_name(before) and before not in KEYWORDS))
    elif token == "case":
        query.open(True)
    elif token == ")" or (token == "end" and query.brackets and before != "."):
        query.close()


def _add(
    clause: Clause, before: str, token: str, after: str, columns: Set[str], names: _Names
) -> None:
    if token == "*" and before in ("(", "select", "distinct", "all", ",", "."):
        pass
    elif token in _OPERATORS or (after == "(" and _is_function(token)):
        clause.operations.append(token)
    elif before != "." and (constant := constant_in(token)) is not None:
        is_factor = clause.section == "select" and not clause.depth and "*" in (before, after)
        (clause.factors if is_factor else clause.constants).append(constant)
    elif clause.section == "from" and "(" not in clause.tokens[:3]:
        names.setdefault(name_in(token))
    elif (name := name_in(token)) in columns:
        clause.columns.append(name)
        token = quote(name)
        # A subquery's alias may have taken the name of a column.
        if (output := names.get(name)) and output.depth:
            clause.columns += [other for other in output.columns if other != name]
    elif (output := names.get(name)) and output is not clause:
        clause.take_in(output)
        return
    elif token[0] == '"' and before != "." and name not in names:
        clause.constants.append(token[1:-1].replace('""', '"'))
    elif token in ("by", "asc", "desc") or (token == "as" and "cast" not in clause.operations):
        return
    clause.tokens.append(token)


def _is_name(token: str) -> bool:
    return token[:1].isalpha() or token[:1] in ("_", '"', "`", "[")


def _is_function(token: str) -> bool:
    return token in ("cast", "if", "replace") or (_is_name(token) and token not in KEYWORDS)
