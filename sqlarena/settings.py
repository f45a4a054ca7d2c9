"""Every setting, from the environment or `.env`. The `#:` comments make docs/settings.md."""

import os
from pathlib import Path

import django_stubs_ext

from referee.cores import cores
from referee.limits import Limits
from sqlarena.config import connections, exposure
from sqlarena.config.environment import (
    boolean,
    env,
    env_list,
    integer,
    load_env_file,
    number,
    stored_secret,
)
from sqlarena.server.logs import level_named
from sqlarena.version import VERSION

django_stubs_ext.monkeypatch()

load_env_file(Path.cwd() / ".env")

BASE_DIR = Path(__file__).resolve().parent.parent
#: Task databases and answer keys; when embedded, also the records and the secret key.
DATA_DIR = Path(env("SQLARENA_DATA_DIR", str, "sqlarena-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# Playing

#: Serves one of the three public environments at `/`.
ROOT_ENV = env("SQLARENA_ROOT_ENV", str, "")
#: As `SQLARENA_ANONYMOUS_RATE`, for each user. Default: unlimited.
TOKEN_RATE = env("SQLARENA_TOKEN_RATE", str, "")
#: Ungraded queries in an episode.
MAX_EXPLORATIONS = env("SQLARENA_MAX_EXPLORATIONS", integer, 10)
#: Open WebSockets in a web process.
MAX_SOCKETS = env("SQLARENA_MAX_SOCKETS", integer, 4096)
#: Items in each queue of a web process, of which one caller may take half. Past it, a 503.
MAX_WAITING = env("SQLARENA_MAX_WAITING", integer, 16_384)
#: A request's body or a socket's frame. A predictions file may always have 64 MB.
MAX_BODY_BYTES = env("SQLARENA_MAX_BODY_BYTES", integer, 32_000_000)
#: An upload in the admin.
MAX_UPLOAD_BYTES = env("SQLARENA_MAX_UPLOAD_BYTES", integer, 2_000_000_000)
#: Batches that a web process grades at once. Default: the cores, at most 4.
GRADERS = env("SQLARENA_GRADERS", integer, min(cores(), 4))
#: From a run's declaration to its deadline.
RUN_HOURS = env("SQLARENA_RUN_HOURS", number, 72.0)

_default = Limits()
LIMITS = Limits(
    #: An answer's CPU time, over all of its task's databases.
    cpu_s=env("SQLARENA_LIMIT_CPU_S", number, _default.cpu_s),
    #: A query's memory, sorting included.
    heap_bytes=env("SQLARENA_LIMIT_HEAP_BYTES", integer, _default.heap_bytes),
    #: A result's rows.
    result_rows=env("SQLARENA_LIMIT_RESULT_ROWS", integer, _default.result_rows),
    #: A result's size.
    result_bytes=env("SQLARENA_LIMIT_RESULT_BYTES", integer, _default.result_bytes),
    #: One value, or one sorted row.
    value_bytes=env("SQLARENA_LIMIT_VALUE_BYTES", integer, _default.value_bytes),
    #: An answer's text.
    sql_bytes=env("SQLARENA_LIMIT_SQL_BYTES", integer, _default.sql_bytes),
    #: Rows in an observation.
    shown_rows=env("SQLARENA_LIMIT_SHOWN_ROWS", integer, _default.shown_rows),
    #: The size of the rows in an observation.
    shown_bytes=env("SQLARENA_LIMIT_SHOWN_BYTES", integer, _default.shown_bytes),
    #: The most time that a task gets for a slow gold.
    ceiling_cpu_s=env("SQLARENA_LIMIT_CEILING_CPU_S", number, _default.ceiling_cpu_s),
    #: The same for memory.
    ceiling_heap_bytes=env(
        "SQLARENA_LIMIT_CEILING_HEAP_BYTES", integer, _default.ceiling_heap_bytes
    ),
    #: The same for a result's rows.
    ceiling_result_rows=env(
        "SQLARENA_LIMIT_CEILING_RESULT_ROWS", integer, _default.ceiling_result_rows
    ),
    #: The same for a result's size.
    ceiling_result_bytes=env(
        "SQLARENA_LIMIT_CEILING_RESULT_BYTES", integer, _default.ceiling_result_bytes
    ),
)

# Records and files

#: The most Postgres connections of one process. Default: 12, and 2 for each grader.
DB_CONNECTIONS = env("SQLARENA_DB_CONNECTIONS", integer, 12 + 2 * GRADERS)
DATABASES = {
    #: Postgres, as `postgres://user:password@host/name`. Default: SQLite in the data folder.
    "default": env(
        "DATABASE_URL",
        lambda url: connections.database(url, DB_CONNECTIONS),
        connections.sqlite(DATA_DIR / "records.sqlite3"),
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

FILES_DIR = DATA_DIR / "files"
#: With `SQLARENA_STORAGE`, the most that a machine keeps of its copies of stored files.
CACHE_BYTES = env("SQLARENA_CACHE_BYTES", integer, 20_000_000_000)
STORAGES = {
    #: One entry of Django's `STORAGES`, as JSON. Default: the data folder.
    "default": env("SQLARENA_STORAGE", connections.storage, None)
    or {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": FILES_DIR},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Celery

# Celery prefers the variable to the setting, so the completed URL is written back.
#: Redis, as `redis://host:6379/0`, for `sqlarena worker`. With none, `serve` grades by itself.
_broker = os.environ["CELERY_BROKER_URL"] = env("CELERY_BROKER_URL", connections.broker, "")
EMBEDDED = not _broker
CELERY_BROKER_URL = _broker or "memory://localhost/"
CELERY_RESULT_BACKEND = _broker or None
CELERY_ACCEPT_CONTENT = ["json", "application/x-msgspec"]
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_POOL_LIMIT = 4 * GRADERS + 8
# A waiting request needs a quick 503 when Redis is away, so Celery tries again only once.
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0, "interval_step": 0}
CELERY_REDIS_SOCKET_CONNECT_TIMEOUT = 1
# For a Redis that is frozen. It must be longer than any blocking command waits.
CELERY_REDIS_SOCKET_TIMEOUT = 4
#: Starts every Redis key, so that deployments can share a server.
_redis = {"global_keyprefix": env("SQLARENA_REDIS_PREFIX", str, "sqlarena:")}
CELERY_RESULT_BACKEND_TRANSPORT_OPTIONS = {
    **_redis,
    "retry_policy": CELERY_TASK_PUBLISH_RETRY_POLICY,
}
CELERY_BROKER_TRANSPORT_OPTIONS = {
    **_redis,
    # Redelivery would come far too late for a waiting request, so senders send again instead.
    "ack_emulation": False,
    "socket_connect_timeout": CELERY_REDIS_SOCKET_CONNECT_TIMEOUT,
    # Sending to a frozen Redis waits this long three times: to send, to connect, to send again.
    "socket_timeout": 2,
}

# Security

DEBUG = False
#: Signs sessions and reset links. Default: made once, and kept in the data folder.
SECRET_KEY = env("SECRET_KEY", str, "") or stored_secret(DATA_DIR / "secret_key")

# A Hugging Face Space is shown in a frame, and reached through a TLS proxy on a private network.
#: Set by a Hugging Face Space, and changes other defaults to suit one.
_space = env_list("SPACE_HOST")
_space_proxies = ["127.0.0.1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"] if _space else []

#: Behind a TLS proxy: secure cookies, a redirect to HTTPS, and HSTS for subdomains too.
HTTPS = env("SQLARENA_HTTPS", boolean, bool(_space))
#: Addresses or networks whose `X-Forwarded-For` and `X-Forwarded-Proto` are believed. Default:
#: `127.0.0.1` with HTTPS, else none.
TRUSTED_PROXIES = env_list(
    "SQLARENA_TRUSTED_PROXIES", _space_proxies or (["127.0.0.1"] if HTTPS else [])
)
HOST_NAMES, ALLOWED_HOSTS, PUBLIC, ANONYMOUS_RATE = exposure.read(HTTPS or bool(TRUSTED_PROXIES))
#: The bearer token for `/metrics`.
METRICS_TOKEN = env("SQLARENA_METRICS_TOKEN", str, "")
#: Needed if the proxy changes the `Host` header, or another site's page opens a socket.
CSRF_TRUSTED_ORIGINS = env_list("CSRF_TRUSTED_ORIGINS") + [f"https://{host}" for host in _space]
#: Sites that may show the pages in a frame, as `https://lab.example`. With HTTPS, cookies are then
#: sent inside frames too.
FRAME_ANCESTORS = env_list("SQLARENA_FRAME_ANCESTORS", ["https://huggingface.co"] if _space else [])
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
# Inside another site's frame a browser sends no other kind of cookie.
SESSION_COOKIE_SAMESITE = CSRF_COOKIE_SAMESITE = "None" if FRAME_ANCESTORS and HTTPS else "Lax"
# A Space's proxy does the redirecting.
SECURE_SSL_REDIRECT = HTTPS and not _space
SECURE_REDIRECT_EXEMPT = [r"^(health|ready|metrics)/?$"]
#: Lower it while you try a proxy out. Default: a year with HTTPS, else 0.
SECURE_HSTS_SECONDS = env("SQLARENA_HSTS_SECONDS", integer, 31_536_000 if HTTPS else 0)
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# Accounts

#: Whether visitors may make accounts.
SIGNUP_OPEN = env("SQLARENA_SIGNUP_OPEN", boolean, True)
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "my-runs"
LOGOUT_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
KNOX_TOKEN_MODEL = "knox.AuthToken"
REST_KNOX = {"TOKEN_TTL": None, "AUTH_HEADER_PREFIX": "Bearer"}

#: For password resets, as `smtp+tls://user:password@host:587` or `smtp+ssl://…:465`. With none,
#: mail is printed.
EMAIL_URL = env("EMAIL_URL", str, "")
vars().update(env("EMAIL_URL", connections.mail, connections.mail("consolemail://")))
EMAIL_TIMEOUT = 8
#: The sender of password resets.
DEFAULT_FROM_EMAIL = env("DEFAULT_FROM_EMAIL", str, "sqlarena@localhost")

# The site

INSTALLED_APPS = [
    "sqlarena",
    "accounts",
    "leaderboard",
    "episodes",
    "tasks_app",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "sqlarena.server.middleware.ContentSecurityPolicy",
    "sqlarena.server.middleware.OptionalSlash",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "accounts.middleware.TrustOwnOrigin",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "accounts.middleware.SendOnce",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "sqlarena.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "templates" / "static"]
WHITENOISE_USE_FINDERS = True
USE_I18N = False
TIME_ZONE = "UTC"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "episodes.api.authentication.BearerToken",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": ["episodes.api.encoding.AnyJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "episodes.api.encoding.LenientNegotiation",
    "DEFAULT_PAGINATION_CLASS": "episodes.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "episodes.api.failures.handle_exception",
    # Escaped output can carry any SQL back, a lone surrogate included.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "SQLArena",
    "DESCRIPTION": "Play SQL tasks, submit runs and read the leaderboards.",
    "VERSION": VERSION,
    "OAS_VERSION": "3.1.0",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    "PREPROCESSING_HOOKS": ["episodes.api.description.one_base_url"],
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "episodes.api.description.group_by_topic",
        "episodes.api.examples.add_examples",
    ],
    "COMPONENT_SPLIT_REQUEST": True,
}

#: The lowest level that is logged.
LOG_LEVEL = env("SQLARENA_LOG_LEVEL", level_named, "INFO")
#: A log line for each request.
ACCESS_LOG = env("SQLARENA_ACCESS_LOG", boolean, False)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"masked": {"()": "sqlarena.server.logs.MaskingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "masked"}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        **{name: {"level": "WARNING"} for name in ("axes", "celery", "kombu", "uvicorn.error")},
    },
}
