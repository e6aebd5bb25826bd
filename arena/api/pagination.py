"""Lists as pages of `{"next", "results"}`."""

from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import exceptions, pagination, serializers
from rest_framework.response import Response

PAGE_SIZE = 50
MAX_PAGE_SIZE = 500


class Pages(pagination.CursorPagination):
    """Newest first. For another order, subclass it and set `ordering`."""

    ordering = "-id"
    page_size = PAGE_SIZE
    max_page_size = MAX_PAGE_SIZE
    page_size_query_param = "limit"

    def paginate_queryset(self, *arguments: Any, **options: Any) -> list[Any] | None:
        try:
            return super().paginate_queryset(*arguments, **options)
        except (exceptions.NotFound, ValidationError, ValueError):
            raise exceptions.ValidationError({"cursor": "Take it from a page's `next`."}) from None

    def get_paginated_response(self, data: Any) -> Response:
        return one_page(data, self.get_next_link())

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        properties = {"next": link, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}


def one_page(results: Any, following: str | None) -> Response:
    return Response({"next": following, "results": results})


def whole_list(rows: Any, item: type[serializers.Serializer[Any]] | None = None) -> Response:
    """A list that is never long, in the shape of a page. With no `item`, the rows are JSON."""
    return one_page(item(rows, many=True).data if item else rows, None)


@cache
def page_of(item: type[serializers.Serializer[Any]]) -> type[serializers.Serializer[Any]]:
    """Describes a list route's answer."""
    fields = {"next": serializers.URLField(allow_null=True), "results": item(many=True)}
    page = type(f"PageOf{item.__name__}", (serializers.Serializer,), fields)
    # Or a view set's `list` would be described as an array of pages.
    return extend_schema_serializer(many=False)(page)
