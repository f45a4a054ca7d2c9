"""Nothing that a lost password or token gave goes on working."""

import re

import pytest
from django.contrib.auth.hashers import MD5PasswordHasher
from django.contrib.auth.models import User
from knox.models import AuthToken

from accounts import tokens
from tests.accounts.conftest import PASSWORD
from tests.leaderboard.conftest import declare, read

NEW = dict.fromkeys(["new_password1", "new_password2"], "ten boats at sea")


def revoke(client, mailoutbox):
    token = AuthToken.objects.get(user__username="member")
    client.post("/accounts/tokens/revoke", {"key": token.token_key})


def change(client, mailoutbox):
    client.post("/accounts/password", {"old_password": PASSWORD, **NEW})


def reset(client, mailoutbox):
    client.post("/accounts/reset", {"email": "member@example.org"})
    client.post(client.get(re.search(r"/accounts/reset/\S+", mailoutbox[0].body)[0]).url, NEW)


@pytest.mark.parametrize("act", [revoke, change, reset])
def test_a_token_and_the_keys_that_it_read_stop_working(
    act, api, api_as, harbour, client, mailoutbox
):
    client.force_login(User.objects.create_user("member", "member@example.org", PASSWORD))
    thief, bo = api_as("member"), api_as("bo")
    run = declare(thief)
    link = thief.post(f"/api/v1/runs/{run['id']}/share").json()["share_url"]
    others = declare(bo)
    act(client, mailoutbox)
    assert read(thief, run).status_code == 401
    assert (api.post(f"{run['env_url']}/reset").status_code, api.get(link).status_code) == (
        404,
        404,
    )
    for playable in (read(api_as("member"), run).json(), others):
        assert api.post(f"{playable['env_url']}/reset").status_code == 200


def test_a_first_password_or_a_new_hash_of_the_old_one_revokes_nothing(db, monkeypatch):
    user = User.objects.create_user("script")
    token = tokens.create(user)
    user.set_password(PASSWORD)
    user.save()
    hashed = user.password
    monkeypatch.setattr(MD5PasswordHasher, "must_update", lambda *_: True)
    assert user.check_password(PASSWORD) and user.password != hashed
    assert tokens.exists(token)
