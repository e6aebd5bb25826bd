"""The organiser's actions.

Each updates the standings, adds a line to the audit trail, and returns a message that says what
happened. The message is read from the season afterwards, so it cannot promise what did not.
"""

from django.utils import timezone

from tile_arena.arena.bots.models import Bot
from tile_arena.arena.competitions.access import Actor, may_manage, require_manager
from tile_arena.arena.competitions.models import LIVE, Action, EntryStatus, Phase, Season, Source
from tile_arena.arena.competitions.season_settings import parse_settings
from tile_arena.arena.competitions.services import announcing, rounds
from tile_arena.arena.competitions.services.base import (
    locked,
    locked_for_manager,
    record_action,
    require_phase,
    sets_of,
)
from tile_arena.arena.competitions.services.creating import apply_changes
from tile_arena.arena.competitions.services.entry import undo_closing
from tile_arena.arena.competitions.services.progress import advance, end, set_paused
from tile_arena.arena.competitions.services.standings import count_results, update_standings
from tile_arena.arena.core.errors import Conflict, Forbidden, Missing, Refused
from tile_arena.arena.jobs import lifecycle
from tile_arena.arena.matches.models import Match
from tile_arena.arena.matches.services import void_matches
from tile_arena.engine.messages import Message, joined, msg


def _outcome(season: Season, *done: str) -> str:
    """What was done, what the season did by itself as a result, and what now holds it up."""
    said = list(done)
    last = season.acts.filter(source__in=(Source.USER, Source.OPERATOR)).order_by("id").last()
    since = season.acts.filter(pk__gt=last.pk if last else 0).order_by("id")
    for act in since.filter(action__in=(Action.DISCARDED, Action.DROPPED)):
        if act.action == Action.DROPPED:
            said.append(msg("{0} was left out. {1}", act.subject, act.reason))
        else:
            said.append(msg("The draw of {0} was taken back.", act.subject))
    if season.phase == Phase.CANCELLED:
        said.append(msg("{0} is cancelled, since no entrant is left.", season))
    elif season.phase == Phase.FINISHED:
        said.append(msg("{0} has finished.", season))
        said += [msg("The champion is {0}.", season.champion)] if season.champion else []
        if following := season.find_next():
            effect = following.acts.filter(action=Action.CORRECTED).order_by("id").last()
            said += [msg("{0}: {1}", following, effect.reason)] if effect else []
    elif season.paused:
        said.append(msg("{0} is paused, so nothing begins until it is resumed.", season))
    return joined(" ", said)


def start(actor: Actor, season: Season, reason: str = "") -> str:
    """Closes entry now, and begins the first round, whatever dates were set."""
    with locked_for_manager(actor, season, *LIVE) as season:
        if season.rounds.exists():
            raise Conflict(msg("{0} has already started.", season))
        if season.paused:
            raise Conflict(msg("{0} is paused. Resume it first.", season))
        if not season.active_entrants.exists():
            raise Conflict(msg("{0} has no entrants yet.", season))
        now = timezone.now()
        season.closes_at, season.starts_at = min(season.closes_at or now, now), now
        season.due_at = None
        season.save(update_fields=["closes_at", "starts_at", "due_at"])
        record_action(season, actor, Action.STARTED, reason=reason)
        advance(season)
        if season.phase == Phase.ENTERING:
            return msg("Entry has closed. Play begins once the uploads on trial have been judged.")
        begun = [msg("{0} has started.", season)] if season.phase == Phase.RUNNING else []
        return _outcome(season, *begun)


def reopen_entry(actor: Actor, season: Season, deadline: object = None, reason: str = "") -> str:
    """Opens entry again, or for longer, while nothing has been played. Versions are pinned afresh.

    The first round keeps its time unless that has passed or is before the new deadline.
    """
    with locked_for_manager(actor, season, *LIVE) as season:
        if season.rounds.exists():
            raise Conflict(msg("{0} has already started.", season))
        wanted = parse_settings(season.settings | {"deadline": deadline, "starts_at": None})
        if wanted.deadline and wanted.deadline <= timezone.now():
            raise Refused(msg("The new deadline has already passed."), "deadline")
        first = season.config.starts_at
        if first and first < (wanted.deadline or timezone.now()):
            first = None
        if season.phase == Phase.RUNNING:
            undo_closing(season)
        apply_changes(season, {"deadline": wanted.deadline, "starts_at": first})
        # Starting it by hand moves these two, and not the settings.
        season.closes_at, season.starts_at = wanted.deadline or first, first or wanted.deadline
        season.save(update_fields=["closes_at", "starts_at"])
        done = msg("Entry is open until the organiser starts the season.")
        if season.closes_at:
            done = msg("Entry is open until {0}.", wanted.local_time(season.closes_at))
        record_action(season, actor, Action.REOPENED, done, reason)
        return _outcome(season, done)


def correct(actor: Actor, season: Season, reason: str = "") -> str:
    """Puts a finished season back in play, paused, to be put right. Resuming ends it again."""
    with locked_for_manager(actor, season, Phase.FINISHED) as season:
        if not reason.strip():
            raise Refused(msg("Give the reason for the correction."), "reason")
        before = msg("(the champion was {0})", season.champion) if season.champion else ""
        record_action(season, actor, Action.CORRECTED, before, reason)
        season.phase, season.paused = Phase.RUNNING, True
        season.champion = season.ended_at = None
        season.save()
        said = [msg("{0} is open for correction. Resume it to finish it again.", season)]
        return joined(" ", [*said, *warnings_about_next(season)])


def warnings_about_next(season: Season) -> list[Message]:
    """For whoever corrects a season."""
    if not (following := season.find_next()):
        return []
    warning = msg(
        "{0} was opened from this table. A correction does not change its entrants or divisions.",
        following,
    )
    return [warning]


def pause(actor: Actor, season: Season, reason: str = "") -> str:
    """Sets that are being played end and count; nothing else begins."""
    return _set_paused(actor, season, True, reason)


def resume(actor: Actor, season: Season, reason: str = "") -> str:
    return _set_paused(actor, season, False, reason)


def _set_paused(actor: Actor, season: Season, paused: bool, reason: str) -> str:
    with locked_for_manager(actor, season, *LIVE) as season:
        if season.paused == paused:
            state = msg("already paused") if paused else msg("not paused")
            raise Conflict(msg("{0} is {1}.", season, state))
        set_paused(season, paused)
        record_action(season, actor, Action.PAUSED if paused else Action.RESUMED, reason=reason)
        advance(season)
        goes_on = not (paused or season.ended_at)
        return _outcome(season, *([msg("{0} goes on.", season)] if goes_on else []))


def cancel(actor: Actor, season: Season, reason: str = "") -> str:
    """Ends it with no champion and no next season. The table stays as it stood."""
    with locked_for_manager(actor, season, *LIVE) as season:
        record_action(season, actor, Action.CANCELLED, reason=reason)
        end(season, Phase.CANCELLED)
        count_results(season)
        update_standings(season, refit=True)
        return msg("{0} was cancelled.", season)


def withdraw(actor: Actor, season: Season, bot: Bot, reason: str = "") -> str:
    """The bot's owner may ask too. Before entry closes, the bot may be entered again."""
    with locked(season) as season:
        if not bot.owned_by(actor):
            require_manager(actor, season)
        elif season.is_being_corrected and not may_manage(actor, season):
            raise Forbidden(
                msg("{0} is being corrected, so only its organiser may withdraw a bot.", season),
                "bot",
            )
        return _remove(actor, season, bot, EntryStatus.WITHDRAWN, reason)


