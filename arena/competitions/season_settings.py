"""The settings of a season or a bracket: their keys, defaults and validation."""

# Each default is made by `_key`, which returns a `dataclasses.field`.
# ruff: noqa: RUF009

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from tile_arena.arena.competitions import fields
from tile_arena.arena.competitions.errors import BadSeasonSettings
from tile_arena.arena.competitions.points import TIE_BREAKS, Scoring
from tile_arena.arena.core.contract import Limits
from tile_arena.arena.core.max_limits import LIMIT_RANGES
from tile_arena.engine.chance import SEED_LIMIT
from tile_arena.engine.errors import BadRules
from tile_arena.engine.game import SEATS
from tile_arena.engine.games import FOLDERS, arena_rules, get_game
from tile_arena.engine.messages import msg
from tile_arena.engine.options import Rules, unknown

FORMAT = 1
MAX_ENTRANTS = 4096
NAME_LENGTH = 80
SECRETS = ("join_code", "seed", "webhook")
TIMES = ("deadline", "starts_at")
OPEN_TO_THE_END = ("description", "webhook", "repeat", "repeat_after")
"""The keys that may change after entry has closed."""
LEAGUE_ONLY = (
    *("rounds", "pairing", "mixed_rounds", "rank_by", "tie_breaks"),
    *("divisions", "promote", "playoff", "playoff_deals"),
)

_LIMITS = {
    name: (fields.integer if isinstance(low, int) else fields.number)(low, high)
    for name, (low, high) in LIMIT_RANGES.items()
}


def _limits(value: object) -> Limits:
    chosen = {}
    for name, given in fields.table(value).items():
        if name in KEYS:
            raise ValueError(msg("{0} is not a limit; write it above [limits]", name))
        if name not in _LIMITS:
            raise unknown(msg("limit"), name, _LIMITS)
        try:
            chosen[name] = _LIMITS[name](given)
        except ValueError as error:
            raise ValueError(msg("{0} {1}", name, error)) from None
    return Limits(**chosen)


def _place_points(value: object) -> tuple[float, ...]:
    points: tuple[float, ...] = fields.list_of(fields.number(-10_000, 10_000))(value)
    if len(points) != SEATS or list(points) != sorted(points, reverse=True) or len({*points}) == 1:
        raise ValueError(msg("must be four numbers that fall from first place to last"))
    return points


def _key(default: Any, read: fields.Reader, help: str, choices: tuple[str, ...] = ()) -> Any:
    metadata = {"read": read, "help": help, "choices": choices}
    return dataclasses.field(default_factory=lambda: default, metadata=metadata)


def _choice(help: str, *choices: str) -> Any:
    return _key(choices[0], fields.choice(choices), help, choices)


