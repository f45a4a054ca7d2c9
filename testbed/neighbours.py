"""What a production deployment talks to: a pooler, Redis with TLS, a proxy and an S3 storage."""

import json
import os
import shutil
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from testbed.processes import free_port
from testbed.services import Service


def program(name: str) -> str | None:
    return shutil.which(name) or shutil.which(name, path="/usr/sbin")


class _Listening(Service):
    def answers(self) -> bool:
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def _write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name


class PgBouncer(_Listening):
    """In transaction mode. Each transaction goes to another server connection than the last."""

    def __init__(self, postgres_url: str) -> None:
        super().__init__()
        server = urlsplit(postgres_url)
        self.url = f"postgres://{server.username}@127.0.0.1:{self.port}{server.path}"
        self._write("users", f'"{server.username}" "{server.password or ""}"\n')
        self._write(
            "pgbouncer.ini",
            f"[databases]\n* = host={server.hostname} port={server.port or 5432}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\n"
            "unix_socket_dir =\nauth_type = trust\nauth_file = users\n"
            "pool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n",
        )
        if os.geteuid() == 0:  # PgBouncer refuses to run as root.
            self.user = "nobody"
            shutil.chown(self.folder, self.user)

    def command(self) -> list[object]:
        return [program("pgbouncer"), "pgbouncer.ini"]


class TlsRedis(_Listening):
    def __init__(self, key_and_certificate: Path) -> None:
        super().__init__()
        self.url = f"rediss://127.0.0.1:{self.port}/0"
        self._pem = key_and_certificate

    def command(self) -> list[object]:
        return [
            *("redis-server", "--bind", "127.0.0.1", "--save", "", "--port", 0),
            *("--tls-port", self.port, "--tls-auth-clients", "no"),
            *("--tls-cert-file", self._pem, "--tls-key-file", self._pem),
        ]


class Nginx(_Listening):
    """Serves HTTPS with `directives` as the body of its server block."""

    def __init__(self, key_and_certificate: Path, directives: str) -> None:
        super().__init__()
        self.url = f"https://127.0.0.1:{self.port}"
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        self._config = self._write(
            "nginx.conf",
            f"""daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                access_log off;
                {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
                server {{
                    listen 127.0.0.1:{self.port} ssl;
                    ssl_certificate {key_and_certificate};
                    ssl_certificate_key {key_and_certificate};
                    {directives}
                }}
            }}""",
        )

    def command(self) -> list[object]:
        return [program("nginx"), "-p", self.folder, "-c", self._config, "-e", "stderr"]


class SeaweedS3(_Listening):
    """SeaweedFS's S3 gateway, which checks each request's signature."""

    access_key, secret_key = "arena", "arena-secret"

    def __init__(self) -> None:
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        keys = {"accessKey": self.access_key, "secretKey": self.secret_key}
        identity = {"name": "arena", "credentials": [keys], "actions": ["Admin", "Read", "Write"]}
        self._write("s3.json", json.dumps({"identities": [identity]}))
        self._ports = {
            f"{part}.{kind}": free_port()
            for part in ("master", "volume", "filer", "s3")
            for kind in ("port", "port.grpc")
        } | {"s3.port": self.port, "s3.port.iceberg": 0}

    def __exit__(self, *exception: object) -> None:
        # Asked to stop, it would first wait half a minute for its clients.
        self.kill()
        shutil.rmtree(self.folder)

    def command(self) -> list[object]:
        return [
            *(program("weed"), f"-logdir={self.folder}", "server", "-dir=.", "-s3"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
            *("-s3.config=s3.json", "-master.telemetry=false", "-master.volumeSizeLimitMB=16"),
            *("-master.peers=none", "-volume.minFreeSpace=1MiB", "-volume.max=32"),
            *(f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")),
            *(f"-{name}={port}" for name, port in self._ports.items()),
        ]

    def answers(self) -> bool:
        return super().answers() and httpx.get(f"{self.url}/status", timeout=60).is_success
