"""Remote bots, which run on their authors' machines: their tokens, versions and validation."""

import secrets

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models.functions import Now

from tile_arena.arena.accounts.models import User
from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.bots.models import PASSED, TRIALS, Bot, Status, Trial, Version
from tile_arena.arena.bots.services import (
    end_retirement,
    lock_owner,
    new_bot,
    next_version_number,
    require_owner,
    save_new_bot,
)
from tile_arena.arena.bots.trials import trial_files
from tile_arena.arena.core import contract
from tile_arena.arena.core.errors import Conflict, Refused
from tile_arena.arena.jobs.database import storable
from tile_arena.arena.jobs.models import State
from tile_arena.arena.jobs.outputs import stored_outputs
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import map_values, msg


def register(
    user: User, game: str, name: str, description: str = "", protocol: str = ""
) -> tuple[Bot, str]:
    """A new bot whose first version is pending, and its token, which cannot be had again."""
    bot = new_bot(user, game, name, description, remote=True)
    token = _new_token()
    bot.token_hash, bot.protocol = hash_secret(token), _checked_protocol(game, protocol)
    with transaction.atomic():
        save_new_bot(user, bot)
        bot.versions.create(number=next_version_number(user, bot), status=Status.PENDING)
    return bot, token


def replace_token(user: User, bot: Bot) -> str:
    _require_own_remote_bot(user, bot)
    token = _new_token()
    bot.token_hash = hash_secret(token)
    bot.save(update_fields=["token_hash"])
    return token


def set_protocol(user: User, bot: Bot, protocol: str) -> None:
    """It holds from the bot's next connection."""
    _require_own_remote_bot(user, bot)
    bot.protocol = _checked_protocol(bot.game, protocol)
    bot.save(update_fields=["protocol"])


def bot_with_token(token: str) -> Bot | None:
    """None too if its owner may not sign in."""
    bots = Bot.objects.filter(token_hash=hash_secret(token), owner__is_active=True)
    return bots.select_related("owner").first()


def start_version(user: User, bot: Bot) -> Version:
    """A version with no results, active if the bot has ever passed. A retired bot comes back."""
    _require_own_remote_bot(user, bot)
    with transaction.atomic():
        lock_owner(bot)
        end_retirement(user, bot)
        number = next_version_number(user, bot)
        validated = bot.versions.filter(status__in=PASSED).exists()
        bot.versions.filter(status=Status.ACTIVE).update(status=Status.INACTIVE)
        bot.versions.filter(status=Status.PENDING).update(status=Status.REJECTED)
        status = Status.ACTIVE if validated else Status.PENDING
        return bot.versions.create(number=number, status=status)


def accept_validation(bot: Bot, verdict: contract.Trial) -> None:
    """Keeps it as the trial of the bot's `current_version`, in place of any other.

    Passing activates that version, unless the bot is retired. Failing changes no status.
    """
    versions = Version.objects.filter(bot=bot)
    version = Bot.objects.get(pk=bot.pk).current_version
    trial, _ = Trial.objects.get_or_create({"state": State.DONE}, version=version)
    pieces = trial_files(verdict)
    with stored_outputs(trial, TRIALS, pieces) as stored, transaction.atomic():
        lock_owner(bot)
        current = Bot.objects.get(pk=bot.pk)
        if current.owner_id is None:
            return
        row = Trial.objects.filter(pk=trial.pk)
        replaced = row.values_list("log", "report").get()
        row.update(
            log=stored.get("log", ""),
            report=stored.get("report", ""),
            report_size=len(pieces.get("report", b"")),
            expired=False,
            log_expired=False,
            finished_at=Now(),
        )
        problems = [map_values(problem, storable) for problem in verdict.problems]
        versions.filter(pk=version.pk).update(problems=problems)
        if not problems and not current.active_version:
            status = Status.INACTIVE if current.retired else Status.ACTIVE
            versions.filter(pk=current.current_version.pk).update(status=status, dropped_at=None)
    for name in filter(None, replaced):
        default_storage.delete(name)


def _require_own_remote_bot(user: User, bot: Bot) -> None:
    require_owner(user, bot)
    if not bot.remote:
        raise Conflict(msg("{0} is an uploaded bot, not a remote one.", bot.name))


def _checked_protocol(game: str, protocol: str) -> str:
    offered = get_game(game).remote_protocols
    if protocol and protocol not in offered:
        names = ", ".join(offered)
        raise Refused(msg("The protocols for remote bots of {0} are {1}.", game, names), "protocol")
    return protocol


def _new_token() -> str:
    return f"tb_{secrets.token_hex(24)}"
