"""An agent's settings, and whether they and its traces are published."""

from collections.abc import Mapping
from typing import Any

from episodes.errors import Conflict, Invalid
from episodes.models import Run
from leaderboard.models import Agent
from referee.formats import traces


def checked_settings(settings: Mapping[str, Any]) -> str:
    """As they are stored, with no key. Raises Invalid."""
    try:
        if len(traces.encode(settings)) <= traces.MAX_TRACE_BYTES:
            return traces.encode(traces.without_keys(settings))
    except (ValueError, RecursionError):
        raise Invalid.at("settings", "Give plain JSON, with finite numbers.") from None
    raise Invalid.at("settings", f"They may have at most {traces.MAX_TRACE_BYTES:,} bytes.")


def publish_traces(run: Run, published: bool) -> None:
    if published and (run.held_out or run.suite_version.suite.held_out):
        raise Conflict("A held-out run's traces hold its questions, and cannot be published.")
    Agent.objects.update_or_create(run_id=run.played_id, defaults={"published": published})
