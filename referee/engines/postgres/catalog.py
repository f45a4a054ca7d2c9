"""Reading a loaded database's schema, and writing its tables out again."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct, json

from referee.engines.postgres import clock
from referee.engines.postgres.structures import structure_of
from referee.engines.schema import ForeignKey, Kind, Schema, Table, TableColumn

# An extension's own tables are not the user's. A partition counts as a view of the whole table,
# and a hash, which only a real table can test, selects no rows.
QUERY = """
WITH RECURSIVE base_type AS (
    SELECT oid, typbasetype AS base, typnotnull AS not_null FROM pg_type WHERE typtype = 'd'
    UNION ALL
    SELECT d.oid, typbasetype, not_null OR typnotnull
    FROM base_type d JOIN pg_type t ON t.oid = d.base AND typtype = 'd'
), relation AS (
    SELECT c.oid, nspname, relname, relkind,
        CASE WHEN relispartition THEN pg_partition_root(c.oid) END AS whole
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE c.oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm') AND NOT EXISTS (
        SELECT FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
)
SELECT coalesce(json_agg(json_build_object(
    'oid', r.oid::int8, 'namespace', nspname, 'name', relname, 'whole', whole::oid::int8,
    'inherits', ARRAY(SELECT inhparent::int8 FROM pg_inherits WHERE inhrelid = r.oid),
    'written', r.oid::regclass, 'qualified', format('%I.%I', nspname, relname),
    'query', CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(r.oid, true)
        WHEN whole IS NOT NULL THEN format('SELECT * FROM %s WHERE %s', whole, regexp_replace(
            coalesce(pg_get_partition_constraintdef(r.oid), 'true'),
            '.*satisfies_hash_partition.*', 'false')) END,
    'comment', obj_description(r.oid, 'pg_class'),
    'columns', (
        SELECT coalesce(json_agg(json_build_object(
            'name', attname, 'written', quote_ident(attname),
            'not_null', attnotnull OR coalesce(d.not_null, false),
            'type', replace(replace(format_type(atttypid, atttypmod),
                'character varying', 'varchar'), ' without time zone', ''),
            'base', base.typname,
            'category', base.typcategory, 'comment', col_description(attrelid, attnum),
            'collation', nullif(attcollation, t.typcollation)::regcollation,
            'formula', (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
                        WHERE adrelid = attrelid AND adnum = attnum AND attgenerated <> ''),
            'choices', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = base.oid
                             ORDER BY enumsortorder),
            'parts', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = base.typelem
                           ORDER BY enumsortorder)
                || ARRAY(SELECT typname FROM pg_range JOIN pg_type b ON b.oid = rngsubtype
                         WHERE rngtypid = base.oid)
                || ARRAY(SELECT f.attname FROM pg_attribute f WHERE f.attrelid = base.typrelid
                         AND f.attnum > 0 AND NOT f.attisdropped ORDER BY f.attnum)
        ) ORDER BY attnum), '[]')
        FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
        LEFT JOIN base_type d ON d.oid = t.oid
        JOIN pg_type base ON base.oid = coalesce(d.base, t.oid)
        WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped AND base.typtype <> 'd'),
    'constraints', (
        SELECT coalesce(json_agg(json_build_object(
            'kind', contype, 'sql', pg_get_constraintdef(oid, true),
            'columns', coalesce(conkey, '{}'), 'keys', coalesce(confkey, '{}'),
            'parent', confrelid::int8
        ) ORDER BY position(contype::text IN 'pufcx'), conkey, conname), '[]')
        FROM pg_constraint WHERE conrelid = r.oid AND contype IN ('p', 'u', 'f', 'c', 'x')
            AND (conparentid = 0 OR contype <> 'f')),
    'unique', (
        SELECT coalesce(json_agg((indkey::int2[])[0:indnkeyatts - 1] ORDER BY indkey::text), '[]')
        FROM pg_index WHERE indrelid = r.oid AND indisunique AND indpred IS NULL
            AND indexprs IS NULL),
    'exclusions', (
        SELECT coalesce(json_agg(json_build_object(
            'where', coalesce(pg_get_expr(indpred, indrelid, true), 'true'),
            'terms', ARRAY(SELECT pg_get_indexdef(indexrelid, n, true)
                           FROM generate_series(1, indnkeyatts) n),
            'operators', ARRAY(SELECT coalesce(oprname, '=') FROM generate_series(1, indnkeyatts) n
                               LEFT JOIN pg_operator o ON o.oid = conexclop[n] ORDER BY n)
        ) ORDER BY indexrelid), '[]')
        FROM pg_index LEFT JOIN pg_constraint ON conindid = indexrelid AND contype = 'x'
        WHERE indrelid = r.oid AND (indisexclusion OR indisunique AND (
            indpred IS NOT NULL OR indexprs IS NOT NULL OR EXISTS (
                SELECT FROM pg_opclass c WHERE c.oid = ANY (indclass) AND opcname = 'citext_ops'))))
) ORDER BY r.oid), '[]') FROM relation r
"""
_KINDS = {
    **dict.fromkeys(("int2", "int4", "int8"), Kind.INTEGER),
    **dict.fromkeys(("numeric", "float4", "float8", "money"), Kind.REAL),
    **dict.fromkeys(("date", "timestamp", "timestamptz"), Kind.DATE),
    "bool": Kind.BOOLEAN,
}
_SIZED_TEXT = re.compile(r"(?:varchar|character)\((\d+)\)")
_TEXT_CATEGORIES = ("S", "E")


class Attribute(Struct, frozen=True):
    name: str
    written: str
    """Its name, in quotes only if it needs them."""
    not_null: bool
    type: str
    base: str
    category: str
    comment: str | None
    collation: str | None
    formula: str | None
    choices: tuple[str, ...]
    parts: tuple[str, ...]
    """The choices of an array's items, the type of a range's bounds, or a record's fields."""

    @property
    def collate(self) -> str:
        return f" COLLATE {self.collation}" if self.collation else ""


