"""Lists of tables with millions of rows: newest first, never counted, paged by primary key."""

from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.http import HttpRequest

from tasks_app.admin.base import M, ReadOnly

CURSOR = "id__lt"


class CursorChangeList(ChangeList):
    def get_ordering(self, request: HttpRequest, queryset: Any) -> list[Any]:
        return ["-pk"]

    def get_query_string(self, new_params: Any = None, remove: Any = None) -> str:
        """Another filter starts from the newest row again."""
        return super().get_query_string({CURSOR: None, **(new_params or {})}, remove)

    def get_results(self, request: HttpRequest) -> None:
        rows = list(self.queryset[: self.list_per_page + 1])
        self.result_list = rows[: self.list_per_page]
        self.result_count = self.full_result_count = len(self.result_list)
        self.show_admin_actions = self.show_full_result_count = False
        has_older = len(rows) > self.list_per_page
        self.older = has_older and self.get_query_string({CURSOR: self.result_list[-1].pk})
        self.newest = CURSOR in self.params and self.get_query_string()
        # The search form repeats these.
        self.params = {name: value for name, value in self.params.items() if name != CURSOR}


class CursorPaged(ReadOnly[M]):
    change_list_template = "admin/workbench/cursor_list.html"
    list_per_page = 50
    sortable_by = ()

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return CursorChangeList