@dataclass(frozen=True)
class SeasonSettings:
    """Make one with `parse_settings`. Each field's `help` and `choices` are there for forms."""

    name: str = _key("", fields.text(NAME_LENGTH), "Unique among seasons and brackets.")
    description: str = _key(
        "", fields.paragraphs(2000), "Shown on the season's page, as plain text."
    )
    kind: str = _choice("A league season, or a knock-out alone.", "season", "bracket")
    game: str = _key("", fields.choice(FOLDERS), "The game.", tuple(FOLDERS))
    rules: str | None = _key(None, fields.text(40), "The preset of rules.")
    options: Mapping[str, Any] = _key({}, fields.table, "Rules that differ from the preset.")
    limits: Limits = _key(Limits(), _limits, "Each bot's CPU time and memory.")

    entry: str = _choice(
        "Who may enter a bot: anyone, those with the join code, or the organiser alone.",
        *("open", "code", "closed"),
    )
    join_code: str | None = _key(
        None,
        fields.text(40),
        "Left empty, a new one is drawn. Asked for only if entry is by code.",
    )
    bots_per_owner: int = _key(
        2, fields.integer(1, MAX_ENTRANTS), "How many bots one owner may enter."
    )
    remote_bots: bool = _key(
        False, fields.switch, "Whether bots that run on their authors' own hardware may enter."
    )
    deadline: datetime | None = _key(
        None,
        fields.aware_datetime,
        "When entry closes and versions are pinned. Unset: when started.",
    )
    starts_at: datetime | None = _key(
        None, fields.aware_datetime, "When the first round begins. Unset: when entry closes."
    )
    round_every: timedelta | None = _key(
        None, fields.duration, "Time from one round's start to the next. Unset: back to back."
    )
    time_zone: str | None = _key(
        None,
        fields.time_zone,
        "Rounds a day or more apart keep their hour in this zone when the clocks change.",
    )
    seeding: str = _choice(
        "What orders the field for a bracket, or for a first season's divisions.", "ladder", "entry"
    )

    rounds: int = _key(0, fields.integer(1, 1000), "League rounds.")
    pairing: str = _choice("Even out meetings, or seat by standing.", "league", "swiss")
    mixed_rounds: int | None = _key(
        None, fields.integer(1, 1000), "Swiss rounds paired as a league first. Unset: a third."
    )
    deals: int = _key(
        6, fields.integer(1, 10_000), "Deals at each table, each played from all four seats."
    )
    scoring: str = _choice("Points by place, or the game's score with uma.", "place", "score")
    place_points: tuple[float, ...] = _key(
        (3.0, 1.0, -1.0, -3.0), _place_points, "Points for first to fourth place."
    )
    rank_by: str = _choice("Rank by total points, or by points a match.", "total", "mean")
    tie_breaks: tuple[str, ...] = _key(
        ("head_to_head", "most_firsts", "fewest_lasts", "game_points"),
        fields.list_of(fields.choice(TIE_BREAKS)),
        "Tried in turn; then a lot decides.",
        tuple(TIE_BREAKS),
    )
    divisions: int = _key(1, fields.integer(1, 256), "How many divisions.")
    promote: int = _key(
        2, fields.integer(0, MAX_ENTRANTS), "How many go up and down between two divisions."
    )

    playoff: int = _key(0, fields.integer(0, MAX_ENTRANTS), "How many reach the play-off.")
    playoff_deals: int | None = _key(
        None, fields.integer(1, 10_000), "Deals at a play-off table. Unset: as in the league."
    )
    tie_deals: int = _key(2, fields.integer(0, 100), "Extra deals when a knock-out table is tied.")

    repeat: int = _key(0, fields.integer(0, 10_000), "How many more follow by themselves.")
    repeat_after: timedelta | None = _key(
        None,
        fields.duration,
        "How long entry to the next one stays open. Unset: it starts at once.",
    )
    seed: int | None = _key(
        None, fields.integer(0, SEED_LIMIT - 1), "Fixes every deal and draw. Unset: a secret one."
    )
    webhook: str | None = _key(
        None, fields.secret, "A Discord or Slack address, told when a round or the season ends."
    )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")

    def after(self, start: datetime, step: timedelta | None, count: int = 1) -> datetime:
        """So many steps later. A step of a day or more goes by the zone's clocks."""
        if not (step and count):
            return start
        clock = self.zone if step >= timedelta(days=1) else UTC
        return (start.astimezone(clock) + count * step).astimezone(UTC)

    def local_time(self, when: datetime) -> str:
        return fields.time_text(when, self.zone)

    @property
    def rule_set(self) -> Rules:
        return arena_rules(get_game(self.game), self.rules, self.options)

    @property
    def points(self) -> Scoring:
        by_place = self.place_points if self.scoring == "place" else None
        return Scoring(by_place, self.rank_by == "mean", self.tie_breaks)

    def is_swiss(self, number: int) -> bool:
        """Whether round `number`, counted from 1, is seated by standing."""
        return self.pairing == "swiss" and number > (self.mixed_rounds or -(-self.rounds // 3))

    @property
    def has_knockout(self) -> bool:
        return self.kind == "bracket" or bool(self.playoff)

    def knockout_field(self, entrants: int) -> int:
        return entrants if self.kind == "bracket" else min(self.playoff, entrants)

    def cautions(self) -> list[str]:
        """What the organiser should know about these choices."""
        game = get_game(self.game)
        found = game.cautions(self.rule_set)
        if self.seed is not None and self.seed < 1 << 64:
            found = [*found, msg("A short seed can be guessed, and it gives away every deal.")]
        return found

    def to_json(self) -> dict[str, Any]:
        """Every key but the `SECRETS`, in a form that `parse_settings` reads back."""
        left_out = SECRETS + (LEAGUE_ONLY if self.kind == "bracket" else ())
        keys = (name for name in KEYS if name not in left_out)
        return {"format": FORMAT} | {name: _plain(getattr(self, name)) for name in keys}


KEYS = {field.name: field for field in dataclasses.fields(SeasonSettings)}


def parse_settings(given: object) -> SeasonSettings:
    """Checks keys from a file, a form or the API, and reports all that are wrong at once.

    A key that is null or empty has its default.
    """
    try:
        keys = fields.table(given)
    except ValueError as error:
        raise BadSeasonSettings({"": msg("in the description: {0}", error)}) from None
    if keys.pop("format", FORMAT) != FORMAT:
        raise BadSeasonSettings(
            {"format": msg("this version of the arena reads format {0}", FORMAT)}
        )
    chosen: dict[str, Any] = {}
    problems = {}
    # The times come last, since they may need the zone.
    for name, value in sorted(keys.items(), key=lambda item: item[0] in TIMES):
        try:
            if name not in KEYS:
                raise unknown(msg("key"), name, KEYS)
            if name in TIMES and "time_zone" in chosen:
                value = fields.in_zone(value, chosen["time_zone"])
            if value is not None and value != "":
                chosen[name] = KEYS[name].metadata["read"](value)
        except ValueError as error:
            problems[name[:60]] = str(error)
    if "join_code" in chosen:
        chosen.setdefault("entry", "code")
    config = SeasonSettings(**chosen)
    problems = _conflicts(config, chosen) | problems
    if problems:
        raise BadSeasonSettings(problems)
    return config


def _conflicts(config: SeasonSettings, chosen: Mapping[str, Any]) -> dict[str, str]:
    """What is wrong with keys that are each sound alone."""
    bracket = config.kind == "bracket"
    needed = ("name", "game") if bracket else ("name", "game", "rounds")
    problems: dict[str, str] = {name: msg("is missing") for name in needed if name not in chosen}
    if bracket:
        problems |= {
            name: msg("is for seasons, not brackets") for name in LEAGUE_ONLY if name in chosen
        }
    if config.playoff == 1:
        problems["playoff"] = msg("must be 0, for none, or at least 2")
    if config.join_code and config.entry != "code":
        problems["join_code"] = msg("is only for a season whose entry is by code")
    deadline, starts_at = config.deadline, config.starts_at
    if deadline and starts_at and starts_at < deadline:
        problems["starts_at"] = msg("is before the deadline")
    if config.game:
        game = get_game(config.game)
        for name, options in (("rules", {}), ("options", config.options)):
            try:
                arena_rules(game, config.rules, options)
            except BadRules as error:
                return problems | {name: _with_hint(str(error), options)}
    return problems


def _with_hint(problem: str, options: Mapping[str, Any]) -> str:
    """In TOML, a key written below `[options]` belongs to that table."""
    strays = [name for name in options if name in KEYS and repr(name) in problem]
    return msg("{0} is not a rule; write it above [options]", strays[0]) if strays else problem


def _plain(value: object) -> object:
    if isinstance(value, Limits):
        return dataclasses.asdict(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return fields.duration_text(value)
    return list(value) if isinstance(value, tuple) else value
