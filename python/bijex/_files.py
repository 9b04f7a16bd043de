"""Reading and writing whole files."""

import contextlib
import os

import numpy as np
from numpy.typing import NDArray

Path = str | os.PathLike[str]

# As in the command: a small gzip file must not be able to fill all memory.
_MOST_UNPACKED_GIB = 8
_CHUNK_BYTES = 1 << 20


def read_bytes(path: Path) -> NDArray[np.uint8]:
    import gzip
    import zlib

    contents = bytearray()
    with open(path, "rb") as file:
        is_packed = file.peek(2).startswith(b"\x1f\x8b")
        stream = gzip.GzipFile(fileobj=file) if is_packed else file
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                contents += chunk
                if is_packed and len(contents) >> 30 >= _MOST_UNPACKED_GIB:
                    raise ValueError(f"a gzip file may hold {_MOST_UNPACKED_GIB} GiB at most")
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise ValueError("the gzip data is damaged or cut short") from None
    return np.frombuffer(contents, np.uint8)


def write_by_rename(path: Path, contents: bytes) -> None:
    """The file appears whole or not at all. A link keeps pointing at it."""
    target = os.path.realpath(path)
    temporary = f"{target}.{os.urandom(4).hex()}"
    try:
        with open(temporary, "xb") as file:
            file.write(contents)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(temporary)
