# A distributed arena on one Docker host. It needs three secrets in .env; see docs/operators/docker.md.

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # which, unlike the default, rotates its files

x-arena: &arena
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  stop_grace_period: 30s
  env_file: .env # every setting in it reaches the arena
  # Those that are required here, or have another default.
  environment:
    ARENA_STORAGE: ${ARENA_STORAGE:-s3://arena}
    ARENA_S3_ENDPOINT: ${ARENA_S3_ENDPOINT:-http://store:8333}
    ARENA_S3_ACCESS_KEY: ${ARENA_S3_ACCESS_KEY:-arena}
    ARENA_S3_SECRET_KEY: ${ARENA_S3_SECRET_KEY:?set it in .env}
    ARENA_SECRET_KEY: ${ARENA_SECRET_KEY:?set it in .env, to 50 or more random characters}
    DATABASE_URL: ${DATABASE_URL:-postgresql://arena@postgres/arena}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
  depends_on: # not on Redis, without which the arena is only slower
    postgres:
      condition: service_healthy
    store:
      condition: service_healthy

x-patience: &patience
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 60s

services:
  web:
    <<: *arena
    command: [arena, serve, --host, 0.0.0.0, --port, "8000", --workers, "0", --no-scheduler]
    ports:
      - ${ARENA_PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      <<: *patience
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/healthz')

  # Each container plays one set at a time, and trials beside it: use --scale worker=N.
  # One is also the remote bots' lobby, which web reaches on the private network.
  worker:
    <<: *arena
    command: [arena, worker, --workers, "1"]
    volumes:
      - reservations:/var/lib/arena/home/reservations # so that they count each other's memory
    # Docker's own filters forbid the namespaces and the /proc that bubblewrap makes for a bot.
    # On Docker Engine 28 or later, add writable-cgroups=true to limit each bot as a whole.
    # Ubuntu 24.04 also needs scripts/bwrap.apparmor loaded on the host; see docs/operators/sandbox.md.
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, find "$$ARENA_HOME/worker.alive" -mmin -1 | grep -q .]

  beat:
    <<: *arena
    command: [arena, beat]
    healthcheck:
      <<: *patience
      test: [CMD-SHELL, find "$$ARENA_HOME/scheduler.alive" -mmin -2 | grep -q .]

  postgres:
    <<: *service
    image: postgres:17
    command: [postgres, -c, max_connections=500] # for when every worker connects at once
    shm_size: 256mb
    environment:
      POSTGRES_USER: arena
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *patience
      # Over TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, arena]

  # It holds only wake-up calls, so it needs no volume.
  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      <<: *patience
      test: [CMD, redis-cli, ping]

  # SeaweedFS. Only its S3 ports leave the container, since its others ask for no key.
  store:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -s3
      - -dir=/data
      - -ip=127.0.0.1
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
      - -master.telemetry=false
      - -master.raftHashicorp
      - -master.electionTimeout=1s
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: ${ARENA_S3_ACCESS_KEY:-arena}
      AWS_SECRET_ACCESS_KEY: ${ARENA_S3_SECRET_KEY:?set it in .env}
    stop_grace_period: 30s
    volumes:
      - objects:/data
    healthcheck:
      <<: *patience
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

volumes:
  database:
  objects:
  reservations:
