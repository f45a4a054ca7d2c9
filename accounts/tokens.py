"""Making and revoking API tokens, and noting when each was last used."""

from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import DatabaseError, transaction
from django.utils import timezone
from knox.crypto import create_token_string, hash_token
from knox.models import AuthToken
from knox.settings import CONSTANTS

from accounts.models import TokenDetails
from leaderboard.runs import sharing

# A write for every request would cost as much as a step does.
NOTE_USE_EVERY_S = 60


def create(user: User, name: str = "", secret: str | None = None) -> str:
    """Returns the token, of which only a hash is stored."""
    secret = secret or create_token_string()
    token = AuthToken(
        user=user, digest=hash_token(secret), token_key=secret[: CONSTANTS.TOKEN_KEY_LENGTH]
    )
    with transaction.atomic():
        token.save(force_insert=True)
        TokenDetails.objects.create(token=token, name=name)
    return secret


def exists(secret: str) -> bool:
    return bool(AuthToken.objects.filter(digest=hash_token(secret)).exists())


def revoke_on_new_password(instance: User, **kwargs: Any) -> None:
    """Before a user is saved. Whoever had the old password could have made a token with it.

    Django sets `_password` for a new password, and not when it only hashes the old one again.
    """
    if instance._password is None or instance._state.adding:  # type: ignore[attr-defined]
        return
    if User.objects.get(pk=instance.pk).has_usable_password():
        AuthToken.objects.filter(user=instance).delete()
        sharing.replace_open_secrets(instance.pk)


def replace_what_it_read(instance: AuthToken, **kwargs: Any) -> None:
    """After a token is deleted."""
    sharing.replace_open_secrets(instance.user_id)


def note_use(token: AuthToken, **kwargs: Any) -> None:
    if cache.add(f"token-used:{token.token_key}", True, NOTE_USE_EVERY_S):
        # The token may just have been revoked, and no request should fail for the sake of a date.
        with suppress(DatabaseError):
            TokenDetails.objects.bulk_create(
                [TokenDetails(token=token, last_used_at=timezone.now())],
                update_conflicts=True,
                unique_fields=["token"],
                update_fields=["last_used_at"],
            )
