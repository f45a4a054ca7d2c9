"""Every setting, from the environment or `.env`. docs/settings.md describes each."""

import os
from pathlib import Path

import django_stubs_ext

from referee.cores import cores
from referee.limits import Limits
from sqlarena.server import connections, exposure
from sqlarena.server.environment import (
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
DATA_DIR = Path(env("SQLARENA_DATA_DIR", str, "sqlarena-data")).expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

# Playing

ROOT_ENV = env("SQLARENA_ROOT_ENV", str, "")
TOKEN_RATE = env("SQLARENA_TOKEN_RATE", str, "")
MAX_EXPLORATIONS = env("SQLARENA_MAX_EXPLORATIONS", integer, 10)
MAX_SOCKETS = env("SQLARENA_MAX_SOCKETS", integer, 4096)
MAX_WAITING = env("SQLARENA_MAX_WAITING", integer, 16_384)
MAX_BODY_BYTES = env("SQLARENA_MAX_BODY_BYTES", integer, 32_000_000)
MAX_UPLOAD_BYTES = env("SQLARENA_MAX_UPLOAD_BYTES", integer, 2_000_000_000)
GRADERS = env("SQLARENA_GRADERS", integer, min(cores(), 4))
RUN_HOURS = env("SQLARENA_RUN_HOURS", number, 72.0)

_default = Limits()
LIMITS = Limits(
    cpu_s=env("SQLARENA_LIMIT_CPU_S", number, _default.cpu_s),
    heap_bytes=env("SQLARENA_LIMIT_HEAP_BYTES", integer, _default.heap_bytes),
    result_rows=env("SQLARENA_LIMIT_RESULT_ROWS", integer, _default.result_rows),
    result_bytes=env("SQLARENA_LIMIT_RESULT_BYTES", integer, _default.result_bytes),
    value_bytes=env("SQLARENA_LIMIT_VALUE_BYTES", integer, _default.value_bytes),
    sql_bytes=env("SQLARENA_LIMIT_SQL_BYTES", integer, _default.sql_bytes),
    shown_rows=env("SQLARENA_LIMIT_SHOWN_ROWS", integer, _default.shown_rows),
    shown_bytes=env("SQLARENA_LIMIT_SHOWN_BYTES", integer, _default.shown_bytes),
    ceiling_cpu_s=env("SQLARENA_LIMIT_CEILING_CPU_S", number, _default.ceiling_cpu_s),
    ceiling_heap_bytes=env(
        "SQLARENA_LIMIT_CEILING_HEAP_BYTES", integer, _default.ceiling_heap_bytes
    ),
    ceiling_result_rows=env(
        "SQLARENA_LIMIT_CEILING_RESULT_ROWS", integer, _default.ceiling_result_rows
    ),
    ceiling_result_bytes=env(
        "SQLARENA_LIMIT_CEILING_RESULT_BYTES", integer, _default.ceiling_result_bytes
    ),
)

# Records and files

DB_CONNECTIONS = env("SQLARENA_DB_CONNECTIONS", integer, 12 + 2 * GRADERS)
DATABASES = {
    "default": env(
        "DATABASE_URL",
        lambda url: connections.database(url, DB_CONNECTIONS),
        connections.sqlite(DATA_DIR / "records.sqlite3"),
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

FILES_DIR = DATA_DIR / "files"
CACHE_BYTES = env("SQLARENA_CACHE_BYTES", integer, 20_000_000_000)
STORAGES = {
    "default": env("SQLARENA_STORAGE", connections.storage, None)
    or {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": FILES_DIR},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# Celery

# Celery prefers the variable to the setting, so the completed URL is written back.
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
SECRET_KEY = env("SECRET_KEY", str, "") or stored_secret(DATA_DIR / "secret_key")

# A Hugging Face Space is shown in a frame, and reached through a TLS proxy on a private network.
_space = env_list("SPACE_HOST")
_space_proxies = ["127.0.0.1", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"] if _space else []

HTTPS = env("SQLARENA_HTTPS", boolean, bool(_space))
TRUSTED_PROXIES = env_list(
    "SQLARENA_TRUSTED_PROXIES", _space_proxies or (["127.0.0.1"] if HTTPS else [])
)
HOST_NAMES, ALLOWED_HOSTS, PUBLIC, ANONYMOUS_RATE = exposure.read(HTTPS or bool(TRUSTED_PROXIES))
METRICS_TOKEN = env("SQLARENA_METRICS_TOKEN", str, "")
CSRF_TRUSTED_ORIGINS = env_list("CSRF_TRUSTED_ORIGINS") + [f"https://{host}" for host in _space]
FRAME_ANCESTORS = env_list("SQLARENA_FRAME_ANCESTORS", ["https://huggingface.co"] if _space else [])
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
# Inside another site's frame a browser sends no other kind of cookie.
SESSION_COOKIE_SAMESITE = CSRF_COOKIE_SAMESITE = "None" if FRAME_ANCESTORS and HTTPS else "Lax"
# A Space's proxy does the redirecting.
SECURE_SSL_REDIRECT = HTTPS and not _space
SECURE_REDIRECT_EXEMPT = [r"^(health|ready|metrics)/?$"]
SECURE_HSTS_SECONDS = env("SQLARENA_HSTS_SECONDS", integer, 31_536_000 if HTTPS else 0)
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
DATA_UPLOAD_MAX_MEMORY_SIZE = MAX_BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000

# Accounts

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

EMAIL_URL = env("EMAIL_URL", str, "")
vars().update(env("EMAIL_URL", connections.mail, connections.mail("consolemail://")))
EMAIL_TIMEOUT = 8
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

LOG_LEVEL = env("SQLARENA_LOG_LEVEL", level_named, "INFO")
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
