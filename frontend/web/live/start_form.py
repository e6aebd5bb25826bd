"""The start form: what a visitor chooses, as flat text that a query or a cookie can hold too."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args, get_origin

from django.utils.translation import gettext as _

from tile_arena.arena.core.errors import Refused, Unavailable
from tile_arena.arena.history.models import Holder
from tile_arena.arena.tables import gathering, seat_jobs, services
from tile_arena.arena.tables.models import GUEST, LiveTable, Player
from tile_arena.arena.tables.opponents import find_opponent
from tile_arena.bots.house import REFERENCE, house_bots
from tile_arena.engine.errors import BadRules
from tile_arena.engine.game import SEATS, Game
from tile_arena.engine.games import get_game
from tile_arena.engine.options import Option, Rules
from tile_arena.frontend.web.games.presenter import presenter_of
from tile_arena.frontend.web.live.characters import avatar_url, characters, level_names
from tile_arena.frontend.web.live.delays import explain_delay
from tile_arena.frontend.web.rule_values import display_value, option_text
from tile_arena.frontend.web.translation import capfirst, translated

CLOCKS = {"quick": (10, 30), "usual": (30, 60), "slow": (60, 120), "off": (0, 0)}
"""The seconds for each move, and in the bank for each hand."""
CLAIM_SECONDS = ("2", "3", "5", "8")

_MAX_LENGTH = 60
_MOST_LISTED = 20


class OptionField(NamedTuple):
    """One option of the rules. With `choices` it is a list, and else a switch or a text box."""

    name: str
    label: str
    help: str
    value: str
    is_switch: bool
    choices: list[tuple[str, str]]
    by_preset: dict[str, str]


class SeatChoice(NamedTuple):
    number: int
    opponent: str
    character: str
    avatar: str


def _listed_values(option: Option) -> list[str]:
    """Its values, where nobody could be expected to type them."""
    if get_origin(option.type) is Literal:
        return list(get_args(option.type))
    if option.type == int | None and option.high - option.low < _MOST_LISTED:
        return ["none", *map(str, range(option.low, option.high + 1))]
    return []


class StartForm:
    """An option that is not given has its preset's value, and an opponent has the level."""

    def __init__(self, game: Game, given: Mapping[str, str]) -> None:
        self.game = game
        self.setup = setup = presenter_of(game).setup()
        self._options = {
            name: option
            for name, option in game.rule_book.options.items()
            if name not in setup.left_out and name != setup.length.option
        }
        usual = {
            "rules": next(iter(setup.presets)),
            setup.length.option: setup.length.default,
            "level": REFERENCE,
            "clock": "usual",
            "claim_seconds": "3",
            **{f"opponent{n}": "" for n in range(1, SEATS)},
            **{f"character{n}": each for n, each in zip(range(SEATS), characters(), strict=False)},
        }
        self.values = usual | {
            name: text
            for name in (*usual, *self._options)
            if (text := given.get(name, "").strip()[:_MAX_LENGTH].replace("\0", ""))
        }

    @classmethod
    def from_table(cls, table: LiveTable) -> "StartForm":
        """With the table's rules and clock."""
        given = {name: option_text(value) for name, value in table.rules.items()}
        clock = table.turn_seconds, table.bank_seconds
        given["clock"] = next((name for name in CLOCKS if CLOCKS[name] == clock), "")
        given |= {"rules": table.rules["preset"], "claim_seconds": f"{table.claim_seconds:g}"}
        return cls(get_game(table.game), given)

    def summary(self) -> list[str]:
        """The rule set, the options that differ from it, and the clock."""
        setup, values = self.setup, self.values
        lines = [
            setup.presets.get(values["rules"], values["rules"]),
            f"{setup.length.label}: {setup.length.choices.get(self.length(), self.length())}",
        ]
        kept = self.values_to_remember()
        for field in (*self.featured(), *self.further()):
            if field.name in kept:
                value = display_value(field.value == "true" if field.is_switch else field.value)
                lines.append(f"{field.label.rstrip('.')}: {value}")
        lines.append(f"{_('Clock')}: {self.clocks()[values['clock']]}")
        if setup.has_claims:
            lines.append(f"{_('Seconds to call a discard')}: {values['claim_seconds']}")
        return lines

    def clocks(self) -> dict[str, str]:
        label = _("%(turn)d s a move, and %(bank)d s more a hand")
        return {
            name: label % {"turn": turn, "bank": bank} if turn else _("No clock")
            for name, (turn, bank) in CLOCKS.items()
        }

    def rules(self) -> Rules:
        """Raises `Refused`."""
        length, preset = self.setup.length, self.values["rules"]
        if preset not in self.setup.presets:
            raise Refused(_("Choose one of the rule sets."), "rules")
        if self.values[length.option] not in length.choices:
            raise Refused(_("Choose one of the lengths."), length.option)
        options = {length.option: self.values[length.option]}
        for name in self._options.keys() & self.values.keys():
            try:
                self._options[name].read(self.values[name])
            except BadRules as error:
                raise Refused(capfirst(translated(error)), name) from None
            options[name] = self.values[name]
        try:
            return self.game.rule_book.make(preset, options)
        except BadRules as error:
            raise Refused(capfirst(translated(error)), "rules") from None

    def open_alone(self, holder: Holder) -> LiveTable:
        """Raises `Refused`."""
        rules, own = self.rules(), Player(GUEST, self.seats()[0].character)
        players = [own, *self._bots(self.seats()[1:])]
        return services.open_alone(services.new_table(self.game, rules, players), holder)

    def open_for_friends(self, host: Holder, name: str) -> LiveTable:
        """Raises `Refused`."""
        clock, seconds = self.values["clock"], self.values["claim_seconds"]
        if clock not in CLOCKS or seconds not in CLAIM_SECONDS:
            raise Refused(_("Choose one of the clocks."), "clock")
        table = services.new_table(self.game, self.rules(), self._bots(self.seats()))
        table.turn_seconds, table.bank_seconds = CLOCKS[clock]
        table.claim_seconds = int(seconds) if self.setup.has_claims else 0
        return gathering.open_for_friends(table, host, name)

    def _bots(self, seats: list[SeatChoice]) -> list[Player]:
        players = []
        for seat in seats:
            name = seat.opponent or self.values["level"]
            if not (opponent := find_opponent(self.game, name, seat.character)):
                raise Refused(_("No bot named %(name)s is playing now.") % {"name": name})
            players.append(opponent)
        if reason := seat_jobs.missing_worker_reason(self.game, players):
            raise Unavailable(explain_delay(reason))
        return players

    def values_to_remember(self) -> dict[str, str]:
        """Without the options that are as their preset has them."""
        same = {
            field.name
            for field in (*self.featured(), *self.further())
            if field.value == field.by_preset.get(self.values["rules"])
        }
        return {name: value for name, value in self.values.items() if value and name not in same}

    def seats(self) -> list[SeatChoice]:
        known, seats = list(characters()), []
        for n in range(SEATS):
            character = chosen if (chosen := self.values[f"character{n}"]) in known else known[n]
            opponent = self.values.get(f"opponent{n}", "")
            seats.append(SeatChoice(n, opponent, character, avatar_url(character)))
        return seats

    def levels(self) -> list[tuple[str, str, str]]:
        """Each one's name, label and description."""
        labels = level_names()
        return [
            (name, labels.get(name, name), _(bot.description))
            for name, bot in house_bots(self.game).items()
        ]

    def length(self) -> str:
        return self.values[self.setup.length.option]

    def featured(self) -> list[OptionField]:
        return [self._field(name) for name in self.setup.featured if name in self._options]

    def further(self) -> list[OptionField]:
        return [self._field(name) for name in self._options if name not in self.setup.featured]

    def _field(self, name: str) -> OptionField:
        option, presets = self._options[name], self.game.rule_book.presets
        by_preset = {each: option_text(getattr(presets[each], name)) for each in self.setup.presets}
        usual = by_preset.get(self.values["rules"], next(iter(by_preset.values())))
        label, _colon, own_help = self.setup.featured.get(name, "").partition(": ")
        help_text = capfirst(own_help) + "." if own_help else _(option.help)
        return OptionField(
            name,
            label or help_text,
            help_text if label else "",
            self.values.get(name, usual),
            option.type is bool,
            [(word, capfirst(display_value(word))) for word in _listed_values(option)],
            by_preset,
        )
