"""``babygen view``."""

from pathlib import Path
from typing import Annotated

import typer


def view(
    results: Annotated[Path, typer.Argument(help="A results folder: ours, or the official toolkit's.")],
    data: Annotated[Path | None, typer.Option(help="The dataset, if it has moved since scoring.")] = None,
    generated: Annotated[Path | None, typer.Option(help="The outputs, if they have moved since scoring.")] = None,
    key_dir: Annotated[
        Path | None, typer.Option(help="Where mended keys are saved. Default: the scoring's, else RESULTS/keys.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any. Default: 8280 if it is free.")
    ] = None,
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in a browser.")] = True,
) -> None:
    """Inspect overlays, overrule verdicts, mend keys and audit the judge, on a local page."""
    import gc

    gc.disable()  # Start-up makes no garbage, and searching the rows for some would triple the time to read them.
    import signal
    import threading
    import webbrowser
    from contextlib import suppress

    from babygen_eval.cli.terminal import say
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.runtime.progress import progress_bars
    from babygen_eval.view.app import Viewer
    from babygen_eval.view.live import LiveResults
    from babygen_eval.view.server import HOST, Closable, listen
    from babygen_eval.view.sources import Sources
    from babygen_eval.view.writeback import WriteBack

    live = LiveResults(results)
    sources = Sources(live.snapshot().results, open_dataset(data) if data else None, generated, key_dir)
    write_back = WriteBack(live, sources)
    viewer = Viewer(live, sources, write_back)
    gc.freeze()
    gc.enable()
    app = Closable(viewer.app())
    server = listen(app, port)
    url = f"http://{HOST}:{server.port}/"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Stop as on Ctrl-C, with the report up to date.
    with suppress(KeyboardInterrupt):
        say(url)
        for note in viewer.status()["notes"]:
            say(f"note: {note}", stderr=True)
        say("Press Ctrl-C to stop.", stderr=True)
        if open_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.serve_forever()
    app.close()
    with progress_bars() as progress:
        behind = write_back.finish(progress)
    if behind:
        say(f"note: {behind}", stderr=True)
