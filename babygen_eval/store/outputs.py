"""Read the output that a stored row is about, but only while it is the file that was judged."""

from pathlib import Path

from babygen_eval.judges.evidence import VideoEvidence
from babygen_eval.store.rows import Row
from babygen_eval.tasks.errors import MediaError
from babygen_eval.tasks.io.files import file_hash
from babygen_eval.tasks.io.pictures import Picture, load_picture
from babygen_eval.tasks.io.videos import FRAME_RATE, frames_at


def judged_picture(row: Row, path: Path | None) -> Picture:
    """The picture that the row's verdict is about. Raises `MediaError` if it is gone or has changed."""
    path = unchanged_output(row, path)
    if video := video_evidence(row):
        return answer_frame(path, video)
    return load_picture(path)


def unchanged_output(row: Row, path: Path | None) -> Path:
    if path is None or not (path.is_file() or path.is_dir()):
        raise MediaError("the output is not where it was when it was scored")
    try:
        if file_hash(path) != row.output_hash:
            raise MediaError("the output has changed since it was scored")
    except OSError as error:
        raise MediaError(f"the output cannot be read ({error.strerror})") from error
    return path


def video_evidence(row: Row) -> VideoEvidence | None:
    fields = (row.evidence or {}).get("video")
    return VideoEvidence.model_validate(fields) if fields else None


def answer_frame(path: Path, video: VideoEvidence) -> Picture:
    return next(frames_at(path, [round(video.time * FRAME_RATE)]))[1]
