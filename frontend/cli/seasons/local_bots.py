"""Turning the BOT arguments of `enter` into bots. Import it only once the arena is open."""

import re
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from django.core.files import File

from tile_arena.arena.accounts.models import User
from tile_arena.arena.accounts.services import user_named
from tile_arena.arena.bots import uploads
from tile_arena.arena.bots.models import Bot, Status, Version
from tile_arena.arena.bots.services import OPERATOR
from tile_arena.arena.competitions.models import Season
from tile_arena.arena.core.errors import Missing, Refused
from tile_arena.arena.core.names import find_named, name_key
from tile_arena.arena.jobs.models import PENDING
from tile_arena.bots.packaging.archive import bot_name, packed
from tile_arena.bots.packaging.errors import BadBot
from tile_arena.frontend.cli.options import refuse_command
from tile_arena.frontend.cli.output import Stop, say
from tile_arena.frontend.cli.packing import PackingReport
from tile_arena.frontend.cli.seasons.common import bot_named
from tile_arena.frontend.cli.seasons.running import POLL_SECONDS, TemporaryWorkers


def find_or_upload(season: Season, arguments: Sequence[str], owner: str | None) -> list[Bot]:
    found = [_find(season, argument) for argument in arguments]
    if all(isinstance(one, Bot) for one in found):
        return [one for one in found if isinstance(one, Bot)]
    user = _owner(owner)
    taken = {one.bot.name_key for one in season.entrants.select_related("bot")}
    others = Bot.objects.filter(game=season.game).exclude(owner=user, remote=False)
    taken |= set(others.values_list("name_key", flat=True))
    versions = {
        at: _upload(user, season.game, _free_name(path, taken), path)
        for at, path in enumerate(found)
        if isinstance(path, Path)
    }
    _await_trials(list(versions.values()))
    for version in versions.values():
        version.bot.refresh_from_db()  # passing its trial may have ended a retirement
    return [one if isinstance(one, Bot) else versions[at].bot for at, one in enumerate(found)]


def _find(season: Season, argument: str) -> Bot | Path:
    refuse_command(argument)
    try:
        return bot_named(season, argument)
    except Missing:
        if argument and Path(argument).expanduser().exists():
            return Path(argument).expanduser().resolve()
        raise


def _owner(name: str | None) -> User:
    if name is None:
        return User.objects.get_or_create({"password": "!"}, username=OPERATOR)[0]
    return user_named(name)


def _free_name(path: Path, taken: set[str]) -> str:
    """After the file, or after its folder if the file is just `bot.py`; then -2, -3..."""
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", bot_name(path)).strip("-_.")[:36] or "bot"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    name = next(name for name in names if name_key(name) not in taken)
    taken.add(name_key(name))
    return name


def _upload(user: User, game: str, name: str, path: Path) -> Version:
    say(f"Uploading {path} as {name}.")
    try:
        with packed(path, game, PackingReport(path)) as archive, archive.open("rb") as opened:
            file = File(opened, archive.name)
            if bot := find_named(user.bots.filter(game=game), name):
                return uploads.add_version(user, bot, file)
            return uploads.create_bot(user, game, name, file).versions.get()
    except (BadBot, Refused) as error:
        raise Stop(f"{path}: {error}") from None


def _await_trials(versions: Sequence[Version]) -> None:
    uploaded = Version.objects.filter(pk__in=[version.pk for version in versions])
    waiting = uploaded.filter(status=Status.CHECKING, trial__state__in=PENDING)
    with TemporaryWorkers(1) as temporary:
        while needs := set(waiting.values_list("trial__needs", flat=True)):
            temporary.provide()
            temporary.check_able(needs)
            time.sleep(POLL_SECONDS)
    failed = [
        f"{version} did not pass its trial: "
        + (" ".join(version.problems) or version.trial.last_failure)
        for version in uploaded.filter(status__in=(Status.CHECKING, Status.REJECTED))
    ]
    if failed:
        raise Stop("\n".join([*failed, "Nothing was entered."]))
