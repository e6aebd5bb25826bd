"""Creating a season, changing its settings, and opening the one that follows it."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.utils import timezone

from tile_arena.arena.competitions.access import Actor, require_organiser
from tile_arena.arena.competitions.errors import BadSeasonSettings
from tile_arena.arena.competitions.fields import key_of
from tile_arena.arena.competitions.models import LIVE, Action, Entrant, Phase, Season
from tile_arena.arena.competitions.names import following_names
from tile_arena.arena.competitions.season_settings import (
    OPEN_TO_THE_END,
    TIMES,
    SeasonSettings,
    parse_settings,
)
from tile_arena.arena.competitions.services.base import (
    locked_for_manager,
    record_action,
    require_phase,
)
from tile_arena.arena.core.errors import Conflict
from tile_arena.arena.core.max_limits import limits_problem
from tile_arena.arena.notices import webhooks
from tile_arena.engine.chance import new_seed
from tile_arena.engine.messages import msg

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that is easily misread


def create_season(actor: Actor, config: SeasonSettings) -> Season:
    """Opens a season, or a bracket, for entry."""
    require_organiser(actor)
    with transaction.atomic():
        season = Season(organiser=actor, seed=format(new_seed(), "032x"))
        _require_future(config)
        _store(season, config)
        fixed = "" if config.seed is None else msg("The organiser fixed the seed.")
        record_action(season, actor, Action.CREATED, season.name, fixed)
    return season


class Change(NamedTuple):
    season: Season
    keys: list[str]
    """Those that changed, which may be fewer than were given."""

    @property
    def outcome(self) -> str:
        changed = ", ".join(self.keys)
        return msg("Changed: {0}.", changed) if changed else msg("Nothing was changed.")


def change_season(actor: Actor, season: Season, changes: Mapping[str, object]) -> Change:
    """Changes some settings. Once entry has closed, only those that are `OPEN_TO_THE_END`.

    Emptying the join code draws a new one, and emptying the webhook removes it.
    """
    with locked_for_manager(actor, season, *LIVE) as season:
        if changed := apply_changes(season, changes):
            record_action(season, actor, Action.CHANGED, ", ".join(changed))
    return Change(season, changed)


def apply_changes(season: Season, changes: Mapping[str, object]) -> list[str]:
    """The same for a locked season, with no line in the audit trail. Returns the changed keys."""
    changes = {key_of(key): value for key, value in changes.items()}
    config = parse_settings(season.settings | changes)
    settings, before = config.to_json(), season.config.to_json()
    changed = {key for key in settings if settings[key] != before.get(key)}
    if config.seed not in (None, int(season.seed, 16)):
        changed.add("seed")
    if "join_code" in changes and config.entry == "code" and config.join_code != season.join_code:
        changed.add("join_code")
        season.join_code = ""
    if (config.entry == "code") != (season.config.entry == "code"):
        changed.add("join_code")
    if "webhook" in changes and (config.webhook or "") != season.webhook:
        changed.add("webhook")
        season.webhook = ""
    if fixed := changed & {"game", "kind"}:
        raise BadSeasonSettings(dict.fromkeys(fixed, msg("cannot be changed")))
    if changed.difference(OPEN_TO_THE_END):
        if season.phase == Phase.RUNNING and not season.rounds.exists():
            raise Conflict(msg("Entry to {0} has closed. Reopen it first.", season))
        require_phase(season, Phase.ENTERING)
    if changed.intersection(TIMES):
        _require_future(config)
    if not config.remote_bots and season.active_entrants.filter(bot__remote=True).exists():
        raise BadSeasonSettings({"remote_bots": msg("must stay on while a remote bot is entered")})
    if changed:
        _store(season, config, changed)
    return sorted(changed)


def _require_future(config: SeasonSettings) -> None:
    key = "deadline" if config.deadline else "starts_at"
    if (when := getattr(config, key)) and when <= timezone.now():
        raise BadSeasonSettings({key: msg("has already passed, so nobody could enter")})


def _store(season: Season, config: SeasonSettings, changed: set[str] | None = None) -> None:
    if (changed is None or "limits" in changed) and (too_much := limits_problem(config.limits)):
        raise BadSeasonSettings({"limits": too_much})
    season.name = config.name
    season.kind, season.game = config.kind, config.game
    season.settings = config.to_json()
    vars(season).pop("config", None)
    if changed is None or changed & {"rules", "options"}:
        season.rules = config.rule_set.to_json()
    if changed is None or changed.intersection(TIMES):
        season.closes_at = config.deadline or config.starts_at
        season.starts_at = config.starts_at or config.deadline
    if config.webhook:
        webhooks.require_allowed(config.webhook)
        season.webhook = config.webhook
    if config.seed is not None:
        season.seed = format(config.seed, "032x")
    drawn = "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))
    code = config.join_code or season.join_code or drawn
    season.join_code = code if config.entry == "code" else ""
    try:
        with transaction.atomic():
            season.save()
    except IntegrityError:
        raise Conflict(
            msg("There is already a season or bracket named {0}.", season), "name"
        ) from None


def follow_season(actor: Actor, season: Season, name: str | None = None) -> Season:
    """Opens the next season for entry, with this one's entrants promoted and relegated."""
    with locked_for_manager(actor, season, Phase.FINISHED) as season:
        if following := season.find_next():
            raise Conflict(msg("{0} is already followed by {1}.", season, following))
        following = open_next(season, name, by_itself=False)
        record_action(
            following, actor, Action.CREATED, following.name, msg("It follows {0}.", season)
        )
    return following


def open_next(season: Season, name: str | None = None, *, by_itself: bool = True) -> Season:
    before = season.config
    config = replace(
        parse_settings(season.settings | {"name": name or next_name(season.name)}),
        repeat=max(before.repeat - 1, 0),
        deadline=before.after(timezone.now(), before.repeat_after) if by_itself else None,
        starts_at=None,
        seed=season.derive_seed("next"),
    )
    following = Season(organiser=season.organiser, previous=season)
    following.join_code, following.webhook = season.join_code, season.webhook
    _store(following, config)
    staying = season.active_entrants.filter(bot__retired=False)
    Entrant.objects.bulk_create(
        Entrant(season=following, bot_id=one.bot_id, division=(one.division or 1) + one.move)
        for one in staying.order_by("division", "rank")
    )
    return following


def next_name(name: str) -> str:
    """The first of the names that follow this one which no season has."""
    taken = Season.objects.filter
    return next(new for new in following_names(name) if not taken(name_key=new).exists())
