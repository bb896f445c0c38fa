"""Read a video file with FFmpeg. Only its pictures count: its sound and its stated length say nothing of them."""

import math
import os
import re
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar

import numpy as np

from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io import video_limits
from babygen_eval.tasks.io.pictures import Picture

DEMUXERS = {".mp4": "mov", ".mov": "mov", ".webm": "matroska", ".avi": "avi", ".gif": "gif"}

_CUT_OFF = re.compile("partial file|ended prematurely|Packet corrupt|invalid as first byte of an EBML number")
_LEFT_OUT = 0x4  # The flag of a packet that an edit has trimmed away.
_UNSTATED_RIFF_SIZES = (0, 2**32 - 1)  # Of a file that was written to a pipe.
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Track:
    """What a clip's packets say of its pictures. Times are in seconds, on the file's own clock."""

    codec: str
    first: float  # When the first frame appears,
    last: float  # and when the last does.


@dataclass(frozen=True)
class Clip:
    path: Path
    suffix: str  # By its content; one of `DEMUXERS`.

    def survey(self) -> Track:
        """Raises `MediaError` for a clip that is cut off or past a limit. Nothing is decoded, so this is quick."""
        video_limits.check_bytes(self.path, self.path.stat().st_size)
        codec, tick, first, last = "", 0.0, math.inf, 0.0
        for line in self._run(["-c", "copy", "-copyts", "-f", "framecrc"], iter):
            match line.decode(errors="replace").replace(",", " ").split():
                case ["#codec_id", _, name]:
                    codec = name
                case ["#tb", _, fraction]:
                    tick = float(Fraction(fraction))
                case ["0", decoded, shown, duration, _, _, *notes] if not _is_left_out(notes):
                    time = max(int(decoded), int(shown)) * tick  # AVI states only the first.
                    first, last = min(first, time), max(last, time)
                    video_limits.check_seconds(self.path, time + int(duration) * tick - first)
        if first == math.inf:
            raise MediaError(f"{self.path}: damaged video, or one with no pictures")
        if self._lacks_its_end():
            raise cut_off(self.path)
        return Track(codec, first, last)

    def decode(self, rate: int, filters: str, count: int) -> Iterator[Picture]:
        """At most `count` frames, taken `rate` times a second from the first one on, and then filtered."""
        options = [
            *("-vf", f"fps={rate}:eof_action=pass,{filters}", "-fps_mode", "passthrough", "-threads", "1"),
            *("-frames:v", str(count), "-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24"),
        ]
        return self._run(options, _read_ppms)

    def _run(self, options: list[str], read: Callable[[IO[bytes]], Iterator[_Item]]) -> Iterator[_Item]:
        from imageio_ffmpeg import get_ffmpeg_exe

        command = [
            *(get_ffmpeg_exe(), "-nostdin", "-loglevel", "warning", "-threads", "1"),
            *("-max_pixels", str(video_limits.MAX_FRAME_PIXELS)),
            *("-f", DEMUXERS[self.suffix], "-i", str(self.path.resolve())),  # Naming it rules out playlists.
            *("-an", "-sn", "-dn", *options, "-"),
        ]
        with TemporaryFile("w+", errors="replace") as log:
            # In a session of its own, or Ctrl-C would end it, and a whole clip would be taken for a damaged one.
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, start_new_session=True) as ffmpeg:
                assert ffmpeg.stdout is not None
                try:
                    yield from read(ffmpeg.stdout)
                finally:
                    ffmpeg.kill()
            log.seek(0)
            for line in log:
                if "exceeds specified max pixel count" in line:
                    raise video_limits.frames_too_large(self.path)
                if _CUT_OFF.search(line):
                    raise cut_off(self.path)

    def _lacks_its_end(self) -> bool:
        """For the two formats in which FFmpeg takes a cut for the end."""
        with self.path.open("rb") as file:
            stated, size = int.from_bytes(file.read(8)[4:], "little"), file.seek(0, os.SEEK_END)
            if self.suffix == ".avi":
                return stated not in _UNSTATED_RIFF_SIZES and size < stated
            file.seek(max(size - 1024, 0))
            return self.suffix == ".gif" and not file.read().rstrip(b"\0\r\n").endswith(b"\0;")


def cut_off(path: Path) -> MediaError:
    return MediaError(f"{path}: damaged video, which is cut off")


def _is_left_out(notes: list[str]) -> bool:
    return any(note.startswith("F=") and int(note[2:], 16) & _LEFT_OUT for note in notes)


def _read_ppms(stream: IO[bytes]) -> Iterator[Picture]:
    while True:
        _, size, depth = (stream.readline() for _ in range(3))
        if not depth:
            return
        width, height = map(int, size.split())
        data = stream.read(width * height * 3)
        if len(data) < width * height * 3:
            return
        yield np.frombuffer(data, np.uint8).reshape(height, width, 3)
