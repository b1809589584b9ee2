"""The parts of a `git fast-import` stream."""

import os


def data_command(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


def quoted_path(path: str) -> bytes:
    return b'"%s"' % os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
