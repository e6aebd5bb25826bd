"""Opening this machine's own arena, for the commands that use its database."""

from collections.abc import Iterator
from contextlib import contextmanager

from tile_arena.arena.core.errors import Missing, Refused
from tile_arena.frontend.cli.output import FAILED, WRONG_USAGE, Stop


@contextmanager
def opened_arena() -> Iterator[None]:
    """A wrong name or value is wrong usage; what the arena's state forbids is a failure."""
    from tile_arena.arena.operations.startup import set_up_django

    set_up_django()
    try:
        yield
    except Refused as error:
        misused = isinstance(error, Missing) or error.status == Refused.status
        raise Stop(str(error), WRONG_USAGE if misused else FAILED) from None
