"""Routes for the caller's own account and tokens."""

from django.conf import settings
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tile_arena.arena.accounts.services import issue_token
from tile_arena.arena.api.authentication import current_user
from tile_arena.arena.api.http import validated
from tile_arena.arena.api.pagination import page_of, whole_list
from tile_arena.arena.api.serializers import accounts as serializers
from tile_arena.arena.matches.quota import Usage, usage


class Me(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(responses=serializers.MeSerializer)
    def get(self, request: Request) -> Response:
        """Whose token this is, and how much of their quotas is used."""
        user = current_user(request)
        limits = Usage(
            settings.ARENA_MAX_BOTS,
            settings.ARENA_MAX_UPLOADS_A_DAY,
            settings.ARENA_MAX_STORAGE_MB << 20,
        )
        me = {"name": user.username, "staff": user.is_staff, "used": usage(user), "limits": limits}
        return Response(serializers.MeSerializer(me).data)


class Tokens(APIView):
    permission_classes = [IsAuthenticated]

    @extend_schema(operation_id="tokens_list", responses=page_of(serializers.TokenSerializer))
    def get(self, request: Request) -> Response:
        """Your tokens, without their secrets."""
        return whole_list(current_user(request).tokens.order_by("-id"), serializers.TokenSerializer)

    @extend_schema(
        request=serializers.TokenSerializer, responses={201: serializers.NewTokenSerializer}
    )
    def post(self, request: Request) -> Response:
        """Makes a token."""
        name = validated(serializers.TokenSerializer, request.data)["name"]
        token, secret = issue_token(current_user(request), name)
        body = serializers.NewTokenSerializer(token, context={"secret": secret}).data
        return Response(body, status=201, headers={"Cache-Control": "no-store"})


class OneToken(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revokes a token at once."""
        get_object_or_404(current_user(request).tokens, pk=pk).delete()
        return Response(status=204)


urlpatterns = [
    path("me/", Me.as_view(), name="me"),
    path("tokens/", Tokens.as_view(), name="tokens"),
    path("tokens/<int:pk>/", OneToken.as_view(), name="token"),
]
