"""Messages between the pool and a worker: JSON, then raw bytes. Never pickle: a worker runs users' code."""

import json
import struct
from typing import Any, BinaryIO

SIZES = struct.Struct("!QQ")


def pack(message: Any, body: bytes = b"") -> bytes:
    head = json.dumps(message).encode()
    return SIZES.pack(len(head), len(body)) + head + body


def read(stream: BinaryIO) -> tuple[Any, bytes]:
    sizes = stream.read(SIZES.size)
    if not sizes:
        raise EOFError
    head, body = SIZES.unpack(sizes)
    return json.loads(stream.read(head)), stream.read(body)
