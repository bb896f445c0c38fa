"""The ``babygen`` command. Each command imports what it needs when it runs, so that ``--help`` is quick."""

import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from babygen_eval.cli import data, demo, generate, report, run, score, serve, view
from babygen_eval.runtime.printable import printable
from babygen_eval.runtime.version import __version__
from babygen_eval.runtime.workers import keep_freed_memory, use_one_thread


class _PlainHelpGroup(TyperGroup):
    """The list of commands needs no panels, and drawing them would double the time that it takes."""

    def __init__(self, **settings: Any) -> None:
        settings["rich_markup_mode"] = None
        super().__init__(**settings)


app = typer.Typer(cls=_PlainHelpGroup, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo.demo)
app.command()(generate.generate)
app.command("presets")(generate.list_presets)
app.command()(score.score)
app.command()(run.run)
app.command()(report.report)
app.command()(view.view)
app.command()(serve.serve)
app.add_typer(data.app, name="data")


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Run image and video generators on BabyVision-Gen, and judge their outputs with computer vision."""
    if "--help" not in sys.argv:  # This runs before a command's own options are read.
        from babygen_eval.tasks.errors import require_opencv

        require_opencv()


def _tolerate_any_encoding() -> None:
    if sys.getfilesystemencoding() == "ascii":  # Under a strict C locale, such names could not even be opened.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def main() -> None:
    """Exit status: 0 done; 1 done, but some outputs have the verdict `error`; 2 bad usage or input."""
    _tolerate_any_encoding()
    use_one_thread()
    keep_freed_memory()
    try:
        app()
    except Exception as error:
        from babygen_eval.tasks.errors import InputError

        if not isinstance(error, InputError | OSError):
            raise
        print("error:", printable(str(error)), file=sys.stderr)
        sys.exit(2)
