"""Finding episodes, and what has been played in them, for a whole batch at once."""

import re
from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import connection
from msgspec import Struct, json

from episodes import bulk
from episodes.errors import Invalid, NotFound, PlayError
from episodes.models import Episode, Run, Step
from episodes.models.step import past_step
from episodes.play.admission import Entrants
from episodes.play.requests import EpisodeView, Reference
from episodes.player import Player
from referee.rules.episode import PastStep
from tasks_app.models import Suite, SuiteVersion

RUN_CLOSED = (
    "This run takes no more steps: it is finished, past its deadline, or a predictions run."
)


_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE | re.ASCII)
_EPISODES = bulk.table(Episode)
_RESTRICTED = f"""
    SELECT v.id FROM {bulk.table(SuiteVersion)} v
    JOIN {bulk.table(Suite)} u ON u.id = v.suite_id WHERE u.private OR u.held_out
"""
# The episode's id comes first. The step's columns come last, and are NULL if there is none.
_WITH_STEPS = f"""
    SELECT {bulk.columns(Episode, "e")}, e.suite_version_id IN ({_RESTRICTED}),
        s.number, s.verdict, s.reward, s.base_reward, s.request_id
    FROM {_EPISODES} e LEFT JOIN {bulk.table(Step)} s ON s.episode_id = e.id
"""
# A trainer may give all its episodes one name. `> ''` allows the partial index.
_NEWEST_NAMED = f"""
    SELECT named.id FROM {_EPISODES} named WHERE name_key > '' AND name_key = value
    ORDER BY created_at DESC LIMIT 1
"""
# Each takes two JSON arrays, of ids and of name keys.
_LOAD = {
    "sqlite": f"""{_WITH_STEPS}
        WHERE e.id IN (
            SELECT value FROM json_each(%s) UNION SELECT ({_NEWEST_NAMED}) FROM json_each(%s)
        ) ORDER BY s.number
    """,
    # OFFSET keeps each lookup on its index. Until Postgres has statistics of a table that is
    # growing fast, it would scan all of it for every batch.
    "postgresql": f"""
        SELECT played.* FROM (
            SELECT value::uuid AS id FROM json_array_elements_text(%s)
            UNION SELECT ({_NEWEST_NAMED}) FROM json_array_elements_text(%s)
        ) wanted, LATERAL ({_WITH_STEPS} WHERE e.id = wanted.id OFFSET 0) played ORDER BY number
    """,
}


class LoadedEpisode(Struct, frozen=True):
    """An episode, and what has been played in it."""

    episode: Episode
    history: list[PastStep]
    request_ids: list[str]
    restricted: bool
    """Its suite is now private or held out. Any other is open to all, which saves a query."""


def find_episodes(wanted: Sequence[tuple[Player, Reference]]) -> list[LoadedEpisode | PlayError]:
    keys = [(player.private(ref.given), _as_id(ref.given)) for player, ref in wanted]
    ids = {pk for _, pk in keys if pk} | {ref.remembered.hex for _, ref in wanted if ref.remembered}
    by_id = _load(ids, {name for name, _ in keys if name})
    named = [loaded for loaded in by_id.values() if loaded.episode.name_key]
    named.sort(key=lambda loaded: loaded.episode.created_at)
    by_name = {loaded.episode.name_key: loaded for loaded in named}

    def find(player: Player, ref: Reference, name: str, pk: str) -> LoadedEpisode | PlayError:
        remembered = by_id.get(ref.remembered.hex) if ref.remembered else None
        if remembered and not player.may_play(remembered.episode):
            remembered = None
        if ref.given is None:
            return remembered or _latest(player, ref) or _which_episode()
        # Anonymous players at one address share their names; a cookie tells them apart.
        if remembered and remembered.episode.name == ref.given:
            return remembered
        loaded = by_name.get(name) or by_id.get(pk)
        if loaded and player.may_play(loaded.episode):
            return loaded
        return NotFound(f"You have no episode {ref.given!r}. Send the id that a reset returned.")

    entrants = Entrants()

    def admit(player: Player, loaded: LoadedEpisode | PlayError) -> LoadedEpisode | PlayError:
        if isinstance(loaded, PlayError) or not loaded.restricted:
            return loaded
        return entrants.refusal(player, loaded.episode) or loaded

    return [
        admit(player, find(player, ref, *key))
        for (player, ref), key in zip(wanted, keys, strict=True)
    ]


def find_by_id(pk: UUID) -> LoadedEpisode | None:
    return _load({pk.hex}, set()).get(pk.hex)


def _load(ids: set[str], name_keys: set[str]) -> dict[str, LoadedEpisode]:
    """Keyed by id in hex, a spelling that both databases take."""
    if not ids and not name_keys:
        return {}
    arrays = [json.encode(keys).decode() for keys in (ids, name_keys)]
    rows = bulk.select(_LOAD[connection.vendor], arrays)
    one_for_each = list({row[0]: row for row in rows}.values())
    episodes = bulk.from_rows(Episode, one_for_each)
    Episode.load_tasks(episodes)
    loaded = {
        row[0]: LoadedEpisode(episode, [], [], restricted=row[-6])
        for episode, row in zip(episodes, one_for_each, strict=True)
    }
    for row in rows:
        verdict, reward, base_reward, request_id = row[-4:]
        if reward is not None:
            loaded[row[0]].history.append(past_step(verdict, reward, base_reward))
            loaded[row[0]].request_ids.append(request_id)
    return {each.episode.id.hex: each for each in loaded.values()}


def by_request_key(keys: Iterable[str]) -> dict[str, Episode]:
    wanted = set(keys) - {""}
    if not wanted:
        return {}
    episodes = Episode.objects.filter(request_key__in=wanted, request_key__gt="")
    return {episode.request_key: episode for episode in episodes}


def stored_reply(episode: Episode, number: int) -> EpisodeView:
    steps = list(Step.objects.filter(episode=episode, number__lte=number).order_by("number"))
    return EpisodeView(episode, [step.past for step in steps], steps[-1] if steps else None)


def lock_open_runs(ids: Iterable[UUID | None]) -> dict[UUID, Run]:
    wanted = {pk for pk in ids if pk}
    if not wanted:
        return {}
    return {run.pk: run for run in Run.objects.playable().filter(pk__in=wanted).locked()}


def _latest(player: Player, ref: Reference) -> LoadedEpisode | None:
    # A cookie that names a lost episode must not lead to some other one.
    if ref.base is None or ref.remembered:
        return None
    episodes = Episode.objects.filter(base_key=player.private(ref.base), base_key__gt="")
    pk = episodes.order_by("-created_at").values_list("pk", flat=True).first()
    return find_by_id(pk) if pk else None


def _which_episode() -> Invalid:
    return Invalid.at("episode_id", "Send the episode_id that reset returned.", "missing")


def _as_id(text: str | None) -> str:
    return text.replace("-", "").lower() if text and _ID.fullmatch(text) else ""
