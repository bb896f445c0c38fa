"""Download the benchmark from its authors' repository."""

from pathlib import Path

from babygen_eval.runtime.progress import Progress, no_progress
from babygen_eval.tasks.errors import InputError
from babygen_eval.tasks.io.archives import MAX_UNPACKED_BYTES, cache_folder, fill_folder, unpack_zip
from babygen_eval.tasks.io.dataset import load_dataset

COMMIT = "7f92fd4b1dc1c68b7b936a9bc09c68b4a944a55a"
OFFICIAL_URL = f"https://github.com/UniPat-AI/BabyVision/raw/{COMMIT}/data/babyvision_gen_data.zip"
OFFICIAL_TASKS = 280
_TIMEOUT_SECONDS = 60  # Of silence.


def fetched_folder() -> Path:
    return cache_folder() / f"babyvision-gen-{COMMIT[:12]}"


def fetch(url: str = OFFICIAL_URL, progress: Progress = no_progress) -> Path:
    """The folder of the official data, which is downloaded unless it is there. A failure leaves nothing behind."""

    def fill(draft: Path) -> None:
        archive = draft.with_name("download.zip")
        _download(url, archive, progress)
        unpack_zip(archive, draft, name=url)
        try:
            tasks = load_dataset(draft).tasks
        except InputError as error:
            raise InputError(str(error).replace(str(draft), url)) from error
        if len(tasks) != OFFICIAL_TASKS:
            raise InputError(f"{url}: holds {len(tasks)} tasks, not the benchmark's {OFFICIAL_TASKS}")
        if absent := [task for task in tasks if not task.image.is_file()]:
            raise InputError(f"{url}: lacks {len(absent)} puzzle(s), the first for task {absent[0].id}")

    if not fetched_folder().is_dir():
        fill_folder(fetched_folder(), fill)
    return fetched_folder()


def _download(url: str, path: Path, progress: Progress) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    if not url.startswith(("http://", "https://")):
        raise InputError(f"{url}: not an http or https address; a zip that you have can be passed as --data")
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply, path.open("wb") as file:
            total, done = int(reply.headers.get("Content-Length") or 0), 0
            while chunk := reply.read(2**18):
                done += file.write(chunk)
                if max(done, total) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{url}: larger than the limit of {MAX_UNPACKED_BYTES // 2**30} GB")
                progress("Downloading (kB)", done // 1000, max(total, done) // 1000)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"{url}: the download failed ({error})") from error
    if done < total:
        raise InputError(f"{url}: the download stopped after {done:,} of {total:,} bytes; try again")
