"""The routes of seasons and brackets. Reading is public; the services judge each change."""

from collections.abc import Callable, Iterable, Mapping
from typing import IO, Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, parsers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.serializers import Serializer
from rest_framework.views import APIView
from rest_framework.viewsets import ViewSet

from tile_arena.arena.api.authentication import current_user
from tile_arena.arena.api.http import download, validated
from tile_arena.arena.api.pagination import Pages, page_of, whole_list
from tile_arena.arena.api.serializers import seasons as serializers
from tile_arena.arena.bots.models import Bot
from tile_arena.arena.competitions import access, selectors
from tile_arena.arena.competitions.errors import BadSeasonSettings
from tile_arena.arena.competitions.export import standings_csv
from tile_arena.arena.competitions.models import Season
from tile_arena.arena.competitions.preview import preview
from tile_arena.arena.competitions.season_file import SIZE_LIMIT, read_season_file
from tile_arena.arena.competitions.season_settings import parse_settings
from tile_arena.arena.competitions.services import creating, entry, organising
from tile_arena.arena.core.errors import Forbidden, Missing, Refused
from tile_arena.arena.core.names import named
from tile_arena.engine.game import Json

_PAGING = [OpenApiParameter("cursor", str), OpenApiParameter("limit", int)]
_ROUNDS = page_of(serializers.SeasonRoundSerializer)
_ENTRANTS = page_of(serializers.SeasonEntrantSerializer)


class TomlParser(parsers.BaseParser):
    media_type = "application/toml"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        return read_season_file(stream.read(SIZE_LIMIT + 1))


def _season_action(
    name: str,
    service: Callable[..., str],
    description: str | None = None,
    form: type[Serializer[Any]] = serializers.SeasonReasonSerializer,
) -> Any:
    """A POST under a season that calls `service`, and answers with the season as it then is."""

    def post(view: "Seasons", request: Request, id: str) -> Response:
        season, given = view.season, validated(form, request.data)
        if "bot" in given:
            (given["bot"],) = _bots([given["bot"]], "bot")
        if "round" in given:
            given["number"] = given.pop("round")
        outcome = service(current_user(request), season, **given)
        return Response(_detail(request, season) | {"outcome": outcome})

    post.__name__, post.__doc__ = name, description
    describe = extend_schema(request=form, responses=serializers.SeasonOutcomeSerializer)
    return describe(action(methods=["post"], detail=True)(post))


def _detail(request: Request, season: Season) -> Json:
    season = selectors.seasons().get(pk=season.pk)
    return selectors.detail(season, with_code=access.may_manage(request.user, season))


