# Parley on one machine. docs/operating/deploy.md explains it. Run `docker compose` in this folder.
name: parley

x-service: &service
  restart: unless-stopped
  logging:
    driver: local
  # Each open page holds a socket, and the proxy two. The usual limit is 1,024 files.
  ulimits:
    nofile: 65536

x-parley: &parley
  <<: *service
  image: parley:local
  pull_policy: never
  init: true
  env_file: .env
  # In a container, localhost is the container. This name is the machine, where Ollama may listen.
  extra_hosts: ["host.docker.internal:host-gateway"]
  environment:
    PARLEY_BASE_URL: https://${PARLEY_DOMAIN:?Set PARLEY_DOMAIN in deploy/.env}
    DATABASE_URL: postgres://parley:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}@postgres/parley
    REDIS_URL: redis://redis:6379/0
  volumes:
    # It holds the secret key, which every process must share.
    - data:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-web: &web
  <<: *parley
  command: serve --host 0.0.0.0
  healthcheck:
    test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
    interval: 10s
    start_period: 60s

services:
  postgres:
    <<: *service
    image: postgres:15
    # Each Parley process keeps up to 16 connections.
    command: postgres -c max_connections=200
    shm_size: 256m
    environment:
      POSTGRES_USER: parley
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U parley
      interval: 3s
      retries: 40

  redis:
    <<: *service
    image: redis:7
    # The database remembers all work, so Redis keeps nothing on disk.
    command: [redis-server, --save, ""]
    healthcheck:
      test: redis-cli ping
      interval: 3s

  # Also the service for one-off commands: docker compose run --rm migrate COMMAND
  migrate:
    <<: *parley
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # It keeps `pull_policy: never`. With `build`, each `run` would rebuild, and write its log into a backup.
    command: migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web1: *web
  web2: *web

  # A process for each queue, so that model calls and tournaments take no time from people's partners.
  moves:
    <<: *parley
    command: worker --queue moves

  llm:
    <<: *parley
    command: worker --queue llm

  bulk:
    <<: *parley
    command: worker --queue bulk

  beat:
    <<: *parley
    command: beat

  proxy:
    <<: *service
    image: caddy:2
    environment:
      PARLEY_DOMAIN: ${PARLEY_DOMAIN}
      PARLEY_WEB: web1:8000 web2:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks:
      default:
        # So that `parley doctor` reaches the site even where a machine cannot call its own address.
        aliases: ["${PARLEY_DOMAIN}"]

volumes:
  data:
  postgres:
  certificates:
