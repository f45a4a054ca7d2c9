FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 SQLARENA_DATA_DIR=/data PORT=8000

# For PostgreSQL tasks. SQLArena starts a cluster of its own, so Debian's is not made.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-common \
    && echo "create_main_cluster = false" >>/etc/postgresql-common/createcluster.conf \
    && apt-get install --yes --no-install-recommends postgresql \
    && rm -r /var/lib/apt/lists/*

COPY . /src
RUN pip install --constraint /src/requirements.txt "/src[s3]" \
    && rm -r /src \
    && useradd --create-home --uid 1000 arena \
    && install --directory --owner arena /data

USER arena
WORKDIR /home/arena
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"PORT\"]}/ready')"]
CMD ["sh", "-c", "exec sqlarena serve --host 0.0.0.0 --port \"$PORT\""]
