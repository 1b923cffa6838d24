# Untested: it has never been brought up. See docs/operating/deployment.md.
x-holdshort: &holdshort
  build: .
  init: true
  restart: unless-stopped
  # Judge keys, webhook secrets and sign-on settings reach a container only this way.
  env_file: .env
  environment:
    HOLDSHORT_DATABASE_URL: postgresql://holdshort:${POSTGRES_PASSWORD:?set it in .env}@postgres/holdshort
    HOLDSHORT_REDIS_URL: redis://redis
    HOLDSHORT_SECRET_KEY: ${HOLDSHORT_SECRET_KEY:?set it in .env}
    HOLDSHORT_PUBLIC_URL: ${HOLDSHORT_PUBLIC_URL:-http://127.0.0.1:8000}
    HOLDSHORT_TLS_PROXY: ${HOLDSHORT_TLS_PROXY:-0}
    HOLDSHORT_PROXIES: ${HOLDSHORT_TLS_PROXY:-0}
    HOLDSHORT_LOG_FORMAT: json
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *holdshort
    command: holdshort web --host 0.0.0.0 --web-workers 2
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=3)"]
      interval: 10s
  live:
    <<: *holdshort
    command: holdshort worker --queues live
  notices:
    <<: *holdshort
    command: holdshort worker --queues notices
  batch:
    <<: *holdshort
    command: holdshort worker --queues batch
  beat:
    <<: *holdshort
    command: holdshort beat
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: holdshort
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, holdshort]
      interval: 2s
      retries: 30
  redis:
    image: redis:7
    restart: unless-stopped
    # Redis holds nothing that the database cannot send again.
    command: [redis-server, --save, ""]

volumes:
  postgres:
