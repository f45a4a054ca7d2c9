"""Declaring a run: what it plays and how is fixed before its first episode."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from episodes import rates
from episodes.errors import Forbidden, Invalid
from episodes.models import Run
from episodes.models.run import RunQuerySet
from episodes.player import Player
from leaderboard.entries import names
from leaderboard.entries.modes import MAX_SAMPLES
from leaderboard.models import Agent
from leaderboard.runs import agents
from tasks_app.models import Suite, SuiteVersion
from tasks_app.snapshots import find_version, snapshot_of

TEXT_LIMITS = {"model": 200, "organisation": 200, "url": 500, "notes": 10_000}


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """All that an owner may say of a run. `max_attempts` None is the most the suite allows."""

    suite: str
    model: str
    ranked: bool = False
    predictions: bool = False
    samples: int = 1
    max_attempts: int | None = None
    explore: bool = True
    hints: bool = True
    split: str = ""
    limit: int | None = None
    organisation: str = ""
    url: str = ""
    notes: str = ""
    settings: Mapping[str, Any] | None = None
    """The agent's prompt and options."""
    request_id: str = ""
    """Declaring again with the same one returns the same run."""


def declare(owner: User, declaration: Declaration) -> Run:
    """Raises what `unsaved_run` does, Forbidden past the quota, or Throttled."""
    run = unsaved_run(owner, declaration)
    settings = agents.checked_settings(declaration.settings) if declaration.settings else ""
    with transaction.atomic():
        lock_owner(owner)
        if repeated := Run.objects.filter(pk=run.pk).first():
            return repeated
        check_quota(run)
        rates.charge(Player(owner))
        run.model = names.entry_name(run)
        run.save(force_insert=True)
        if settings:
            Agent.objects.create(run=run, settings_json=settings)
    return run


def unsaved_run(owner: User, declaration: Declaration) -> Run:
    """Raises Invalid or Forbidden, and as `find_version` does for a suite the owner cannot see."""
    version = enterable_version(owner, declaration.suite)
    check_samples(declaration.samples, version)
    _check_part(declaration, version)
    run = Run(
        id=_run_id(owner, declaration.request_id),
        owner=owner,
        suite_version=version,
        ranked=declaration.ranked,
        held_out=version.suite.held_out,
        samples=declaration.samples,
        predictions=declaration.predictions,
        max_attempts=_attempts(declaration, version),
        explore=declaration.explore and not declaration.predictions,
        hints=declaration.hints,
        split=declaration.split,
        limit=declaration.limit,
        **checked_texts({name: getattr(declaration, name) for name in TEXT_LIMITS}),
    )
    if run.held_out and not run.ranked:
        raise Forbidden(f"{version.suite.slug} is held out, and takes only ranked runs.")
    if run.ranked and version.is_outdated:
        raise Forbidden(_outdated(version))
    return run


def _outdated(version: SuiteVersion) -> str:
    is_newest = version.suite.current_id == version.pk
    remedy = "It is being rebuilt: try again later" if is_newest else f"Enter {version.suite.slug}"
    return f"An earlier release built {version}, so it takes no new ranked run. {remedy}."


def lock_owner(owner: User) -> None:
    """Held until the commit by whatever spends an owner's quota or names one of their entries."""
    User.objects.select_for_update(no_key=True).get(pk=owner.pk)


def check_quota(run: Run) -> None:
    suite = run.suite_version.suite
    if run.held_out and not quota_left(run.owner, suite):
        raise Forbidden(
            f"You have made the {suite.run_quota} ranked runs that {suite.slug} allows. "
            "A curator can raise its quota."
        )


def enterable_version(user: User, reference: str) -> SuiteVersion:
    version = find_version(Suite.objects.visible_to(user), reference)
    if not Suite.objects.enterable_by(user).filter(pk=version.suite_id).exists():
        raise Forbidden(f"{version.suite.slug} is held out. A curator names its entrants.")
    return version


def ranked_runs(suite: Suite) -> RunQuerySet:
    """Every ranked run that was declared on any version, however it ended. A regrade is none."""
    return Run.objects.filter(suite_version__suite=suite, ranked=True, regraded_from=None)


def quota_left(owner: User, suite: Suite) -> int:
    """How many more runs an entrant may make on a held-out suite."""
    return max(0, suite.run_quota - ranked_runs(suite).filter(owner=owner).count())


def waiting_for_a_file(owner: User, suites: QuerySet[Suite]) -> list[Run]:
    """The runs that the owner has declared on these suites, and has yet to send a file to."""
    runs = Run.objects.filter(owner=owner, suite_version__suite__in=suites, predictions=True)
    waiting = runs.filter(status=Run.Status.OPEN, deadline__gt=timezone.now())
    return list(waiting.select_related("suite_version__suite").order_by("created_at"))


def most_attempts(version: SuiteVersion) -> int:
    own = version.entries.order_by().values_list("task_version__authored__max_attempts", flat=True)
    return max(attempts or version.max_attempts for attempts in own.distinct())


def _run_id(owner: User, request_id: str) -> UUID:
    if not request_id:
        return uuid4()
    digest = salted_hmac("run", ascii((owner.pk, request_id)), algorithm="sha256").digest()
    return UUID(bytes=digest[:16], version=4)


def _attempts(declaration: Declaration, version: SuiteVersion) -> int:
    if declaration.predictions:
        most, rule = 1, "A predictions file has one attempt"
    elif version.suite.held_out:
        most, rule = 1, "A held-out suite allows one attempt"
    else:
        most = most_attempts(version)
        rule = f"{version} allows from 1 to {most} attempts"
    attempts = most if declaration.max_attempts is None else declaration.max_attempts
    if not 1 <= attempts <= most:
        raise Invalid.at("max_attempts", f"{rule}.")
    return attempts


def _check_part(declaration: Declaration, version: SuiteVersion) -> None:
    if (declaration.split or declaration.limit) and (declaration.ranked or version.suite.held_out):
        field = "split" if declaration.split else "limit"
        raise Invalid.at(field, "A ranked run plays its whole suite.")
    if declaration.split and declaration.split not in (
        known := snapshot_of(version.pk).index.splits
    ):
        raise Invalid.at("split", f"{version} has no such split. It has: {', '.join(known)}.")


def check_samples(samples: int, version: SuiteVersion) -> None:
    if not 1 <= samples <= MAX_SAMPLES:
        raise Invalid.at("samples", f"A run has from 1 to {MAX_SAMPLES} samples of each task.")
    if samples > 1 and version.suite.held_out:
        # By answering each task a different number of times, an entrant could read each
        # task's verdict out of the one total.
        raise Invalid.at("samples", "A held-out suite allows one sample of each task.")


def checked_texts(given: Mapping[str, str]) -> dict[str, str]:
    """Any of the texts in TEXT_LIMITS, as they are stored. Raises Invalid."""
    texts = {name: _text(name, text) for name, text in given.items()}
    if "model" in texts and not names.key(texts["model"]):
        raise Invalid.at("model", "Name the model.")
    try:
        if texts.get("url"):
            URLValidator(schemes=["http", "https"])(texts["url"])
    except ValidationError:
        raise Invalid.at("url", "Give a link that starts with http:// or https://.") from None
    return texts


def _text(name: str, given: str) -> str:
    if len(given) > TEXT_LIMITS[name]:
        raise Invalid.at(name, f"The {name} may have at most {TEXT_LIMITS[name]:,} characters.")
    text = given.strip() if name == "notes" else " ".join(given.split())
    # In a name, an invisible character would pass one model off as another.
    refused = ("Cc", "Cs") if name == "notes" else ("Cc", "Cs", "Cf")
    for character in text:
        if unicodedata.category(character) in refused and character not in f"\t\r\n{names.JOINERS}":
            raise Invalid.at(name, f"Remove the unprintable character U+{ord(character):04X}.")
    return text
