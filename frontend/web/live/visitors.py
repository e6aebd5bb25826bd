"""Identifies a visitor by a cookie or an account, and finds their seats at tables."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.signals import user_logged_in
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac

from tile_arena.arena.accounts.client_identity import client_address
from tile_arena.arena.accounts.models import User
from tile_arena.arena.accounts.services import hash_secret
from tile_arena.arena.history.models import Holder
from tile_arena.arena.tables.models import NAME_LENGTH, Person
from tile_arena.arena.tables.services import adopt_guest, closed_table, people_of

COOKIE = "visitor"

_COOKIE_LENGTH = 43


def _cookie_of(request: HttpRequest) -> str:
    """The one that was sent, or else a new one, which is the same throughout the request."""
    if len(sent := request.COOKIES.get(COOKIE, "")) == _COOKIE_LENGTH:
        return sent
    return str(vars(request).setdefault("new_visitor", secrets.token_urlsafe(32)))


def holder_of(request: HttpRequest) -> Holder:
    """The hash tells addresses apart without storing one."""
    address = salted_hmac("tables", client_address(request) or "", algorithm="sha256").hexdigest()
    return Holder(request.user.pk, hash_secret(_cookie_of(request)), address)


def with_cookie(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """For an answer that gives the browser something to hold."""
    set_cookie(response, COOKIE, _cookie_of(request))
    return response


def set_cookie(response: HttpResponse, name: str, value: str) -> None:
    secure = settings.SESSION_COOKIE_SECURE
    year = timedelta(days=365)
    response.set_cookie(name, value, year, secure=secure, httponly=True, samesite="Lax")


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, user: User, **_more: object) -> None:
    if COOKIE in request.COOKIES:
        adopt_guest(Holder(user.pk, hash_secret(_cookie_of(request))))


def own_seats(request: HttpRequest) -> QuerySet[Person]:
    return people_of(holder_of(request)).select_related("table")


def own_seat(request: HttpRequest, key: str) -> Person:
    """Another's table is as absent as one that never was."""
    if person := own_seats(request).filter(table__key=key).first():
        return person
    raise closed_table()


def own_tables(request: HttpRequest) -> list[Person]:
    """The seats at unfinished ones, and then at the latest that are over."""
    if COOKIE not in request.COOKIES and not request.user.is_authenticated:
        return []
    seats = own_seats(request).order_by("-table__moved_at").prefetch_related("table__people")
    return [*seats.filter(table__over=False), *seats.filter(table__over=True)[:3]]


def usual_name(request: HttpRequest) -> str:
    """The last that they had among friends, or else their account's."""
    last = own_seats(request).exclude(name="").last()
    return last.name if last else request.user.get_username()[:NAME_LENGTH]
