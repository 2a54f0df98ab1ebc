"""What the benchmarks share: tenon in a home of its own, a model on loopback, and a client of the daemon's socket."""

import json
import os
import select
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENON_BUILD") or ROOT / "build/release").resolve()
TENON = str(BUILD / "bin/tenon")
SO_TIMESTAMPNS = 35

Json = dict[str, Any]
Call = tuple[str, Json]


class Tenon:
    def __init__(self, home: Path, project: Path) -> None:
        self.home, self.project = home, project
        self.env = {"PATH": os.environ["PATH"], "HOME": str(home), "TENON_HOME": str(home), "TENON_LOCAL_PORTS": "off"}

    def configure(self, url: str, provider: Json | None = None, **settings: object) -> None:
        bench = {"format": "openai-chat", "url": url, "key": "made-up", **(provider or {})}
        config = {"providers": {"bench": bench}, "model": "bench/model", "limits": {"calls": 0}, **settings}
        (self.home / "config.json").write_text(json.dumps(config))

    def run(self, *words: str) -> str:
        done = subprocess.run([TENON, *words], cwd=self.project, env=self.env, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"tenon {words[0]} failed: {done.stderr}")
        return done.stdout

    @contextmanager
    def prompt(self, *flags: str) -> Iterator[subprocess.Popen[bytes]]:
        """Has `tenon run` send "Go", and ends it at the end."""
        with subprocess.Popen([TENON, "run", *flags, "Go"], cwd=self.project, env=self.env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as client:
            try:
                yield client
            finally:
                client.kill()

    def pid(self) -> int:
        return int(json.loads(self.run("daemon", "status", "--json"))["pid"])


@contextmanager
def installed(project: Path | None = None) -> Iterator[Tenon]:
    """Without a project it gets an empty one. Its daemon is stopped at the end."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as empty:
        tenon = Tenon(Path(home).resolve(), project or Path(empty))
        try:
            yield tenon
        finally:
            tenon.run("daemon", "stop")


def kilobytes(pid: int, field: str, file: str = "status") -> int:
    return int(Path(f"/proc/{pid}/{file}").read_text().split(f"\n{field}:")[1].split()[0])


def isolate() -> None:
    """Starts this program again in network and PID namespaces of its own, so that all it starts ends with it."""
    if os.getpid() != 1:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc",
                              sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def http_reply(events: list[Json]) -> bytes:
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
    return b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ncontent-length: %d\r\n\r\n%s" % (len(body), body)


def reply(*calls: Call) -> bytes:
    """In OpenAI's chat format. With no calls it says "Done."."""
    listed = [{"index": n, "id": f"call_{os.urandom(4).hex()}",
               "function": {"name": name, "arguments": json.dumps(arguments)}}
              for n, (name, arguments) in enumerate(calls)]
    delta = {"tool_calls": listed} if calls else {"content": "Done."}
    return http_reply([{"choices": [{"delta": delta, "finish_reason": "stop"}]}])


@dataclass
class Request:
    first: float  # Milliseconds from just before the last reply to the kernel's timestamp on its first byte,
    last: float  # and on its last.
    body: memoryview  # Until the next request.

    def result(self) -> str:
        """Of the last call."""
        message = bytes(self.body[-400_000:]).rpartition(b'"role":"tool"')[2]
        return str(json.JSONDecoder().raw_decode(message.partition(b'"content":')[2].decode())[0])


class Model:
    """It is played by the caller, a request at a time."""

    def __init__(self) -> None:
        self.listener = self.link = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.listener.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}/v1"
        self.sockets = [self.listener]
        self.buffer = memoryview(bytearray(1 << 25))
        self.since = time.time_ns()

    def read(self, start: int, end: int) -> tuple[int, float]:
        count, ancillary, _, _ = self.link.recvmsg_into([self.buffer[start:end]], 64)
        seconds, nanos = struct.unpack("qq", ancillary[0][2]) if ancillary else (0, time.time_ns())
        return count, (seconds * 10**9 + nanos - self.since) / 1e6

    def request(self, marker: str = "") -> Request:
        """The next one on any connection. It must hold `marker` near its end."""
        size, first = 0, 0.0
        while not size:
            if not (ready := select.select(self.sockets, [], [], 600)[0]):
                raise SystemExit("no request came")
            if (link := ready[0]) is self.listener:
                self.sockets.append(link.accept()[0])
                continue
            self.link = link
            size, first = self.read(0, 1)
            if not size:
                self.sockets.remove(link)
                link.close()
        start, end, last = 0, len(self.buffer), first
        while size < end:
            count, last = self.read(size, end)
            if not count:
                raise SystemExit("tenon hung up")
            size += count
            head, blank, _ = bytes(self.buffer[: min(size, 2048)]).partition(b"\r\n\r\n")
            if blank:
                start = len(head) + 4
                end = start + int(head.lower().split(b"content-length:")[1].split()[0])
        if marker.encode() not in bytes(self.buffer[max(end - 20_000, 0): end]):
            raise SystemExit(f"a request lacks {marker!r}")
        return Request(first, last, self.buffer[start:end])

    def send(self, answer: bytes) -> None:
        self.since = time.time_ns()
        self.link.sendall(answer)

    def call(self, name: str, arguments: Json, marker: str = "") -> Request:
        self.send(reply((name, arguments)))
        return self.request(marker)

    @contextmanager
    def turn(self, tenon: Tenon, *flags: str, ending: bytes = reply()) -> Iterator[Request]:
        """Gives the first request of a `tenon run`, timed from its start. At the end the turn must end well."""
        self.since = time.time_ns()
        with tenon.prompt(*flags) as client:
            yield self.request("Go")
            self.send(ending)
            if client.wait() != 0:
                raise SystemExit("tenon failed")


class Client:
    """Of a daemon that runs."""

    def __init__(self, tenon: Tenon, version: int = 2) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(tenon.home / "run/tenond.sock"))
        self.unread = b""
        self.send("_tenon/hello", {"env": tenon.env})
        self.call("initialize", {"protocolVersion": version})

    def send(self, method: str, params: Json, **more: int) -> None:
        self.socket.sendall(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode() + b"\n")

    def receive(self) -> list[bytes]:
        if not (data := self.socket.recv(1 << 20)):
            raise SystemExit("the daemon hung up")
        *lines, self.unread = (self.unread + data).split(b"\n")
        return lines

    def call(self, method: str, params: Json) -> tuple[float, Json]:
        """Returns the milliseconds until the answer, and its result."""
        start = time.perf_counter()
        self.send(method, params, id=1)
        while True:
            lines = self.receive()
            elapsed = (time.perf_counter() - start) * 1000
            for frame in map(json.loads, lines):
                if "error" in frame:
                    raise SystemExit(f"{method}: {frame['error']['message']}")
                if "result" in frame:
                    return elapsed, frame["result"]
