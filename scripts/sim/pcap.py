# SPDX-License-Identifier: BSD-2-Clause
"""Takes apart the captures that `madtrace export` writes."""

import struct
from collections.abc import Iterator

HEADER_SIZE = 24


def packets_of(capture: bytes) -> Iterator[bytes]:
    at = HEADER_SIZE
    while at < len(capture):
        size = 16 + struct.unpack_from("<I", capture, at + 8)[0]
        yield capture[at : at + size]
        at += size
