from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "sqlarena"

    def ready(self) -> None:
        from sqlarena import celery  # noqa: F401
        from sqlarena.config import checks  # noqa: F401
