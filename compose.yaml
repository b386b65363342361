# The roles apart, on their own PostgreSQL and Valkey.
# Put POSTGRES_PASSWORD, DAYBOOK_SECRET_KEY and any other settings in .env.
x-daybook: &daybook
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgres://daybook:${POSTGRES_PASSWORD:?}@postgres/daybook
    CELERY_BROKER_URL: redis://valkey:6379/0
    DAYBOOK_SECRET_KEY: ${DAYBOOK_SECRET_KEY:?}
    DAYBOOK_ALLOWED_HOSTS: ${DAYBOOK_ALLOWED_HOSTS:-web}
    DAYBOOK_LOG_FORMAT: ${DAYBOOK_LOG_FORMAT:-json}
  volumes: [data:/data, cache:/cache]
  depends_on:
    postgres: {condition: service_healthy}
    valkey: {condition: service_started}

services:
  web:
    <<: *daybook
    command: serve --only web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *daybook
    command: serve --only worker
  beat:
    <<: *daybook
    command: serve --only beat
  postgres:
    image: pgvector/pgvector:pg18
    # Failed statements and their errors would copy users' text into the log.
    command: postgres -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
    restart: unless-stopped
    environment:
      POSTGRES_USER: daybook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username daybook
      interval: 2s
      retries: 30
  valkey:
    image: valkey/valkey:9
    restart: unless-stopped

volumes:
  cache:
  data:
  postgres:
