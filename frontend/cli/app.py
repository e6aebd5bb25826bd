"""Gathers the commands and runs one. Each module in `commands/` has a `register(app)`.

Those modules import Django, NumPy and the engines inside their functions, so help is quick.
"""

import pkgutil
import sys
from importlib import import_module

import typer
from typer.main import get_command_name

from engine.errors import BadRules
from frontend.cli import commands
from frontend.cli.output import FAILED, WRONG_USAGE, Stop, say


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="arena",
        help="A tournament platform for Riichi Mahjong and 101 Okey bots.",
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def _drop_options(app: typer.Typer) -> None:
    """Leaves each command its name and help. Reading all their options is a fifth of a start."""
    for command in app.registered_commands:
        assert command.callback is not None
        command.name = command.name or get_command_name(command.callback.__name__)
        command.help = command.help or command.callback.__doc__
        command.callback = lambda: None
    for group in app.registered_groups:
        assert group.typer_instance is not None
        group.typer_instance.registered_commands.clear()


def run(app: typer.Typer) -> None:
    try:
        if sys.argv[1:] in (["--help"], ["-h"]):
            _drop_options(app)
        app()
    except Stop as stop:
        _leave(stop, stop.status)
    except BadRules as error:
        _leave(error, WRONG_USAGE)
    except Exception as error:
        from arena.contract import Failure

        if not isinstance(error, Failure | OSError):
            raise
        _leave(error, FAILED)


def _leave(error: Exception, status: int) -> None:
    say(f"Error: {error}")
    sys.exit(status)
