"""A throw-away Redis on a private Unix socket, and enough of its protocol to talk to it."""

from __future__ import annotations

import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path


class RedisError(Exception):
    """An error reply."""


class Redis(ExitStack):
    """Runs from entering `with` until leaving it. Call it with a command's words."""

    def __enter__(self) -> Redis:
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def _start(self) -> None:
        folder = self.enter_context(tempfile.TemporaryDirectory(prefix="hll-redis-"))
        self.socket_path = Path(folder, "socket")
        process = subprocess.Popen(
            ["redis-server", "--port", "0", "--unixsocket", self.socket_path, "--save", ""],
            cwd=folder,
            stdout=subprocess.DEVNULL,
        )
        self.callback(process.wait)
        self.callback(process.kill)

        connection = self.enter_context(socket.socket(socket.AF_UNIX))
        deadline = time.monotonic() + 30
        while connection.connect_ex(str(self.socket_path)) != 0:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError("redis-server did not start")
            time.sleep(0.01)
        self._stream = self.enter_context(connection.makefile("rwb"))

    def __call__(self, *words: object) -> bytes | int:
        self._stream.write(b"*%d\r\n" % len(words))
        for word in words:
            data = word if isinstance(word, bytes) else str(word).encode()
            self._stream.write(b"$%d\r\n%b\r\n" % (len(data), data))
        self._stream.flush()

        line = self._stream.readline()
        kind, rest = line[:1], line[1:-2]
        if kind == b":":
            return int(rest)
        if kind == b"$" and int(rest) >= 0:
            return self._stream.read(int(rest) + 2)[:-2]
        if kind == b"+":
            return rest
        raise RedisError(line.decode())
