"""Asking for a review, waiting for it, and its replay."""

from base64 import b64decode
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from tile_arena.arena.core.errors import Missing, Refused
from tile_arena.arena.history import reviews
from tile_arena.arena.history.models import Review
from tile_arena.arena.jobs.models import PENDING, State, Worker
from tile_arena.engine.errors import BadRecord, IllegalMove
from tile_arena.engine.game import SEATS
from tile_arena.engine.games import get_game
from tile_arena.frontend.web import replays
from tile_arena.frontend.web.kept_matches import replay_of_seat
from tile_arena.frontend.web.live.characters import level_names
from tile_arena.frontend.web.live.visitors import holder_of, with_cookie
from tile_arena.frontend.web.notes import notes_of_review
from tile_arena.frontend.web.pages import int_param, no_content_if_seen, refusal
from tile_arena.frontend.web.translation import translated
from tile_arena.frontend.web.views.record import match_offer, own_seat
from tile_arena.frontend.web.views.replay import VIEWER, file_offer
from tile_arena.workers.local.verdicts import stored_verdicts


def _seat(request: HttpRequest) -> int:
    if (seat := int_param(request.POST, "seat")) is None or seat >= SEATS:
        raise Refused(_("Choose the seat to review."))
    return seat


@require_POST
def review_match(request: HttpRequest, key: str) -> HttpResponse:
    """Of one's own seat, unless the form names another."""
    own = own_seat(request, key)
    seat = _seat(request) if "seat" in request.POST else own.seat
    return redirect("web:review", reviews.review_match(holder_of(request), own.match, seat).key)


@require_POST
def review_file(request: HttpRequest) -> HttpResponse:
    try:
        packed = b64decode(request.POST.get("content", ""), validate=True)
    except ValueError:
        packed = b""
    if not packed:
        raise Refused(_("The record did not arrive. Open it again."))
    name = request.POST.get("name", "")
    review = reviews.review_file(holder_of(request), name, packed, _seat(request))
    return with_cookie(request, redirect("web:review", review.key))


def _own_review(request: HttpRequest, key: str) -> Review:
    found = reviews.reviews_of(holder_of(request)).filter(key=key).defer("file", "answers").first()
    if found is None:
        raise Missing(_("This review has expired, or belongs to another browser or account."))
    return found


def _progress(review: Review) -> dict[str, Any]:
    if review.state == State.RUNNING:
        stamp, text = "running", _("The bot is going through the decisions.")
    elif Worker.objects.alive().exists():
        ahead = reviews.waiting_ahead(review)
        stamp, text = str(ahead), _("The review starts in a moment.")
        if ahead:
            text = _("Reviews ahead of this one: %(ahead)d.") % {"ahead": ahead}
    else:
        stamp = "no-worker"
        text = _(
            "No worker is running, so the review cannot start. It stays in the queue until the "
            "arena's operator starts one."
        )
    return {"review": review, "stamp": stamp, "progress": text}


@require_safe
@never_cache
def progress(request: HttpRequest, key: str) -> HttpResponse:
    """For the waiting page, which loads again when there is nothing left to wait for."""
    review = reviews.reviews_of(holder_of(request)).filter(key=key, state__in=PENDING)
    if (pending := review.defer("file").first()) is None:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    context = _progress(pending)
    unchanged = no_content_if_seen(request, context["stamp"])
    return unchanged or render(request, "web/record/progress.html", context)


@require_safe
@never_cache
@gzip_page
def review_page(request: HttpRequest, key: str) -> HttpResponse:
    review = _own_review(request, key)
    if review.state in PENDING:
        return render(request, "web/record/waiting.html", _progress(review))
    if review.problem:
        why = {"why": translated(review.problem)}
        return refusal(request, _("This record cannot be reviewed: %(why)s") % why, 409)
    if review.state != State.DONE:
        context = {"review": review, "offer": _offer(review)}
        return render(request, "web/record/waiting.html", context)
    try:
        return render(request, VIEWER, _reviewed(request, review))
    except (BadRecord, IllegalMove):
        review.delete()
        raise Missing(_("This review is from before an upgrade. Ask for it again.")) from None


def _offer(review: Review) -> dict[str, Any]:
    """The form that asks for another seat, or for this one again."""
    if review.match:
        return match_offer(review.match.key, review.seat)
    return file_offer(review.file_name, bytes(review.file)) | {"seat": review.seat}


def _reviewed(request: HttpRequest, review: Review) -> dict[str, Any]:
    text = reviews.record_of(review)
    left_out = []
    if review.match:
        game, title = get_game(review.match.game), _("Your match")
        shown = replay_of_seat(own_seat(request, review.match.key))
        left_out = review.match.seats.get(seat=review.seat).stand_ins
    else:
        (game, shown), title = replays.replay_of_file(text), review.file_name
    verdicts = stored_verdicts(game, text, review.seat, reviews.answers_of(review))
    verdicts = [one for number, one in enumerate(verdicts) if number not in left_out]
    notes = notes_of_review(verdicts, review.seat, level_names()[reviews.REVIEWER])
    hand, move = next(((one.hand, one.move) for one in verdicts if one.differs), (1, 0))
    return replays.viewer_context(game, shown, notes=notes) | {
        "file_name": title,
        "kept": review.match,
        "left_out": len(left_out),
        "start": f"#hand={hand}&move={move}&seat={review.seat}&open=0",
        "offer": _offer(review),
    }


urlpatterns = [
    path("tables/<slug:key>/review/", review_match, name="review-match"),
    path("matches/open/review/", review_file, name="review-file"),
    path("reviews/<slug:key>/", review_page, name="review"),
    path("reviews/<slug:key>/progress/", progress, name="review-progress"),
]