@extend_schema(tags=["seasons"])
class Seasons(ViewSet):
    lookup_value_regex = r"[0-9]{1,18}"
    lookup_field = "id"
    queryset = Season.objects.none()  # tells the schema what an id is
    parser_classes = [parsers.JSONParser, parsers.FormParser, parsers.MultiPartParser, TomlParser]

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, BadSeasonSettings):
            error = exceptions.ValidationError(error.problems)
        return super().handle_exception(error)

    @property
    def season(self) -> Season:
        found = selectors.seasons().filter(pk=self.kwargs["id"]).first()
        if found is None:
            raise Missing(f"There is no season or bracket {self.kwargs['id']}.")
        return found

    def _page(self, rows: Any, shape: Callable[[Any], Any]) -> Response:
        pages = Pages()
        page = pages.paginate_queryset(rows, self.request, self) or []
        return pages.get_paginated_response([shape(row) for row in page])

    @extend_schema(
        operation_id="seasons_list",
        parameters=[serializers.SeasonQuerySerializer, *_PAGING],
        responses=page_of(serializers.SeasonSummarySerializer),
    )
    def list(self, request: Request) -> Response:
        """Seasons and brackets, newest first. Those that are finished give the past champions."""
        wanted = validated(serializers.SeasonQuerySerializer, request.query_params)
        found = selectors.seasons()
        if "name" in wanted:
            found = named(found, wanted.pop("name"))
        if state := wanted.pop("state", None):
            wanted |= {"paused": True} if state == "paused" else {"paused": False, "phase": state}
        return self._page(found.filter(**wanted), selectors.summary)

    @extend_schema(
        request=serializers.DESCRIPTION_BODY, responses={201: serializers.SeasonDetailSerializer}
    )
    def create(self, request: Request) -> Response:
        """Opens a season, or with `kind` a bracket. It takes the permission to organise."""
        access.require_organiser(current_user(request))
        description = parse_settings(request.data)
        made = _detail(request, creating.create_season(current_user(request), description))
        # Only here is the seed at hand, and only its giver may hear that it is a weak one.
        return Response(made | {"cautions": description.cautions()}, 201)

    @extend_schema(responses=serializers.SeasonDetailSerializer)
    def retrieve(self, request: Request, id: str) -> Response:
        return Response(_detail(request, self.season))

    @extend_schema(
        request=serializers.DESCRIPTION_BODY, responses=serializers.SeasonDetailSerializer
    )
    def partial_update(self, request: Request, id: str) -> Response:
        """Changes keys of the description; null restores a key's default."""
        if not isinstance(request.data, Mapping):
            raise Refused("Send an object of the keys to change.")
        change = creating.change_season(current_user(request), self.season, request.data)
        return Response(_detail(request, change.season))

    @extend_schema(methods=["get"], responses=_ENTRANTS)
    @extend_schema(
        methods=["post"], request=serializers.SeasonEntrySerializer, responses={201: _ENTRANTS}
    )
    @action(methods=["get", "post"], detail=True)
    def entrants(self, request: Request, id: str) -> Response:
        """The bots entered. POST enters your own, or as the organiser any."""
        season = self.season
        if request.method == "POST":
            given = validated(serializers.SeasonEntrySerializer, request.data)
            entry.enter(current_user(request), season, _bots(given.pop("bots"), "bots"), **given)
        response = whole_list(selectors.entrant_rows(season))
        response.status_code = 201 if request.method == "POST" else 200
        return response

    @extend_schema(responses=page_of(serializers.SeasonRowSerializer))
    @action(detail=True)
    def standings(self, request: Request, id: str) -> Response:
        """Each division's table, the top one first. In a season they count the league only."""
        return whole_list(selectors.standing_rows(self.season))

    @extend_schema(
        parameters=[serializers.CsvQuerySerializer], responses={(200, "text/csv"): OpenApiTypes.STR}
    )
    @action(detail=True, url_path="standings/csv")
    def standings_csv(self, request: Request, id: str) -> HttpResponse:
        season, style = self.season, validated(serializers.CsvQuerySerializer, request.query_params)
        data = standings_csv(season, **style)
        return download(data, f"{season.kind}-{season.pk}-standings.csv", "text/csv; charset=utf-8")

    @extend_schema(parameters=[serializers.RoundQuerySerializer], responses=_ROUNDS)
    @action(detail=True)
    def rounds(self, request: Request, id: str) -> Response:
        """The rounds and stages that have begun, with their tables and sets."""
        only = validated(serializers.RoundQuerySerializer, request.query_params)
        return whole_list(selectors.public_round_rows(self.season, **only))

    @extend_schema(responses=_ROUNDS)
    @action(detail=True)
    def bracket(self, request: Request, id: str) -> Response:
        """The knock-out as drawn so far, and the shape of the stages to come."""
        return whole_list(selectors.drawn_bracket(self.season))

    @extend_schema(responses=serializers.SeasonRaceSerializer)
    @action(detail=True)
    def race(self, request: Request, id: str) -> Response:
        """Running totals of points, round by round."""
        return Response(selectors.points_race(self.season))

    @extend_schema(parameters=_PAGING, responses=page_of(serializers.SeasonActSerializer))
    @action(detail=True)
    def audit(self, request: Request, id: str) -> Response:
        """The audit trail, newest first."""
        return self._page(selectors.audit_trail(self.season), selectors.act_row)

    @extend_schema(responses=serializers.SeasonPreviewSerializer)
    @action(detail=True)
    def preview(self, request: Request, id: str) -> Response:
        """The timetable and its estimated cost, for the bots that are entered now."""
        return Response(preview(self.season))

    start = _season_action(
        "start", organising.start, "Closes entry now and begins the first round."
    )
    reopen = _season_action(
        "reopen",
        organising.reopen_entry,
        "Opens entry again, or for longer, while nothing has been played.",
        form=serializers.SeasonReopenSerializer,
    )
    correct = _season_action(
        "correct",
        organising.correct,
        "Puts a finished season back in play, paused. It needs a reason; `resume` ends it.",
    )
    pause = _season_action("pause", organising.pause)
    resume = _season_action("resume", organising.resume)
    cancel = _season_action("cancel", organising.cancel)
    withdraw = _season_action(
        "withdraw",
        organising.withdraw,
        "For the organiser, or the bot's owner.",
        form=serializers.SeasonBotSerializer,
    )
    disqualify = _season_action(
        "disqualify", organising.disqualify, form=serializers.SeasonBotSerializer
    )
    void = _season_action(
        "void",
        organising.void_match,
        "Makes one match count for nobody.",
        form=serializers.SeasonVoidSerializer,
    )
    replay = _season_action(
        "replay",
        organising.replay_round,
        "Voids a round, or one table of it, and plays it again on new deals.",
        form=serializers.SeasonReplaySerializer,
    )
    retry = _season_action(
        "retry", organising.retry_parked, "Queues the season's parked sets again."
    )

    @extend_schema(
        request=serializers.SeasonNextSerializer,
        responses={201: serializers.SeasonDetailSerializer},
    )
    @action(methods=["post"], detail=True)
    def next(self, request: Request, id: str) -> Response:
        """Opens the next season for entry, with promotion and relegation applied."""
        given = validated(serializers.SeasonNextSerializer, request.data)
        following = creating.follow_season(current_user(request), self.season, **given)
        return Response(_detail(request, following), 201)


def _bots(ids: Iterable[int], field: str) -> list[Bot]:
    found = Bot.objects.in_bulk(ids)
    if missing := [pk for pk in ids if pk not in found]:
        raise Refused(f"There is no bot {missing[0]}.", field)
    return [found[pk] for pk in ids]


@extend_schema(tags=["seasons"])
class Organisers(APIView):
    @extend_schema(
        request=serializers.OrganiserChangeSerializer,
        responses=serializers.OrganiserChangeSerializer,
    )
    def post(self, request: Request) -> Response:
        """For staff: grants a user the permission to organise, or takes it away."""
        if not current_user(request).is_staff:
            raise Forbidden("Only staff grant the permission to organise.")
        given = validated(serializers.OrganiserChangeSerializer, request.data)
        user = access.set_organiser(given["user"], given["allowed"])
        return Response({"user": user.username, "allowed": given["allowed"]})


_router = SimpleRouter()
_router.register("seasons", Seasons, basename="season")

urlpatterns = [*_router.urls, path("organisers/", Organisers.as_view(), name="organisers")]
