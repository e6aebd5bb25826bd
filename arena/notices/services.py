"""Queuing notices, and changing a user's preferences. Nothing here waits for a receiver."""

from collections.abc import Collection, Sequence

from django.conf import settings
from django.db import transaction

from tile_arena.arena.accounts.models import User
from tile_arena.arena.core.errors import Conflict, Refused
from tile_arena.arena.notices import webhooks
from tile_arena.arena.notices.models import Notice, Preferences
from tile_arena.engine.messages import msg


def is_set_up() -> bool:
    return bool(settings.ARENA_SMTP_URL or settings.ARENA_WEBHOOK_HOSTS)


def preferences_of(user: User) -> Preferences:
    return getattr(user, "preferences", None) or Preferences(user=user)


def notify(
    users: Collection[int | None],
    headline: str,
    path: str,
    lines: Sequence[str] = (),
    *,
    of_a_round: bool = False,
    webhook: str = "",
    webhook_owner: int | None = None,
) -> None:
    """Queues a notice for each of these users, as each prefers, and for one more `webhook`.

    Call it in the transaction of what it reports. Addresses are not confirmed and channels have
    many readers, so say nothing private.
    """
    if not is_set_up():
        return
    mails: list[Notice] = []
    posts = {webhook: Notice(webhook=webhook, language=settings.LANGUAGE_CODE)} if webhook else {}
    found = User.objects.filter(pk__in=[pk for pk in users if pk], is_active=True)
    for user in found.select_related("preferences").order_by("pk"):
        wants = preferences_of(user)
        if webhook and user.pk == webhook_owner:
            posts[webhook].language = wants.language
        if of_a_round and not wants.rounds:
            continue
        if settings.ARENA_SMTP_URL and wants.mail and user.email:
            mails.append(Notice(user=user, language=wants.language))
        if wants.webhook:
            own = Notice(user=user, webhook=wants.webhook, language=wants.language)
            posts.setdefault(wants.webhook, own)
    notices = [*mails, *posts.values()]
    for notice in notices:
        notice.headline, notice.lines, notice.path = headline, list(lines), path
    Notice.objects.bulk_create(notices)


def set_preferences(
    user: User, *, mail: bool, rounds: bool, language: str, webhook: str | None = None
) -> None:
    """A `webhook` of None stays as it is, and an empty one is removed."""
    if language not in dict(settings.LANGUAGES):
        raise Refused(msg("Choose a language from the list."), "language")
    if webhook:
        webhooks.require_allowed(webhook)
    chosen: dict[str, object] = {"mail": mail, "rounds": rounds, "language": language}
    chosen |= {} if webhook is None else {"webhook": webhook}
    with transaction.atomic():
        user.preferences, _ = Preferences.objects.update_or_create(chosen, user=user)
        wanted = {user.preferences.webhook} - {""} | ({""} if mail else set())
        Notice.objects.filter(user=user).exclude(webhook__in=wanted).delete()


def queue_test(user: User) -> None:
    """Only to the webhook: an address is not confirmed, so it may be a stranger's."""
    wants, path = preferences_of(user), "/account/notifications/"
    if not wants.webhook:
        raise Conflict(msg("You have no webhook."))
    Notice.objects.get_or_create(
        {"headline": msg("This is a test of your webhook."), "language": wants.language},
        user=user,
        webhook=wants.webhook,
        path=path,
    )
