# OpenCeres on CeleryExecutor. Run ./write-env once, then `docker compose up --build`. See docs/deploy.md.
name: openceres

x-openceres: &openceres
  image: openceres
  pull_policy: never
  restart: unless-stopped
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    # WORKERS times WORKER_CONCURRENCY. Any more tasks would wait in Celery's queue, where Airflow takes them for stuck.
    AIRFLOW__CORE__PARALLELISM: ${PARALLELISM:-4}
    # Some wait there all the same while a worker is down. They are queued again every ten minutes, for a day.
    AIRFLOW__SCHEDULER__NUM_STUCK_IN_QUEUED_RETRIES: "144"
    AIRFLOW__CORE__AUTH_MANAGER: ${AUTH_MANAGER:-airflow.api_fastapi.auth.managers.simple.simple_auth_manager.SimpleAuthManager}
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run ./write-env}
    AIRFLOW__API__BASE_URL: ${BASE_URL:-http://127.0.0.1:8080}
    AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run ./write-env}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run ./write-env}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run ./write-env}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run ./write-env}@redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: ${WORKER_CONCURRENCY:-2}
    OPENCERES_API_SERVER: http://api-server:8080
    OPENCERES_ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run ./write-env}
    OPENCERES_STORE: s3://openceres/store
    AWS_ENDPOINT_URL: http://s3:9000
    AWS_ACCESS_KEY_ID: openceres
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?run ./write-env}
  volumes:
    - ./sites:/var/lib/openceres/sites:ro
    - ./tables:/var/lib/openceres/tables:ro
    - ./inputs:/var/lib/openceres/inputs:ro
    - ./dags:/var/lib/openceres/airflow/dags:ro
    - logs:/var/lib/openceres/airflow/logs
  depends_on: &migrated
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
    s3: {condition: service_started}

services:
  migrate:
    <<: *openceres
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    command: [airflow, db, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *openceres
    command: [airflow, api-server, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]
      interval: 10s
      start_period: 2m

  dag-processor:
    <<: *openceres
    command: [airflow, dag-processor]

  scheduler:
    <<: *openceres
    command: [airflow, scheduler, --skip-serve-logs]
    depends_on: &serving
      <<: *migrated
      api-server: {condition: service_healthy}

  triggerer:
    <<: *openceres
    command: [airflow, triggerer, --skip-serve-logs]
    depends_on: *serving

  worker:
    <<: *openceres
    command: [airflow, celery, worker, --skip-serve-logs]
    depends_on: *serving
    deploy: {replicas: "${WORKERS:-2}"}
    stop_grace_period: 5m
    shm_size: 1gb
    # Chromium's own sandbox needs user namespaces, which Docker's default profile denies.
    security_opt: ["seccomp=unconfined"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run ./write-env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow]
      interval: 5s
      start_period: 1m

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?run ./write-env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run ./write-env}
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  s3:
    build: {context: ., dockerfile: s3.Dockerfile}
    restart: unless-stopped
    init: true
    environment:
      MINIO_ROOT_USER: openceres
      MINIO_ROOT_PASSWORD: ${S3_PASSWORD:?run ./write-env}
    volumes: ["s3:/data"]

volumes:
  logs:
  postgres:
  s3:
