"""`arena season run`: plays a season to its end, with temporary workers if none is running."""

import sys
import time
from collections.abc import Collection
from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from tile_arena.frontend.cli.output import AsJson, Stop, progress, say, show_json
from tile_arena.frontend.cli.seasons import viewing
from tile_arena.frontend.cli.seasons.common import Name, opened, reloaded
from tile_arena.frontend.cli.signals import unwind_on_sigterm

if TYPE_CHECKING:
    from tile_arena.arena.competitions.models import Season

POLL_SECONDS = 0.25


class TemporaryWorkers(ExitStack):
    """Workers of this command's own, for as long as it runs, if the arena has none alive."""

    def __init__(self, size: int | None) -> None:
        super().__init__()
        self._size = size
        self._started = False
        self._warned = False

    @property
    def needed(self) -> bool:
        from tile_arena.arena.jobs.models import Worker

        return not self._started and not Worker.objects.playing_sets().exists()

    def provide(self) -> None:
        """It forks, so call it while no progress bar has a thread running."""
        from tile_arena.workers.runner.processes import default_workers, local_workers

        if self.needed:
            size = self._size or default_workers()
            say(f"No worker is running; starting {size} until this is done.")
            unwind_on_sigterm()  # so that the sets are handed back
            self.enter_context(local_workers(size, ladder=False))
            self._started = True

    def check_able(self, needs: Collection[str]) -> None:
        """Waiting for work that no worker can do is hopeless if the workers are our own."""
        from tile_arena.arena.jobs.workers import missing_abilities
        from tile_arena.arena.matches.overview import overview

        if needs and not self._warned and (missing := missing_abilities(needs)):
            problem = f"No worker has {', '.join(missing)}. {overview().sandbox_problem}".strip()
            if self._started:
                raise Stop(problem)
            say(f"{problem} Waiting for one that has.")
            self._warned = True


def run(
    name: Name,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many to start, if none is alive.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Play it to the end. It starts at once, unless it has dates of its own."""
    with opened(name) as season:
        from tile_arena.arena.competitions import selectors
        from tile_arena.arena.competitions.services import organising
        from tile_arena.arena.jobs import lobby
        from tile_arena.arena.notices import delivery

        if season.paused:
            raise Stop(f"{season} is paused; `arena {season.kind} resume` lets it go on")
        if (
            not season.ended_at
            and season.active_entrants.filter(bot__remote=True)
            and not lobby.find()
        ):
            raise Stop(
                f"{season} has remote bots, which need a running arena; start `arena serve` first"
            )
        if season.closes_at is None and not season.ended_at:
            organising.start(None, season)
        for caution in selectors.cautions(season := reloaded(season)):
            say(caution)
        with TemporaryWorkers(workers) as temporary:
            while not season.ended_at:
                temporary.provide()
                season = _watch(season, temporary)
            delivery.send_and_wait()
        if season.phase == "cancelled":
            raise Stop(f"{season} was cancelled")
        found = selectors.detail(season)
        if parked := found["progress"]["parked_sets"]:
            say(f"{parked} of its sets kept failing and were left out; `rounds` lists them.")
        if found["next"]:
            say(f"{season.next} follows it.")
        if as_json:
            stages = selectors.drawn_bracket(season)
            show_json(found | {"standings": selectors.standing_rows(season), "bracket": stages})
        else:
            viewing.show_result(season)
        if season.champion is None:
            raise Stop(f"{season} has no champion")


def _watch(season: "Season", temporary: TemporaryWorkers) -> "Season":
    """Shows one round's progress. Returns when there is something new to say, or to do."""
    from tile_arena.arena.competitions import selectors
    from tile_arena.arena.operations import scheduler

    now = selectors.progress(season)
    label, done = viewing.status_line(season, now), 0
    if not sys.stderr.isatty() or not now["matches"]:
        say(label)
    with progress(label, now["matches"] or None) as advance:
        while viewing.status_line(season, now) == label and not temporary.needed:
            advance(now["matches_played"] - done)
            done = now["matches_played"]
            temporary.check_able(selectors.queued_needs(season))
            time.sleep(POLL_SECONDS)
            # `arena worker` on its own runs no scheduler.
            scheduler.tick(ladder=False, notices=False, in_loop=True)
            now = selectors.progress(season := reloaded(season))
    return season
