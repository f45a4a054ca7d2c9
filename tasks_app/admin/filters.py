from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from tasks_app.admin.fields import OFFERED_DATABASES, database_choices
from tasks_app.models import Database, Suite, Task
from tasks_app.queries import is_pk


class RelatedFilter(admin.RelatedFieldListFilter):
    def has_output(self) -> bool:
        """Django ignores a filter with a single choice, though another page may link to it."""
        return True


class SuiteFilter(RelatedFilter):
    """By slug, since two suites may share a name."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Suite.objects.values_list("pk", "slug"))


class InSuiteFilter(admin.SimpleListFilter):
    """Django's own filter on a many-to-many field would compare whole tasks to drop repeats."""

    title = "suite"
    parameter_name = "suites__id__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(Suite.objects.values_list("pk", "slug"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Task]) -> QuerySet[Task]:
        if not (suite := self.value()):
            return queryset
        return queryset.filter(places__suite=int(suite)) if is_pk(suite) else queryset.none()


class DatabaseFilter(RelatedFilter):
    """With many databases it lists only the chosen one, to which a database's page links."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        databases = Database.objects.all()
        if databases.count() > OFFERED_DATABASES:
            chosen = [pk for pk in self.lookup_val or [] if is_pk(pk)]
            databases = databases.filter(pk__in=chosen)
        return database_choices(databases)
