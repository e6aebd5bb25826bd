"""Creating and inviting users, and issuing and checking their tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from tile_arena.arena.accounts.models import Invitation, Token, User
from tile_arena.arena.core.errors import Conflict, Forbidden, Missing, OverQuota, Refused
from tile_arena.arena.core.names import find_named
from tile_arena.engine.messages import msg

MAX_TOKENS = 50
MAX_INVITED = 500
INVITATION_LIFE = timedelta(days=14)
_USE_RESOLUTION = timedelta(minutes=5)
"""`last_used_at` is this coarse, so that reading the API does not write to the database."""


def create_user(name: str, *, password: str | None = None, staff: bool = False) -> User:
    """Without a password the user has only tokens. Staff may do everything in the admin."""
    user = User(username=User.normalize_username(name.strip()), is_staff=staff, is_superuser=staff)
    try:
        user.clean_fields(exclude=["password"])
    except ValidationError as error:
        raise Refused(" ".join(error.messages), "name") from None
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
            if password is not None:
                set_password(user, password)
    except IntegrityError:
        raise Conflict(msg("There is already a user named {0}.", user.username), "name") from None
    return user


def user_named(name: str) -> User:
    if user := find_named(User.objects.all(), name):
        return user
    raise Missing(msg("There is no user named {0!r:.60}.", name), "user")


def invite(issuer: User, uses: int) -> str:
    """The secret of a new invitation. The caller checks who may invite."""
    if not 1 <= uses <= MAX_INVITED:
        raise Refused(msg("An invitation is for 1 to {0} people.", MAX_INVITED), "uses")
    secret, expiry = secrets.token_hex(24), timezone.now() + INVITATION_LIFE
    issuer.invitations.create(digest=hash_secret(secret), uses_left=uses, expires_at=expiry)
    return secret


def valid_invitations() -> QuerySet[Invitation]:
    unspent = Invitation.objects.filter(uses_left__gt=0, expires_at__gt=timezone.now())
    return unspent.filter(issuer__is_active=True)


def may_sign_up(invitation: str) -> bool:
    if settings.ARENA_SIGN_UP == "invitation":
        return valid_invitations().filter(digest=hash_secret(invitation)).exists()
    return settings.ARENA_SIGN_UP == "open"


def sign_up(name: str, password: str, email: str = "", invitation: str = "") -> User:
    """A refusal spends no use of the invitation."""
    with transaction.atomic():
        admitted = may_sign_up(invitation)
        if admitted and settings.ARENA_SIGN_UP == "invitation":
            # With no join, PostgreSQL checks the count again after waiting for the row.
            unspent = Invitation.objects.filter(digest=hash_secret(invitation), uses_left__gt=0)
            admitted = bool(unspent.update(uses_left=F("uses_left") - 1))
        if not admitted:
            raise Forbidden(msg("Signing up takes an invitation that is still good."))
        user = create_user(name, password=password)
        user.email = email
        user.save(update_fields=["email"])
    return user


def set_password(user: User, password: str) -> None:
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages), "password") from None
    user.set_password(password)
    user.save(update_fields=["password"])


def set_email(user: User, email: str) -> None:
    """An empty address removes the user's."""
    user.email = email.strip()[:254]
    try:
        if user.email:
            validate_email(user.email)
    except ValidationError as error:
        raise Refused(error.messages[0], "email") from None
    user.save(update_fields=["email"])


def issue_token(user: User, name: str) -> tuple[Token, str]:
    """The new token and its secret, which cannot be had again."""
    name = name.strip()
    if not 0 < len(name) <= 60 or not name.isprintable():
        raise Refused(msg("A token's name is 1 to 60 printable characters."), "name")
    if user.tokens.count() >= MAX_TOKENS:
        raise OverQuota(
            msg("You have {0} tokens, which is the limit. Revoke one first.", MAX_TOKENS)
        )
    secret = f"ta_{secrets.token_hex(24)}"
    return user.tokens.create(name=name, prefix=secret[:9], digest=hash_secret(secret)), secret


def use_token(secret: str) -> Token | None:
    """The token with this secret, if there is one and its user may sign in."""
    tokens = Token.objects.filter(digest=hash_secret(secret))
    token = tokens.filter(user__is_active=True).select_related("user").first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > _USE_RESOLUTION):
        tokens.update(last_used_at=now)
    return token


def hash_secret(secret: str) -> str:
    # A slow hash would add nothing: 192 random bits cannot be guessed.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
