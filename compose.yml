# A server and a worker on Postgres and Redis. Settings come from .env: see docs/operations.md.
name: crewcall

x-environment: &environment
  CREWCALL_SECRET: ${CREWCALL_SECRET:?Set it in .env. Make one with openssl rand -hex 32}
  DATABASE_URL: postgres://crewcall@postgres/crewcall
  # Not in the address, where some characters would need escaping.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set it in .env. Make one with openssl rand -hex 32}
  REDIS_URL: redis://redis:6379
  # Whatever .env says for a start outside Docker.
  CREWCALL_HOME: /data
  CREWCALL_WORKER_PORT: "3000"
  HOST: 0.0.0.0
  PORT: "3000"

x-crewcall: &crewcall
  build: .
  env_file: .env
  environment: *environment
  networks: [default, storage]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 15s

services:
  server:
    <<: *crewcall
    command: serve
    ports: ["127.0.0.1:${PORT:-3000}:3000"]

  worker:
    <<: *crewcall
    command: worker

  postgres:
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: crewcall
      POSTGRES_PASSWORD: *password
    networks: [storage]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=crewcall]
      interval: 5s
      retries: 12
    restart: unless-stopped

  redis:
    image: redis:7-bookworm
    # It carries only hints, so it keeps nothing on disk.
    command: [redis-server, --save, ""]
    networks: [storage]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

networks:
  storage:
    internal: true

volumes:
  postgres:
