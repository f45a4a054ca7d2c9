"""Each Celery queue has a twin for PostgreSQL's work, which only workers that have it serve."""

from referee.engines.postgres import programs


def for_dialect(queue: str, dialect: str) -> str:
    return queue if dialect == "sqlite" else f"{queue}-{dialect}"


def served_here(queue: str) -> list[str]:
    return [queue, for_dialect(queue, "postgres")] if programs.find() else [queue]
