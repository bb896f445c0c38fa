"""How long and how large a video may be, in whatever form it comes. Each check raises `MediaError`."""

from babygen_eval.tasks.errors import MediaError

MAX_VIDEO_SECONDS = 300
MAX_VIDEO_BYTES = 2**31
MAX_FRAME_PIXELS = 4096 * 4096


def check_seconds(name: object, seconds: float) -> None:
    if round(seconds, 1) > MAX_VIDEO_SECONDS:  # Containers round each frame's time.
        raise MediaError(f"{name}: longer than the limit of {MAX_VIDEO_SECONDS} seconds")


def check_bytes(name: object, size: int) -> None:
    if size > MAX_VIDEO_BYTES:
        raise MediaError(f"{name}: larger than the limit of {MAX_VIDEO_BYTES // 2**30} GB")


def check_frame_pixels(name: object, pixels: int) -> None:
    if pixels > MAX_FRAME_PIXELS:
        raise frames_too_large(name)


def frames_too_large(name: object) -> MediaError:
    return MediaError(f"{name}: frames of more than the limit of {MAX_FRAME_PIXELS:,} pixels")
