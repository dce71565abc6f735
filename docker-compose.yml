# A shared Redis, and workers that each have their own clone of one repository.
#
#   export GREENBRANCH_REDIS_PASSWORD=$(openssl rand -hex 24)    # goes into a URL: letters and digits only
#   export GREENBRANCH_GIT_URL=https://example.com/you/shop.git  # with GREENBRANCH_GIT_TOKEN, to push
#   docker compose up --detach --scale agent=2 --scale gate=4
#   docker compose logs dashboard                                # its link, with the token
#
# The repository's greenbranch.yaml needs `remote: origin`, through which the workers exchange commits.

name: greenbranch

x-worker-environment: &worker-environment
  GREENBRANCH_REDIS_URL: redis://:${GREENBRANCH_REDIS_PASSWORD:?Choose a password for Redis}@redis:6379
  GREENBRANCH_GIT_URL: ${GREENBRANCH_GIT_URL:?Give the URL of the repository to work on}
  GREENBRANCH_GIT_USER:
  GREENBRANCH_GIT_TOKEN:
  GREENBRANCH_WEBHOOK_URL:

x-worker: &worker
  build: .
  init: true
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy
  environment: *worker-environment
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges=true
    # bubblewrap makes a user namespace and mounts its own /proc, which Docker's defaults forbid.
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

services:
  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command:
      - redis-server
      - --requirepass
      - ${GREENBRANCH_REDIS_PASSWORD:?Choose a password for Redis}
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${GREENBRANCH_REDIS_PASSWORD:?Choose a password for Redis}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 2s
      retries: 30
    ports:
      - 127.0.0.1:${GREENBRANCH_REDIS_PORT:-6379}:6379
    volumes:
      - redis:/data

  agent:
    <<: *worker
    command: [node, /opt/greenbranch/dist/workers/agent.js]
    # Only these workers call models. The dashboard checks the keys before it starts a run.
    environment: &agent-environment
      <<: *worker-environment
      ANTHROPIC_API_KEY:
      ANTHROPIC_BASE_URL:
      GOOGLE_API_KEY:
      GEMINI_API_KEY:
      GOOGLE_GEMINI_BASE_URL:
      OPENAI_API_KEY:
      OPENAI_BASE_URL:

  gate:
    <<: *worker
    command: [node, /opt/greenbranch/dist/workers/gate.js]

  default:
    <<: *worker
    command: [node, /opt/greenbranch/dist/workers/default.js]

  dashboard:
    <<: *worker
    command: [greenbranch, dashboard, --host, 0.0.0.0, --port, "4710"]
    environment:
      <<: *agent-environment
      GREENBRANCH_DASHBOARD_TOKEN:
    ports:
      - 127.0.0.1:${GREENBRANCH_DASHBOARD_PORT:-4710}:4710
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4710/health').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s

volumes:
  redis:
