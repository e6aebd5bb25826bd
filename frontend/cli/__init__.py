"""The `arena` command."""

import gc


def main() -> None:
    gc.disable()  # or the collector would walk all that is imported, again and again
    from frontend.cli.app import build_app, run

    app = build_app()
    gc.freeze()
    gc.enable()
    run(app)
