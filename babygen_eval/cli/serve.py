"""``babygen serve``."""

from pathlib import Path
from typing import Annotated

import typer

from babygen_eval.cli.options import KeyDir


def serve(
    data: Annotated[
        Path | None, typer.Option(help="The dataset that task ids belong to. Default: the fetched one, if any.")
    ] = None,
    key_dir: KeyDir = None,
    host: Annotated[str, typer.Option(help="Any but loopback needs a token in BABYGEN_SERVE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any.")] = 8281,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core, up to 16.")] = None,
    device: Annotated[str, typer.Option(help="As for score; the default leaves the GPU to the trainer.")] = "cpu",
    strict: Annotated[bool, typer.Option(help="Charge for a spoilt page, or a mark other than the prompt's.")] = True,
    cache_size: Annotated[int, typer.Option(min=0, help="Prepared puzzles that each worker keeps.")] = 64,
) -> None:
    """Serve the training reward, and fresh puzzles, over HTTP."""
    import signal
    from contextlib import closing, suppress

    from babygen_eval.judges.devices import WORKERS_PER_GPU, choose_device
    from babygen_eval.pipeline.data import open_dataset
    from babygen_eval.pipeline.fetch import fetched_folder
    from babygen_eval.runtime.workers import usable_cores
    from babygen_eval.scoring.reward_workers import RewardWorkers
    from babygen_eval.scoring.rewards import RewardSettings
    from babygen_eval.serve.app import RewardService
    from babygen_eval.serve.server import listen, serve_forever

    tasks = open_dataset(data, key_dir).tasks if data or key_dir or fetched_folder().is_dir() else ()
    settings = RewardSettings(cache_size=cache_size, device=choose_device(device, repays_torch=True), strict=strict)
    listener, workers = listen(host, port), workers or min(usable_cores(), WORKERS_PER_GPU)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listener.socket, closing(RewardWorkers(settings, workers)) as pool:
        print(listener.url, flush=True)
        serve_forever(RewardService(pool, tasks, listener.token).app(), listener, workers)