def disqualify(actor: Actor, season: Season, bot: Bot, reason: str = "") -> str:
    """The bot goes to the foot of its table. Its opponents keep their results."""
    with locked_for_manager(actor, season, *LIVE) as season:
        return _remove(actor, season, bot, EntryStatus.DISQUALIFIED, reason)


def _remove(actor: Actor, season: Season, bot: Bot, status: EntryStatus, reason: str) -> str:
    require_phase(season, *LIVE)
    entrant = season.entrants.filter(bot=bot).first()
    if entrant is None:
        raise Missing(msg("{0} is not entered in {1}.", bot, season), "bot")
    if entrant.status in (status, EntryStatus.DISQUALIFIED):
        raise Conflict(msg("{0} is already {1}.", bot, Message(entrant.status)), "bot")
    withdrew = status == EntryStatus.WITHDRAWN
    record_action(season, actor, Action.WITHDREW if withdrew else Action.DISQUALIFIED, bot, reason)
    entrant.status = status
    entrant.save(update_fields=["status"])
    if not bot.owned_by(actor):
        announcing.bot_removed(season, entrant, reason)
    if season.phase == Phase.RUNNING:
        rounds.replace_entrant(season, entrant)
        advance(season, corrected=True)
    elif withdrew:
        entrant.delete()
    return _outcome(season, msg("{0} was {1} from {2}.", bot, Message(status), season))


def void_match(actor: Actor, season: Season, match: int, reason: str = "") -> str:
    """The match stays on view, but counts for nobody."""
    with locked_for_manager(actor, season, Phase.RUNNING) as season:
        found = Match.objects.filter(set__season_link__table__round__season=season, pk=match)
        if (voided := found.first()) is None:
            raise Missing(msg("{0} has no match {1}.", season, match), "match")
        if not void_matches(found):
            raise Conflict(msg("Match {0} is already void.", match), "match")
        record_action(season, actor, Action.VOIDED, voided, reason)
        advance(season, corrected=True)
        return _outcome(season, msg("Match {0} is void.", match))


def replay_round(
    actor: Actor, season: Season, number: int, reason: str = "", table: int | None = None
) -> str:
    """Voids a round, or one table of it, and queues new deals. Later stages are drawn afresh."""
    with locked_for_manager(actor, season, Phase.RUNNING) as season:
        found = season.counted_rounds.filter(number=number)
        if (old := found.first()) is None:
            raise Missing(msg("Round {0} of {1} has not begun.", number, season), "round")
        links, subject = season.table_sets.filter(table__round__number=number), str(old)
        only = next((one for one in old.tables.all() if one.number == table), None)
        if table is not None:
            if only is None:
                raise Missing(msg("Round {0} has no table {1}.", number, table), "table")
            links, subject = links.filter(table=only), msg("{0}, table {1}", old, table)
        voided = Match.objects.filter(set__in=sets_of(links), void=False).count()
        record_action(season, actor, Action.REPLAYED, subject, reason)
        rounds.discard_stages(season, number + 1, msg("Round {0} is being replayed.", number))
        if only:
            rounds.reopen_table(only)
        else:
            rounds.discard(found)
            rounds.reopen_round(old)
        if not links.exists():
            raise Conflict(msg("Every bot that sat there has left, so there is nothing to play."))
        season.due_at = None
        season.save(update_fields=["due_at"])
        advance(season, corrected=True)
        done = msg("New deals are queued for {0}. Matches made void: {1}.", subject, voided)
        return _outcome(season, done)


def retry_parked(actor: Actor, season: Season, reason: str = "") -> str:
    """Queues the season's parked sets again. The next round waits for them."""
    with locked_for_manager(actor, season, Phase.RUNNING) as season:
        retried = lifecycle.retry(sets_of(season.table_sets))
        if not retried:
            raise Conflict(msg("{0} has no parked set.", season))
        record_action(season, actor, Action.RETRIED, msg("{0} parked", retried), reason)
        return _outcome(season, msg("Sets that are queued again: {0}.", retried))
