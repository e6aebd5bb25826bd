"""One's own account: tokens, address, invitations, organisers, and deleting it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import authenticate, logout
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe

from tile_arena.arena.accounts import services
from tile_arena.arena.accounts.models import User
from tile_arena.arena.competitions import access
from tile_arena.arena.core.errors import Refused
from tile_arena.arena.operations.account_deletion import delete_account
from tile_arena.frontend.web.pages import current_user, int_param, shown_once, site_url
from tile_arena.frontend.web.translation import translated


def _account_page(request: HttpRequest, link: str = "") -> HttpResponse:
    user = current_user(request)
    context = {
        "mail": bool(settings.ARENA_SMTP_URL),
        "invites": settings.ARENA_SIGN_UP == "invitation" and access.may_organise(user),
        "invitations": services.valid_invitations().filter(issuer=user).order_by("id"),
        "most_invited": services.MAX_INVITED,
        "link": link,
        "organisers": User.objects.filter(user_permissions__codename="organise").order_by("id"),
    }
    return render(request, "web/accounts/account.html", context)


@contextmanager
def _reporting(request: HttpRequest, done: str = "") -> Iterator[None]:
    """The next page says what was done, or why it was refused."""
    try:
        yield
        messages.success(request, done or _("Done."))
    except Refused as error:
        messages.error(request, translated(error))


def _require_password(request: HttpRequest) -> None:
    """Through `authenticate`, so that wrong guesses are throttled here too."""
    password = request.POST.get("password", "")
    if not authenticate(request, username=current_user(request).username, password=password):
        raise Refused(_("That is not your password."))


@login_required
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return _account_page(request)


@login_required
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    """A new secret is shown in the answer itself, so that no cookie or session holds it."""
    user, status = current_user(request), 200
    context: dict[str, object] = {"tokens": user.tokens.order_by("-id")}
    if request.method == "POST":
        try:
            context["secret"] = services.issue_token(user, request.POST.get("name", ""))[1]
        except Refused as error:
            context["message"], status = translated(error), error.status
    context["address"] = site_url(request)
    response = render(request, "web/accounts/tokens.html", context, status=status)
    return shown_once(response, "web:tokens") if "secret" in context else response


@login_required
@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(current_user(request).tokens, pk=pk).delete()
    return redirect("web:tokens")


@login_required
@require_POST
@never_cache
def invite(request: HttpRequest) -> HttpResponse:
    user = current_user(request)
    access.require_organiser(user)
    secret = services.invite(user, int_param(request.POST, "uses") or 0)
    link = f"{site_url(request)}{reverse('web:sign-up')}?invitation={secret}"
    return shown_once(_account_page(request, link), "web:account")


@login_required
@require_POST
def revoke_invitation(request: HttpRequest, pk: int) -> HttpResponse:
    with _reporting(request):
        get_object_or_404(current_user(request).invitations, pk=pk).delete()
    return redirect("web:account")


@login_required
@require_POST
def set_organiser(request: HttpRequest) -> HttpResponse:
    if not current_user(request).is_staff:
        raise PermissionDenied
    with _reporting(request):
        access.set_organiser(request.POST.get("name", "").strip(), "revoke" not in request.POST)
    return redirect("web:account")


@login_required
@require_POST
@sensitive_post_parameters()
def set_email(request: HttpRequest) -> HttpResponse:
    with _reporting(request):
        _require_password(request)
        services.set_email(current_user(request), request.POST.get("email", ""))
    return redirect("web:account")


@login_required
@require_POST
@sensitive_post_parameters()
def delete(request: HttpRequest) -> HttpResponse:
    with _reporting(request, _("Your account has been deleted.")):
        _require_password(request)
        delete_account(User.objects.get(pk=current_user(request).pk))
        logout(request)
    return redirect("web:account" if request.user.is_authenticated else "web:home")


urlpatterns = [
    path("account/", account, name="account"),
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", revoke_token, name="revoke-token"),
    path("account/invitations/", invite, name="invite"),
    path("account/invitations/<int:pk>/revoke/", revoke_invitation, name="revoke-invitation"),
    path("account/organisers/", set_organiser, name="set-organiser"),
    path("account/email/", set_email, name="set-email"),
    path("account/delete/", delete, name="delete-account"),
]
