"""A picture small enough to stand in a hover as a data: URI."""

import base64
import io
import os
import stat
from functools import lru_cache

# Even noise of this size stays under the 100,000 characters at which VS Code cuts a hover.
_BOX = 320, 160
_QUALITY = 75


def thumbnail_uri(path: str) -> str | None:
    """None if Pillow is not installed, or the file is no image."""
    try:
        status = os.stat(path)
        return (
            _thumbnail(path, (status.st_mtime_ns, status.st_size)) if stat.S_ISREG(status.st_mode) else None
        )
    except (OSError, ValueError, ImportError):  # not remembered: the file or Pillow may yet come
        return None


@lru_cache(maxsize=128)
def _thumbnail(path: str, stamp: tuple[int, int]) -> str | None:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as image:
            image.draft("RGB", (max(_BOX), max(_BOX)))  # a JPEG is decoded at up to an eighth of its size
            small = ImageOps.exif_transpose(image).convert("RGBA")
        small.thumbnail(_BOX)
        opaque = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")
        content = io.BytesIO()
        opaque.save(content, "JPEG", quality=_QUALITY)
    except Exception:  # Pillow's decoders raise many kinds
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(content.getvalue()).decode()}"
