from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_delete, pre_save


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from accounts import tokens
        from episodes.api.authentication import token_used

        token_used.connect(tokens.note_use)
        pre_save.connect(tokens.revoke_on_new_password, settings.AUTH_USER_MODEL)
        post_delete.connect(tokens.replace_what_it_read, settings.KNOX_TOKEN_MODEL)
