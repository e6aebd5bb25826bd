"""`arena user`: accounts, from the server's own command line."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.frontend.cli.local_arena import opened_arena
from tile_arena.frontend.cli.output import AsJson, Stop, say, show, show_json

if TYPE_CHECKING:
    from tile_arena.arena.accounts.models import User

Name = Annotated[str, typer.Argument(metavar="NAME")]


def add(
    name: Name,
    staff: Annotated[bool, typer.Option("--staff", help="May run the whole arena.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a user, and print an API token and a password for the site."""
    with opened_arena():
        from tile_arena.arena.accounts.services import create_user, issue_token

        secret = _new_password()
        user = create_user(name, password=secret, staff=staff)
        _, key = issue_token(user, "command line")
    _hand_over(user, {"token": key, "password": secret}, as_json)


def token(
    name: Name,
    label: Annotated[str, typer.Option(help="What to call the token.")] = "command line",
    as_json: AsJson = False,
) -> None:
    """Print a new API token for a user. The others keep working."""
    with opened_arena():
        from tile_arena.arena.accounts.services import issue_token

        user = _find(name)
        _, key = issue_token(user, label)
    _hand_over(user, {"token": key}, as_json)


def password(
    name: Name,
    ask: Annotated[
        bool, typer.Option("--ask", help="Type it, or pipe it in, instead of having one made.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give a user a new password for the site and the admin."""
    with opened_arena():
        from tile_arena.arena.accounts.services import set_password

        user = _find(name)
        secret = _typed_password() if ask else _new_password()
        set_password(user, secret)
    _hand_over(user, {} if ask else {"password": secret}, as_json)


def _find(name: str) -> "User":
    from tile_arena.arena.accounts.models import User
    from tile_arena.arena.core.names import find_named

    user = find_named(User.objects.all(), name)
    if user is None:
        raise Stop(f"there is no user named {name}; `arena user add` makes one")
    return user


def _new_password() -> str:
    import secrets

    return "-".join(secrets.token_hex(3) for _ in range(4))


def _typed_password() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _hand_over(user: "User", secrets: dict[str, str], as_json: bool) -> None:
    if as_json:
        show_json({"name": user.username, "staff": user.is_staff, **secrets})
        return
    for kind, secret in secrets.items():
        show(f"{kind.capitalize()}: {secret}")
    say(f"Done for {user.username}." + " What is above cannot be shown again." * bool(secrets))


user = typer.Typer(no_args_is_help=True)
user.command()(add)
user.command()(token)
user.command()(password)
