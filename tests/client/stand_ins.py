"""Servers on loopback: one in a model's place, and two that stand before the real site and fail."""

import json
import socket
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from sqlarena.client.transport import tls

PASSED_HEADERS = {"content-type", "location", "retry-after", "retry-after-ms"}


@dataclass(frozen=True)
class Heard:
    method: str
    path: str
    headers: dict
    content: bytes

    @property
    def json(self):
        return json.loads(self.content)


class StandIn:
    """Answers each request with `respond(heard)`: a response, or None to hang up."""

    def __init__(self):
        self.heard = []
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                owner.heard.append(heard := Heard(self.command, self.path, headers, content))
                if (response := owner.respond(heard)) is None:
                    return
                self.send_response(response.status_code)
                for name in PASSED_HEADERS & set(response.headers):
                    self.send_header(name, response.headers[name])
                with suppress(ConnectionError):
                    self.end_headers()
                    self.wfile.write(response.content)

            do_GET = do_POST

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def completion(text, finish_reason="stop"):
    return reply(finish_reason, content=text)


def reply(finish_reason="stop", usage=None, **message):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    usage = usage or {"prompt_tokens": 100, "completion_tokens": 7}
    return httpx.Response(200, json={"choices": [choice], "usage": usage})


def tool_calls(*calls, **message):
    """Each call is a tool's name and its query, or its arguments as they are to be sent."""
    sent = [
        {
            "id": f"call{number}",
            "type": "function",
            "function": {
                "name": name,
                "arguments": given if given[:1] == "{" else json.dumps({"sql_query": given}),
            },
        }
        for number, (name, given) in enumerate(calls)
    ]
    return reply("tool_calls", content=None, tool_calls=sent, **message)


class Model(StandIn):
    """`say(messages)` gives the reply's text, a whole response, or None to hang up."""

    def respond(self, heard):
        if heard.path != "/v1/chat/completions":
            return httpx.Response(404)
        said = self.say(heard.json["messages"])
        return completion(said) if isinstance(said, str) else said

    @property
    def conversations(self):
        return [heard.json["messages"] for heard in self.heard]


class Proxy(StandIn):
    """Each of `faults` takes one request in turn, with a function that passes it on."""

    def __init__(self, site_url):
        super().__init__()
        self._site = httpx.Client(base_url=site_url, timeout=120, verify=tls.context())
        self.faults = deque()

    def respond(self, heard):
        return self.faults.popleft()(heard, self.forward) if self.faults else self.forward(heard)

    def forward(self, heard, content=None):
        headers = {k: v for k, v in heard.headers.items() if k not in ("host", "content-length")}
        content = content or heard.content
        return self._site.request(heard.method, heard.path, headers=headers, content=content)

    def close(self):
        super().close()
        self._site.close()


def pass_on(heard, forward):
    return forward(heard)


def lose_the_reply(heard, forward):
    forward(heard)


def refuse(status, **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return lambda *_: httpx.Response(status, json={"detail": "Not now."}, headers=headers)


class Relay:
    """Passes bytes on, sockets included. With `cut` set, it hangs up in place of the next reply."""

    def __init__(self, port):
        self.cut = False
        self.connections = 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=[port], daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", port))
                self.connections += 1
                for ends in ((near, far, False), (far, near, True)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, target, is_reply):
        with source, suppress(OSError):
            while data := source.recv(65536):
                if is_reply and self.cut:
                    self.cut = False
                    break
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def close(self):
        with self._listener, suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
