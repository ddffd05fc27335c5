"""Starting servers on loopback, and timing requests to them."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

import numpy as np
import psutil


@dataclass
class Server:
    port: int
    process: subprocess.Popen
    start_seconds: float

    @property
    def memory_mb(self) -> float:
        """Of all its processes, with the pages that they share counted once."""
        family = [root := psutil.Process(self.process.pid), *root.children(recursive=True)]
        return sum(getattr(info := member.memory_full_info(), "pss", info.rss) for member in family) / 1e6


class Client:
    """One connection that is kept open, as a browser or a session of `requests` does."""

    def __init__(self, server: Server, **headers: str) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=600)
        self._headers = headers | {"Content-Type": "application/json"}

    def send(self, path: str, body: Any = None) -> bytes:
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):  # The server closes a connection that has been idle.
            return self._exchange(path, content)
        self._connection.close()
        return self._exchange(path, content)

    def _exchange(self, path: str, content: bytes | None) -> bytes:
        self._connection.request("GET" if content is None else "POST", path, content, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{path} gave {response.status}: {answer[:300]!r}")
        return answer


@contextmanager
def serving(command: list[str], first_page: str, environment: dict[str, str]) -> Iterator[Server]:
    """`{port}` in the command stands for a free one."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    started, arguments = time.perf_counter(), [part.replace("{port}", str(port)) for part in command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, env=os.environ | environment, start_new_session=True, **quiet)
    server = Server(port, process, 0)
    try:
        while not server.start_seconds:
            if process.poll() is not None or time.perf_counter() - started > 180:
                raise RuntimeError(f"This did not start: {' '.join(arguments)}")
            with suppress(OSError):
                Client(server).send(first_page)
                server.start_seconds = time.perf_counter() - started
            time.sleep(0.02)
        yield server
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def milliseconds(call: Callable[[], object], *, most: int = 200, seconds: float = 2) -> dict[str, float]:
    """The first call, which may load code or fill a cache. Then as many as fit in the time, and at least three."""
    times: list[float] = []
    while len(times) <= 3 or (len(times) <= most and sum(times[1:]) < seconds):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    first, *later = 1000 * np.array(times)
    return {"first_ms": float(first), "median_ms": float(np.median(later)), "p95_ms": float(np.quantile(later, 0.95))}
