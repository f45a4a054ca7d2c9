"""How a player who is not shown the schema can look it up, in each dialect."""

CATALOGUE = {"sqlite": "sqlite_master", "postgres": "information_schema.columns"}
SHOW_SCHEMA = {
    "sqlite": "SELECT sql FROM sqlite_master",
    "postgres": (
        "SELECT table_schema, table_name, string_agg(column_name || ' ' || udt_name, ', ') "
        "FROM information_schema.columns WHERE table_schema !~ '^(pg_|information_)' GROUP BY 1, 2"
    ),
}
