"""Middleware that acts on a form once, however often and to whichever process it is sent.

Django masks the CSRF token afresh for each page that it renders. So two requests with the same
token, address and values are one form sent twice.
"""

import hashlib
import json
from io import BufferedIOBase
from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from tile_arena.arena.accounts.models import SentForm
from tile_arena.arena.core.body_limits import Handler
from tile_arena.arena.core.locks import exclusive
from tile_arena.frontend.web.pages import redirect_after_post

_COOKIE_TOKEN_LENGTH = 32
_LEFT_ALONE = ("/api/", "/login/", "/admin/login/", "/logout/", "/language/")
"""The API has no forms. The others only set cookies, which a repeat must set too."""
_OPEN_TO_STRANGERS = ("/play/", "/signup/", "/reset/")
"""Their other forms make nothing, and keeping those would let anyone fill the database."""


def act_once(next_handler: Handler) -> Handler:
    def handler(request: HttpRequest) -> HttpResponse:
        if not _is_a_rendered_form(request):
            return next_handler(request)
        digest = _digest(request)
        # On SQLite each name of a lock leaves a file, so there are only 4,096 names.
        with exclusive(f"form {digest[:3]}", wait=True):
            if sent := SentForm.objects.filter(digest=digest).first():
                messages.info(request, _("That form had already been sent. It counted only once."))
                return redirect_after_post(request, sent.location)
            response = next_handler(request)
            if location := _outcome(request, response):
                SentForm.objects.create(digest=digest, location=location)
            return response

    return handler


def _is_a_rendered_form(request: HttpRequest) -> bool:
    """A script may send the cookie's shorter token, which is the same for all its requests."""
    if request.method != "POST" or request.path.startswith(_LEFT_ALONE):
        return False
    if not (request.path.startswith(_OPEN_TO_STRANGERS) or request.user.is_authenticated):
        return False
    return len(request.POST.get("csrfmiddlewaretoken", "")) > _COOKIE_TOKEN_LENGTH


def _digest(request: HttpRequest) -> str:
    """Keyed, since a form may hold a password."""
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            content = hashlib.file_digest(cast(BufferedIOBase, upload), "sha256")
            upload.seek(0)
            files.append((name, upload.name, content.hexdigest()))
    sent = json.dumps([request.get_full_path(), sorted(request.POST.lists()), files])
    return salted_hmac("forms", sent, algorithm="sha256").hexdigest()


def _outcome(request: HttpRequest, response: HttpResponse) -> str | None:
    """Where to send a repeat. None if the form was refused, or only shows something."""
    if response.cookies.keys() - request.COOKIES.keys():
        return None  # a browser that missed this answer could not open its page without the cookie
    location = response.get("Location") or response.get("HX-Redirect")
    if location and _reports_an_error(request):
        return None
    return location or response.get("Content-Location")


def _reports_an_error(request: HttpRequest) -> bool:
    # Django's public way to read them also takes them for shown.
    added = getattr(messages.get_messages(request), "_queued_messages", ())
    return any(note.level == messages.ERROR for note in added)