class Constraint(Struct, frozen=True):
    """Columns are given by their numbers, from 1."""

    kind: str
    sql: str
    columns: tuple[int, ...]
    parent: int
    keys: tuple[int, ...]


class Exclusion(Struct, frozen=True):
    """No two rows that meet `where` have each of their terms related by its operator.

    That is an EXCLUDE, or a unique index that is partial, on an expression or on a `citext`.
    """

    where: str
    terms: tuple[str, ...]
    operators: tuple[str, ...]


class Relation(Struct, frozen=True):
    oid: int
    namespace: str
    name: str
    whole: int | None
    """The number of the table that it is a partition of."""
    inherits: tuple[int, ...]
    written: str
    """Its name as a query would write it."""
    qualified: str
    """Its name as pg_dump writes it."""
    query: str | None
    comment: str | None
    columns: tuple[Attribute, ...]
    constraints: tuple[Constraint, ...]
    unique: tuple[tuple[int, ...], ...]
    exclusions: tuple[Exclusion, ...]

    @property
    def primary_key(self) -> tuple[int, ...]:
        return next((each.columns for each in self.constraints if each.kind == "p"), ())

    @property
    def check(self) -> str:
        """Whether a row keeps the NOT NULLs and the CHECKs, as SQL."""
        checks = (
            c.sql.removesuffix(" NOT VALID").removesuffix(" NO INHERIT")
            for c in self.constraints
            if c.kind == "c"
        )
        tests = [f"{check.removeprefix('CHECK ')} IS NOT FALSE" for check in checks]
        tests += [f"{column.written} IS NOT NULL" for column in self.columns if column.not_null]
        return " AND ".join(tests) or "true"

    def names(self, numbers: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(self.columns[number - 1].name for number in numbers)

    def definition(self, *, constrained: bool = True) -> str:
        """Its CREATE, with its comments. Unless `constrained`, it declares only its unique keys."""
        if self.query is not None:
            sql = f"CREATE VIEW {self.written} AS\n{self.query.rstrip(';')}"
            return clock.restored(sql.encode()).decode()
        items = [
            (
                f"{column.written} {column.type}{column.collate}"
                + (f" GENERATED ALWAYS AS ({column.formula}) STORED" if column.formula else "")
                + " NOT NULL" * (constrained and column.not_null),
                column.comment if constrained else None,
            )
            for column in self.columns
        ]
        items += [(c.sql, None) for c in self.constraints if constrained or c.kind in "pu"]
        lines = [
            f"  {sql}{',' * (place < len(items))}{_remark(comment)}\n"
            for place, (sql, comment) in enumerate(items, 1)
        ]
        remark = _remark(self.comment if constrained else None)
        sql = f"CREATE TABLE {self.written} ({remark}\n{''.join(lines)})"
        return clock.restored(sql.encode()).decode()


@dataclass(frozen=True)
class Catalog:
    relations: tuple[Relation, ...]

    @classmethod
    def of(cls, answer: str) -> "Catalog":
        """From the answer to `QUERY`."""
        return cls(json.decode(answer, type=tuple[Relation, ...]))

    @cached_property
    def tables(self) -> dict[tuple[str, str], Table]:
        """The tables and views, by their namespace and name."""
        uses = Counter(relation.name for relation in self.relations)
        return {(r.namespace, r.name): _table(r, uses[r.name] > 1) for r in self.relations}

    def table(self, relation: Relation) -> Table:
        return self.tables[relation.namespace, relation.name]

    def relation(self, table: str) -> Relation:
        """By the name that its `Table` has."""
        return next(each for each in self.relations if self.table(each).name == table)

    @cached_property
    def sources(self) -> dict[tuple[str, str], Table]:
        """As `tables`, but a partition gives the whole table, since its rows are that table's."""
        return {(r.namespace, r.name): self._whole(r) for r in self.relations}

    @cached_property
    def caseless(self) -> frozenset[tuple[str | None, str | None]]:
        """The table and the name of each `citext` column."""
        return frozenset(
            (self.table(relation).name, column.name)
            for relation in self.relations
            for column in relation.columns
            if column.base == "citext"
        )

    @cached_property
    def heirs(self) -> dict[Table, list[Table]]:
        """The tables that inherit from each. Partitions are not among them."""
        found: dict[Table, list[Table]] = {}
        for child in self.relations:
            for parent in map(self._by_oid.get, () if child.whole else child.inherits):
                if parent and {*self.table(parent).stored} <= {*self.table(child).stored}:
                    found.setdefault(self.table(parent), []).append(self.table(child))
        return found

    def schema(self, statements: tuple[str, ...]) -> Schema:
        foreign_keys = dict.fromkeys(self._foreign_keys())
        return Schema(tuple(self.tables.values()), tuple(foreign_keys), statements)

    def _foreign_keys(self) -> Iterator[ForeignKey]:
        """A table that inherits has one too, since each of its rows is also its parent's."""
        for child in self.relations:
            links = [
                (child.names(key.columns), parent, parent.names(key.keys))
                for key in child.constraints
                if (parent := self._by_oid.get(key.parent))
            ]
            for parent in map(self._by_oid.get, () if child.whole else child.inherits):
                if parent and (shared := self.table(parent).stored):
                    links.append((shared, parent, shared))
            for columns, parent, keys in links:
                yield ForeignKey(self._whole(child).name, columns, self._whole(parent).name, keys)

    @cached_property
    def _by_oid(self) -> dict[int, Relation]:
        return {relation.oid: relation for relation in self.relations}

    def _whole(self, relation: Relation) -> Table:
        return self.table(self._by_oid[relation.whole or relation.oid])


def _table(relation: Relation, shares_its_name: bool) -> Table:
    namespace = "" if relation.namespace == "public" else relation.namespace
    key = relation.primary_key
    columns = tuple(
        TableColumn(
            column.name,
            column.type,
            _KINDS.get(
                column.base, Kind.TEXT if column.category in _TEXT_CATEGORIES else Kind.OTHER
            ),
            column.not_null,
            key.index(number) + 1 if number in key else 0,
            column.formula is not None,
            column.choices,
            structure_of(column.base, column.category, column.parts),
            int(size[1]) if (size := _SIZED_TEXT.fullmatch(column.type)) else 0,
        )
        for number, column in enumerate(relation.columns, 1)
    )
    return Table(
        f"{namespace}.{relation.name}" if namespace and shares_its_name else relation.name,
        columns,
        relation.definition(),
        "table" if relation.query is None else "view",
        tuple(map(relation.names, relation.unique)),
        namespace,
    )


def _remark(comment: str | None) -> str:
    return f" -- {' '.join(comment.split())}" if comment else ""
