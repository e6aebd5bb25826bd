"""The user's remote bot on an arena: its name, its registration and its token."""

import re
import time

from tile_arena.arena.core.contract import Entrant
from tile_arena.engine.game import Json
from tile_arena.frontend.cli.client.api import Api
from tile_arena.frontend.cli.client.logins import bot_tokens_folder, write_privately
from tile_arena.frontend.cli.client.sending import own_bot
from tile_arena.frontend.cli.output import WRONG_USAGE, Stop, say

_ONLINE_SECONDS = 20
"""For a little less than this, an arena still shows a bot that has left as online."""


class RemoteBot:
    """Looks the name up. Nothing changes on the arena until `register`."""

    def __init__(self, api: Api, game: str, entrant: Entrant, name: str | None) -> None:
        self.api, self._game = api, game
        self.name = name or _default_name(api, entrant)
        found = own_bot(api, game, self.name)
        if found and not found["remote"] and not name:
            self.name = f"{self.name[:33]}-remote"
            found = own_bot(api, game, self.name)
        if found and not found["remote"]:
            raise Stop(
                f"{found['name']} is a bot that you uploaded; choose another name with --name",
                WRONG_USAGE,
            )
        self.fields: Json = found or {}
        self.name = self.fields.get("name", self.name)
        self.token = ""
        self.token_works = False

    def register(self, new_version: bool) -> None:
        """Leaves it with a token, and with a version that is active or awaits validation."""
        if not self.fields:
            form = {"name": self.name, "game": self._game, "remote": True}
            self.fields = self.api.call("POST", "bots/", json=form)
            self._keep(self.fields.pop("token"))
            say(f"Registered {self.name} as a remote bot: {self.page}")
            return
        if new_version:
            version = self.api.call("POST", f"{self._route}versions/")
            self.fields = self.api.get(self._route)
            say(f"Started version {version['number']} of {self.name}.")
        if self.fields["retired"] or not {"active", "pending"} & self._statuses:
            raise Stop(
                f"{self.name} is retired or off the ladder; see {self.page}. "
                "Add --new-version to bring it back."
            )
        file = bot_tokens_folder(self.api.address) / str(self.fields["id"])
        saved = file.read_text(errors="replace").strip() if file.exists() else ""
        if re.fullmatch(r"[!-~]{1,200}", saved):
            self.token = saved
        else:
            self.replace_token()

    def replace_token(self) -> None:
        """That would cut off whoever is playing with the old one, so nobody may be."""
        until = time.monotonic() + _ONLINE_SECONDS
        for bot in self.api.watch(self._route):
            if not bot["online"]:
                break
            if time.monotonic() > until:
                raise Stop(
                    f"{self.name} is connected from somewhere else; stop it there, or choose "
                    "another name with --name"
                )
        self._keep(self.api.call("POST", f"{self._route}token/")["token"])
        say(f"This machine had no valid token for {self.name}, so it has replaced the old one.")

    def _keep(self, token: str) -> None:
        self.token, self.token_works = token, True
        write_privately(bot_tokens_folder(self.api.address) / str(self.fields["id"]), token)

    @property
    def validated(self) -> bool:
        return "active" in self._statuses

    @property
    def page(self) -> str:
        return f"{self.api.address}/{self._route}"

    @property
    def _route(self) -> str:
        return f"bots/{self.fields['id']:d}/"

    @property
    def _statuses(self) -> set[str]:
        return {version["status"] for version in self.fields["versions"]}


def _default_name(api: Api, entrant: Entrant) -> str:
    """A house bot's own name is taken, so the user's goes before it."""
    name = f"{api.get('me/')['name'][:32]}-{entrant.name}" if entrant.house else entrant.name
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip("-_.")[:40] or "bot"
