"""Uploads: checking and storing the file, and queuing its trial."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import IO, NamedTuple, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction

from tile_arena.arena.accounts.models import User
from tile_arena.arena.bots.models import ARCHIVES, Bot, Trial, Version
from tile_arena.arena.bots.services import (
    OPERATOR,
    check_room_for_bot,
    check_room_for_version,
    lock_owner,
    new_bot,
    next_version_number,
    require_owner,
    save_new_bot,
)
from tile_arena.arena.core.bulk import totals_by
from tile_arena.arena.core.disk import FreeSpace, require_space
from tile_arena.arena.core.errors import Conflict, OverQuota, Refused, TooLarge, Unavailable
from tile_arena.arena.core.storage import stored_name
from tile_arena.arena.jobs import workers
from tile_arena.arena.jobs.broker import TRIALS, notify_workers
from tile_arena.arena.jobs.models import Worker
from tile_arena.arena.jobs.needs import job_needs
from tile_arena.bots.packaging.archive import UPLOAD_LIMIT, inspect_upload
from tile_arena.bots.packaging.errors import BadBot
from tile_arena.engine.games import get_game
from tile_arena.engine.messages import msg


class _Upload(NamedTuple):
    archive: str
    filename: str
    sha256: str
    size: int
    runtime: str


def archive_bytes(*users: int) -> Counter[int]:
    return totals_by(Version.objects.exclude(archive=""), "size", "bot__owner", users)


def create_bot(user: User, game: str, name: str, file: "File[bytes]", description: str = "") -> Bot:
    """A new bot whose first version is being checked. If it is refused, nothing is kept."""
    bot = new_bot(user, game, name, description)
    with _stored(user, game, file) as upload, transaction.atomic():
        save_new_bot(user, bot)
        _add_version(user, bot, upload)
    return bot


def add_version(user: User, bot: Bot, file: "File[bytes]") -> Version:
    """Until this one has passed, the active version plays on, and a retired bot stays retired."""
    require_owner(user, bot)
    if bot.remote:
        raise Conflict(
            msg("{0} is a remote bot, so it takes no uploads. Use another name.", bot.name)
        )
    with _stored(user, bot.game, file) as upload, transaction.atomic():
        lock_owner(bot)
        if user.bots.filter(pk=bot.pk, retired=True).exists():
            check_room_for_bot(user)
        return _add_version(user, bot, upload)


def _check_quotas(user: User, size: int) -> None:
    if user.username == OPERATOR:
        return
    check_room_for_version(user)
    # Reports give way, or a talkative bot would keep its author from uploading the fix.
    if archive_bytes(user.pk)[user.pk] + size > settings.ARENA_MAX_STORAGE_MB << 20:
        raise OverQuota(
            msg(
                "Your archives would pass the limit of {0} MiB. Delete the archives of versions "
                "that you no longer need.",
                settings.ARENA_MAX_STORAGE_MB,
            )
        )


@contextmanager
def _stored(user: User, game: str, file: "File[bytes]") -> Iterator[_Upload]:
    """Judges and stores the file, outside any transaction. Deletes it if the block fails."""
    if problem := workers.sandbox_problem(list(Worker.objects.alive())):
        raise Unavailable(msg("This arena cannot take uploads: {0}", problem))
    if file.size > UPLOAD_LIMIT:
        raise TooLarge(msg("An upload may be {0} MiB at most.", UPLOAD_LIMIT >> 20), "archive")
    _check_quotas(user, file.size)
    require_space(FreeSpace.LOW, after=file.size)
    base = re.split(r"[/\\]", file.name or "")[-1]
    filename = "".join(filter(str.isprintable, base))[-120:] or "bot"
    try:
        file.seek(0)
        runtime = inspect_upload(cast(IO[bytes], file), filename, game).runtime
    except BadBot as error:
        raise Refused(str(error), "archive") from None
    # With no worker alive to ask, the upload is taken and waits for one.
    if (offered := [r["name"] for r in workers.runtimes()]) and runtime not in offered:
        names = ", ".join(offered)
        raise Refused(
            msg("This arena has no runtime named {0}; it has {1}.", runtime, names), "archive"
        )
    digest = hashlib.file_digest(cast(BufferedIOBase, file), "sha256")
    name = default_storage.save(stored_name(ARCHIVES, user.pk), file)
    try:
        yield _Upload(name, filename, digest.hexdigest(), file.size, runtime)
    except (Refused, IntegrityError):
        # After any other error the commit may have happened, so the file is left to the sweep.
        default_storage.delete(name)
        raise


def _add_version(user: User, bot: Bot, upload: _Upload) -> Version:
    _check_quotas(user, upload.size)
    number = next_version_number(user, bot)
    version = Version.objects.create(bot=bot, number=number, **upload._asdict())
    # An author with many uploads waiting goes behind those with fewer.
    waiting = Trial.objects.filter(version__bot__owner=user, finished_at=None).count()
    wanted = job_needs(get_game(bot.game), [upload.runtime])
    Trial.objects.create(version=version, needs=wanted, priority=min(waiting, 100))
    notify_workers(TRIALS)
    return version
