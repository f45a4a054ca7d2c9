"""Who may read a run, an episode or a gold is decided here and nowhere else."""

import re
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from episodes.errors import Forbidden, NotFound
from episodes.models import Episode, Run
from episodes.models.run import RunQuerySet
from episodes.player import Player
from leaderboard.models import Agent, Mark, Moderation, Share
from leaderboard.runs.finishing import settle
from tasks_app.models import Suite, SuiteVersion
from tasks_app.roles import Visitor, is_curator


def readable_runs(user: Visitor, share: str = "") -> RunQuerySet:
    """One's own runs, and the public ones that are not hidden, on the suites that one can see.

    A run is public if it is ranked and finished, or if `share` is the key that it is shared by.
    """
    if is_curator(user):
        return Run.objects.all()
    public = Q(ranked=True, status=Run.Status.FINISHED)
    if re.fullmatch(r"[-\w]{32}", share, re.ASCII):
        public |= Q(pk__in=Share.objects.filter(key=share).values("run"))
    hidden = Moderation.objects.in_force().filter(mark=Mark.HIDDEN).values("run")
    public &= Q(suite_version__suite__in=Suite.objects.visible_to(user)) & ~Q(pk__in=hidden)
    return Run.objects.filter(public if user.pk is None else public | Q(owner=user.pk))


def readable_episodes(user: Visitor, share: str = "") -> QuerySet[Episode]:
    """Those of readable runs that were not held out, and the practice one could have played."""
    if is_curator(user):
        return Episode.objects.all()
    run = readable_runs(user, share).filter(pk=OuterRef("run"))
    in_run = Q(Exists(run), held_out=False, suite_version__suite__held_out=False)
    practice = Q(run__isnull=True, suite_version__suite__in=Suite.objects.practisable_by(user))
    return Episode.objects.filter(in_run | (practice & (Q(owner=None) | Q(owner=user.pk))))


def find_run(user: Visitor, run_id: UUID, share: str = "") -> Run:
    """A run that the user may read. Any other is the same 404 as one that does not exist."""
    settle(Run.objects.filter(pk=run_id))
    runs = readable_runs(user, share).select_related("owner", "suite_version__suite")
    if run := runs.filter(pk=run_id).first():
        return run
    raise NotFound(f"There is no run {run_id}.")


def find_own_run(user: Visitor, run_id: UUID) -> Run:
    run = find_run(user, run_id)
    if run.owner_id != user.pk:
        raise Forbidden("Only the run's owner may do this.")
    return run


def find_episode(user: Visitor, episode_id: UUID, share: str = "") -> Episode:
    settle(Run.objects.filter(episodes=episode_id))
    if episode := readable_episodes(user, share).filter(pk=episode_id).first():
        return episode
    raise NotFound(f"There is no episode {episode_id}.")


def episode_id_of(player: Player, given: str) -> UUID:
    """A reset echoes the name that its player chose, who may then know no other id."""
    named = Episode.objects.filter(name_key=player.private(given), name_key__gt="")
    try:
        return named.order_by("-created_at").values_list("pk", flat=True).first() or UUID(given)
    except ValueError:
        raise NotFound(f"There is no episode {given[:100]!r}.") from None


def may_see_tasks(user: Visitor, run: Run) -> bool:
    """Whether a reader of this run also gets its transcripts and per-task results."""
    return not (run.held_out or run.suite_version.suite.held_out) or is_curator(user)


def check_may_see_tasks(user: Visitor, run: Run) -> None:
    if not may_see_tasks(user, run):
        raise Forbidden("A held-out run's transcripts and per-task results are for curators alone.")


def may_see_corrections(user: Visitor, run: Run) -> bool:
    """A ranked run's are on the record. A shared link shows only what the run says now."""
    return run.ranked or run.owner_id == user.pk


def may_see_traces(user: Visitor, played: Run | Episode) -> bool:
    """Of a run or an episode that the user may read."""
    if played.held_out or played.suite_version.suite.held_out:
        return is_curator(user)
    run = played.run if isinstance(played, Episode) else played
    is_owner = user.pk is not None and played.owner_id == user.pk
    return is_owner or (run is not None and _has_published_traces(run))


def _has_published_traces(run: Run) -> bool:
    return Agent.objects.filter(run=run.played_id, published=True).exists()


def may_see_settings(user: Visitor, run: Run, agent: Agent) -> bool:
    """As its traces. They tell nothing of a held-out suite, so their owner keeps them."""
    if run.owner_id == user.pk:
        return True
    return is_curator(user) if run.held_out or run.suite_version.suite.held_out else agent.published


def suites_with_readable_tasks(user: Visitor) -> QuerySet[Suite]:
    """A held-out suite's tasks are for curators alone."""
    return (
        Suite.objects.visible_to(user) if is_curator(user) else Suite.objects.practisable_by(user)
    )


def may_see_unplayed(user: Visitor, run: Run) -> bool:
    """An owner who has left a private suite keeps the run, but is shown no other question."""
    return suites_with_readable_tasks(user).filter(pk=run.suite_version.suite_id).exists()


def may_see_golds(user: Visitor, version: SuiteVersion) -> bool:
    """On the public pages. Curators see every gold in the admin."""
    suites = Suite.objects.practisable_by(user)
    return suites.filter(pk=version.suite_id, public_golds=True).exists()
