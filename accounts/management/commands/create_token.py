from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from accounts import tokens
from tasks_app.management.base import ArenaCommand


class Command(ArenaCommand):
    help = "Print a new API token, making the account if needed. The token is shown only once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", help="the account")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        try:
            User(username=username).clean_fields(exclude=["password"])
        except ValidationError as error:
            raise CommandError(f"{username!r}: {error.messages[0]}") from error
        user = User.objects.filter(username=username).first() or User.objects.create_user(username)
        self.stdout.write(tokens.create(user))
