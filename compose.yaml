# `docker compose up` serves the generated city at http://localhost:8000.
# `docker compose exec api cat /data/api-key` prints its key, unless you set EUPAS_API_KEY.
name: eupas

x-eupas: &eupas
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-serving: &serving
  <<: *eupas
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: ["data:/data:ro"]
  depends_on:
    trainer: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  trainer:
    <<: *eupas
    volumes: ["data:/data"]
    healthcheck: { disable: true }
    command:
      - sh
      - -ec
      - |
        test -s api-key || (umask 077; python -c 'import secrets; print(secrets.token_hex(32))' > api-key)
        test -d city || eupas generate -o city
        test -d checkpoint || eupas train city -o checkpoint

  api:
    <<: *serving
    command: [eupas, serve, checkpoint, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    environment:
      EUPAS_REDIS_URL: redis://redis:6379
      EUPAS_API_KEY: ${EUPAS_API_KEY:-}
      EUPAS_API_KEY_FILE: api-key

  worker:
    <<: *serving
    command: [eupas, worker, checkpoint]
    # A worker has no port. The API's /readyz and /metrics report on it.
    healthcheck: { disable: true }
    environment:
      EUPAS_REDIS_URL: redis://redis:6379

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes"]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

volumes:
  data:
  redis:
