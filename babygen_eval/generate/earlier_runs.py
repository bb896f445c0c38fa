"""Local runs that were begun before today's defaults and corrections. They go on as begun, so that no folder mixes."""

import json
from dataclasses import replace
from pathlib import Path

from babygen_eval.generate.runs import Run
from babygen_eval.generate.sweeps import Warn
from babygen_eval.store.generation import read_run_info
from babygen_eval.tasks.errors import InputError

_WAY_ON = "choose another --name or --out"


def as_begun(run: Run, folder: Path, warn: Warn) -> Run:
    """`run` itself, unless its folder holds outputs that the first release made from the same command."""
    stored = read_run_info(folder)
    if stored is None or run.earlier_spec is None or not any(folder.glob("round*/images/*")):
        return run
    now = run.describe().settings
    if "lora_low_noise" in now and "lora" not in now and stored.settings.get("lora") == now["lora_low_noise"]:
        raise InputError(f"{folder} was made with its low-noise adapter on the high-noise expert; {_WAY_ON}")
    earlier = replace(run, spec=replace(run.earlier_spec, tuning=run.spec.tuning))
    if stored.settings == now or stored.settings != earlier.describe().settings:
        return run
    lacking = [f"{name}={json.dumps(now[name])}" for name in sorted(now) if name not in stored.settings]
    fault = " Qwen misreads the puzzle without these corrections, so its score is wrong." * ("corrections" in now)
    warn(
        f"{folder} was begun without {', '.join(lacking)}, and goes on as it began, with the pipeline's own "
        f"settings.{fault} For today's, {_WAY_ON}"
    )
    return earlier
