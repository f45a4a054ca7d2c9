"""One deployment as docs/operating.md describes it: nginx, PgBouncer, Redis with TLS, and S3."""

import json
from contextlib import ExitStack

import httpx
import pytest
from websockets.sync.client import connect

from testbed import neighbours
from testbed.processes import spawn, stop
from tests import processes
from tests.deployments.conftest import documented, needs, send_form
from tests.episodes.conftest import GOLD
from tests.settings import POSTGRES_URL, REDIS_URL

pytestmark = [pytest.mark.slow, pytest.mark.deployed]

ORIGIN = "https://arena.example"
PASSWORD = "nine boats at anchor"


@pytest.fixture(scope="module")
def production(tmp_path_factory, tls):
    if not POSTGRES_URL:
        pytest.skip("needs SQLARENA_TEST_POSTGRES")
    needs("nginx", "pgbouncer", "redis-server")
    folder = tmp_path_factory.mktemp("production")
    settings = documented("dotenv", "SQLARENA_HTTPS").replace("…", "k" * 50)
    (folder / ".env").write_text(settings, encoding="utf-8")
    with ExitStack() as stack:
        postgres_url = stack.enter_context(processes.services())["DATABASE_URL"]
        site = processes.prepared_site(folder, DATABASE_URL=postgres_url)
        site.redis = stack.enter_context(neighbours.TlsRedis(tls.pem))
        site.environment |= {
            "DATABASE_URL": stack.enter_context(neighbours.PgBouncer(postgres_url)).url,
            "CELERY_BROKER_URL": site.redis.url,
            "SSL_CERT_FILE": str(tls.authority),
        }
        directives = documented("nginx", "proxy_pass").replace("http://127.0.0.1:8000", site.url)
        site.proxy = stack.enter_context(neighbours.Nginx(tls.pem, directives))
        yield stack.enter_context(site)


@pytest.fixture
def https(production, tls):
    options = {"verify": tls.client, "headers": {"Host": "arena.example"}, "timeout": 120}
    with httpx.Client(base_url=production.proxy.url, **options) as client:
        yield client


def test_a_visitor_signs_up_and_logs_in_behind_the_proxy(https):
    account = {"username": "ada", "email": "ada@example.org"}
    account |= {"password1": PASSWORD, "password2": PASSWORD}
    assert send_form(https, "/accounts/signup", account, ORIGIN).status_code == 302
    https.cookies.clear()
    login = {"username": "ada", "password": PASSWORD}
    assert send_form(https, "/accounts/login", login, "https://other.example").status_code == 403
    assert send_form(https, "/accounts/login", login, ORIGIN).status_code == 302
    assert all(cookie.secure for cookie in https.cookies.jar)
    page = send_form(https, "/accounts/me", {}, ORIGIN)
    assert f"SQLARENA_URL={ORIGIN}\n" in page.text
    assert "max-age=31536000" in page.headers["Strict-Transport-Security"]


def test_plain_http_is_redirected_and_metrics_are_kept_from_the_public(production, https):
    with production.client() as http:
        plain = http.get("/playground", headers={"Host": "arena.example"})
    assert plain.headers["Location"] == f"{ORIGIN}/playground"
    assert https.get("/metrics").status_code == 403


def test_a_socket_plays_through_the_proxy_the_pooler_and_redis(production, tls):
    with connect(f"{production.proxy.url.replace('https', 'wss')}/ws", ssl=tls.client) as socket:
        for kind, data in [
            ("reset", {"suite": "harbour", "task": "big_crews"}),
            ("step", {"sql_query": GOLD}),
        ]:
            socket.send(json.dumps({"type": kind, "data": data}))
            reply = json.loads(socket.recv())
    assert reply["data"]["reward"] == 1.0
    assert "insecure" not in production.log.read_text()


def test_a_long_result_is_read_in_parts_through_the_pooler(production):
    code = (
        "from tasks_app.models import TaskVersion as T;"
        "print(sum(1 for _ in T.objects.only('pk').iterator(2)) == T.objects.count() > 10)"
    )
    assert production.command("shell", "-v0", "-c", code).stdout == "True\n"


def test_the_certificate_of_redis_is_checked(production, tls):
    def answers(url):
        options = {"CELERY_BROKER_URL": url, "SSL_CERT_FILE": "/dev/null", "check": False}
        return "A worker answers" in production.command("worker", "--check", **options).stdout

    assert not answers(production.redis.url)
    assert answers(f"{production.redis.url}?ssl_ca_certs={tls.authority}")


def test_a_worker_with_no_files_of_its_own_grades_from_s3(tmp_path):
    if not REDIS_URL:
        pytest.skip("needs SQLARENA_TEST_REDIS")
    boto3 = pytest.importorskip("boto3", reason="django-storages[s3] is not installed")
    needs("weed")
    with neighbours.SeaweedS3() as s3, processes.services() as services, ExitStack() as stack:
        keys = {"aws_access_key_id": s3.access_key, "aws_secret_access_key": s3.secret_key}
        bucket = boto3.resource("s3", "us-east-1", endpoint_url=s3.url, **keys).Bucket("sqlarena")
        bucket.create()
        storage = (
            documented("dotenv", "S3Storage").split("'")[1].replace("https://s3.example", s3.url)
        )
        site = processes.prepared_site(tmp_path, **services)
        files = tmp_path / "data" / "files"
        for file in files.rglob("?" * 64):
            bucket.put_object(Key=str(file.relative_to(files)), Body=file.read_bytes())
        copied = len(list(bucket.objects.all()))
        site.environment |= {name.upper(): key for name, key in keys.items()}
        site.environment["SQLARENA_STORAGE"] = storage
        assert copied
        suite = tmp_path / "suite.yaml"
        suite.write_text((processes.HARBOUR / "suite.yaml").read_text().replace("Wren", "Dove"))
        site.command("import_suite", suite, "--slug", "in-s3")
        assert len(list(bucket.objects.all())) > copied

        elsewhere = {**site.environment, "SQLARENA_DATA_DIR": str(tmp_path / "elsewhere")}
        stack.callback(stop, spawn(tmp_path, elsewhere, "worker", "--concurrency", 1))
        stack.push(site)
        site.start_web()
        with site.client() as http:
            item = {"suite": "in-s3", "task": "big_crews", "sql_query": GOLD}
            [result] = http.post("/api/v1/grade", json={"items": [item]}).json()["results"]
        assert result["verdict"] == "correct"
