"""The OpenAPI description."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers as s


class ErrorSerializer(s.Serializer[Any]):
    code = s.CharField(help_text="A stable word for programs.")
    detail = s.CharField(help_text="The cause, for people.")

    def get_fields(self) -> dict[str, Any]:
        messages = s.ListField(child=s.CharField())
        by_input = s.DictField(child=messages, help_text="Messages by input.")
        return {**super().get_fields(), "fields": by_input}


class Schema(AutoSchema):
    """Adds to every route the answers that any may give."""

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        bodies: dict[str, Any] = super()._get_response_bodies(direction)
        error = self.resolve_serializer(ErrorSerializer, direction).ref
        content = {"application/json": {"schema": error}}
        bodies["4XX"] = {"description": "Refused.", "content": content}
        bodies["503"] = {"description": "The arena cannot do it at present.", "content": content}
        if self.method == "GET":
            bodies["304"] = {"description": "It still has the ETag given in If-None-Match."}
        return bodies
