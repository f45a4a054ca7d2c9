"""Settings are read once, at start, so the cases that need all of them are a process each."""

import os

import pytest
from django.core.exceptions import ImproperlyConfigured

from sqlarena.config import connections, environment
from sqlarena.config.checks import check_settings
from testbed.site import Site

PRODUCTION = {
    "SECRET_KEY": "a long random string, as the docs say to make: 0123456789",
    "ALLOWED_HOSTS": "arena.example",
    "SQLARENA_HTTPS": "true",
}


@pytest.mark.slow
def test_the_documented_production_settings_pass_the_deployment_checks(tmp_path):
    result = Site(tmp_path).command("check", "--deploy", "--fail-level", "WARNING", **PRODUCTION)
    assert "no issues (0 silenced)" in result.stdout


def test_each_bad_setting_is_named(tmp_path):
    bad = {
        "SQLARENA_ROOT_ENV": "sql-en",
        "SQLARENA_ANONYMOUS_RATE": "lots",
        "SQLARENA_LIMIT_CPU_S": "0",
        "CELERY_BROKER_URL": "amqp://127.0.0.1:1",
    }
    result = Site(tmp_path).command("check", check=False, **bad)
    assert result.returncode
    assert [name for name in bad if name not in result.stderr] == []


@pytest.mark.parametrize(
    "name, value", [("SQLARENA_HTTPS", "ture"), ("SQLARENA_LOG_LEVEL", "loud")]
)
def test_a_setting_that_cannot_be_read_fails_with_one_line_that_names_it(tmp_path, name, value):
    result = Site(tmp_path).command("serve", check=False, **{name: value})
    [line] = result.stderr.splitlines()
    assert result.returncode and name in line


@pytest.mark.slow
def test_an_empty_setting_is_one_that_is_not_set(tmp_path):
    empty = dict.fromkeys(["SQLARENA_GRADERS", "SQLARENA_SIGNUP_OPEN", "SQLARENA_STORAGE"], "")
    code = "from django.conf import settings as s; print(s.SIGNUP_OPEN, s.GRADERS > 0)"
    assert Site(tmp_path).command("shell", "-v0", "-c", code, **empty).stdout == "True True\n"


@pytest.mark.slow
def test_a_dot_env_file_is_read(tmp_path):
    (tmp_path / ".env").write_text("SQLARENA_MAX_EXPLORATIONS=3  # few\nALLOWED_HOSTS=a, b,\n")
    code = "from django.conf import settings as s; print(s.MAX_EXPLORATIONS, s.ALLOWED_HOSTS[:2])"
    assert Site(tmp_path).command("shell", "-v0", "-c", code).stdout == "3 ['a', 'b']\n"


@pytest.fixture
def read_env_file(tmp_path, monkeypatch):
    def read(content, **already_set):
        monkeypatch.setattr(os, "environ", already_set)
        (tmp_path / ".env").write_bytes(content)
        environment.load_env_file(tmp_path / ".env")
        return os.environ

    return read


@pytest.mark.parametrize(
    ("content", "value"),
    [
        (b"\xef\xbb\xbfA=1\r\n", "1"),
        (b"export A = 1   # a comment", "1"),
        (b"A=$x#y${z}", "$x#y${z}"),
        (b'A=\'{"k": "a #b"}\' # JSON', '{"k": "a #b"}'),
        (b"A=  # to come", ""),
        (b"A=old\nA=new", "new"),
    ],
)
def test_a_dot_env_file_is_read_as_people_save_it(read_env_file, content, value):
    assert read_env_file(content) == {"A": value}


def test_the_environment_wins_over_the_file(read_env_file):
    assert read_env_file(b"A=file", A="environment") == {"A": "environment"}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(b"A=1\n\nB: s3cret", "line 3"), (b"A='s3cret", "line 1"), ("A=1".encode("utf-16"), "UTF-8")],
)
def test_a_dot_env_file_that_cannot_be_read_says_where(read_env_file, content, complaint):
    with pytest.raises(ImproperlyConfigured, match=complaint) as raised:
        read_env_file(content)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (environment.boolean, "true # on"),
        (environment.integer, "32MB"),
        (environment.number, "5ms"),
        (environment.number, "nan"),
        (lambda url: connections.database(url, 1), "mysql://u:s3cret@h/d"),
        (lambda url: connections.database(url, 1), "postgres://u:s3cret/x@h/d"),
        (connections.broker, "redis://:s3cret@h?ssl_cert_reqs=required"),
        (connections.broker, "rediss://:s3cret@h?ssl_cert_reqs=always"),
        (connections.broker, "redis://:s3cret/x@h"),
        (connections.mail, "u:s3cret@h:587"),
        (connections.storage, '{"bucket": "s3cret"}'),
        (connections.storage, "{s3cret"),
    ],
)
def test_a_value_that_cannot_be_read_is_named_without_its_password(monkeypatch, parse, text):
    monkeypatch.setenv("A_SETTING", text)
    with pytest.raises(ImproperlyConfigured, match=r"^A_SETTING: ") as raised:
        environment.env("A_SETTING", parse, None)
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ALLOWED_HOSTS", ["https://arena.example"]),
        ("ALLOWED_HOSTS", ["arena.example:8000"]),
        ("CSRF_TRUSTED_ORIGINS", ["https://arena.example/"]),
        ("FRAME_ANCESTORS", ["https://a.example; script-src *"]),
        ("TRUSTED_PROXIES", ["127.0.0.1   # a comment that --env-file keeps"]),
        ("DEFAULT_FROM_EMAIL", "SQLArena"),
        ("MAX_EXPLORATIONS", -1),
    ],
)
def test_a_value_that_could_never_work_fails_the_checks(settings, name, value):
    setattr(settings, name, value)
    [error] = check_settings()
    assert name in error.msg


def test_mail_to_port_465_is_tls_from_the_first_byte():
    config = connections.mail("smtps://mail.example:465")
    assert config["EMAIL_USE_SSL"] and "EMAIL_USE_TLS" not in config
