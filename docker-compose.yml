# Put SECRET_KEY and POSTGRES_PASSWORD in .env first. docs/operating.md has the rest.
x-sqlarena: &sqlarena
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 20s
  volumes:
    - data:/data
  environment:
    SECRET_KEY: ${SECRET_KEY:?put a long random SECRET_KEY in .env}
    DATABASE_URL: postgres://sqlarena@postgres/sqlarena
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?put a POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis:6379/0
    ALLOWED_HOSTS: ${ALLOWED_HOSTS:-localhost}
    SQLARENA_METRICS_TOKEN: ${SQLARENA_METRICS_TOKEN:-}
    SQLARENA_ANONYMOUS_RATE: ${SQLARENA_ANONYMOUS_RATE:-600/min}
    SQLARENA_TOKEN_RATE: ${SQLARENA_TOKEN_RATE:-}
    SQLARENA_GRADERS: ${SQLARENA_GRADERS:-2}
    SQLARENA_SIGNUP_OPEN: ${SQLARENA_SIGNUP_OPEN:-true}
    SQLARENA_HTTPS: ${SQLARENA_HTTPS:-false}
    SQLARENA_TRUSTED_PROXIES: ${SQLARENA_TRUSTED_PROXIES:-}
    EMAIL_URL: ${EMAIL_URL:-}
    DEFAULT_FROM_EMAIL: ${DEFAULT_FROM_EMAIL:-sqlarena@localhost}

services:
  web:
    <<: *sqlarena
    # It migrates before it listens.
    command: [sqlarena, serve, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/ready')"]
      interval: 15s
      timeout: 10s
      start_period: 60s
    ports:
      - ${SQLARENA_PUBLISH:-127.0.0.1:8000}:8000
    depends_on:
      postgres: {condition: service_healthy}
      worker: {condition: service_healthy}

  worker:
    <<: *sqlarena
    command: [sqlarena, worker]
    healthcheck:
      test: [CMD, sqlarena, worker, --check]
      interval: 15s
      timeout: 15s
      start_period: 30s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: sqlarena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sqlarena]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # It carries messages only. Whatever it loses is sent again.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s

volumes:
  data:
  postgres:
