# A whole cluster on one machine. See docs/deploy.md.
name: clipwright-cluster

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: clipwright
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?set it in deploy/.env to the output of `openssl rand -hex 24`}

x-settings: &settings
  <<: *s3-keys
  AWS_ALLOW_HTTP: "true"
  AWS_ENDPOINT: http://s3:8333
  AWS_REGION: us-east-1
  CLIPWRIGHT_BUCKET_URL: s3://clipwright
  CLIPWRIGHT_DATABASE_URL: postgres://clipwright:${POSTGRES_PASSWORD:?set it in deploy/.env to the output of `openssl rand -hex 24`}@postgres/clipwright?sslmode=disable
  CLIPWRIGHT_TEMPORAL_URL: http://temporal:7233

x-node: &node
  extends: {file: compose.yaml, service: server}
  environment: *settings
  ports: !reset []
  # Each has a /data of its own, which holds only copies.
  volumes: !override [/data, models:/cache]
  networks: [default, parts]
  depends_on:
    bucket: {condition: service_completed_successfully}
    postgres: {condition: service_healthy}
    temporal: {condition: service_healthy}

x-part: &part
  networks: [parts]
  restart: unless-stopped

x-often: &often {interval: 5s, timeout: 5s, start_period: 60s}

services:
  proxy:
    image: ${PROXY_IMAGE:-caddy:2.11}
    ports: ["127.0.0.1:8080:80"]
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro]
    depends_on:
      server-1: {condition: service_healthy}
      server-2: {condition: service_healthy}
    restart: unless-stopped

  server-1: *node
  server-2: *node

  worker:
    <<: *node
    command: [worker]
    environment:
      <<: *settings
      # They share this machine's cores, and each would count them all as its own.
      CLIPWRIGHT_RUNS: ${CLIPWRIGHT_RUNS:-1}
    deploy: {replicas: 2}

  postgres:
    <<: *part
    image: ${POSTGRES_IMAGE:-pgvector/pgvector:pg18}
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: clipwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [postgres:/var/lib/postgresql]
    shm_size: 256mb
    healthcheck:
      <<: *often
      # Over TCP, since the server that sets the database up answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, clipwright]

  temporal:
    <<: *part
    image: ${TEMPORAL_IMAGE:-temporalio/temporal:1.7.0}
    command: >-
      server start-dev --headless --ip 0.0.0.0 --db-filename /home/temporal/temporal.db
      --dynamic-config-value matching.enableFairness=true
      --dynamic-config-value matching.numTaskqueueReadPartitions=1
      --dynamic-config-value matching.numTaskqueueWritePartitions=1
    # The one folder that the image's user owns.
    volumes: [temporal:/home/temporal]
    healthcheck:
      <<: *often
      test: [CMD, temporal, operator, namespace, describe, --namespace, default, --address, "127.0.0.1:7233"]

  s3:
    <<: *part
    image: ${S3_IMAGE:-chrislusf/seaweedfs:4.18}
    # The filer and the volume server ask for no key, so they listen on the container's loopback.
    command: >-
      server -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1
      -volume.max=0 -master.volumeSizeLimitMB=1024 -master.volumePreallocate=false
      -s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
    environment: *s3-keys
    volumes: [s3:/data]
    stop_grace_period: 30s
    healthcheck:
      <<: *often
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    image: ${PROGRAM_IMAGE:-clipwright}
    entrypoint: [sh, -c]
    command:
      - |
        ask() {
          curl --silent --show-error --fail --noproxy '*' --retry 5 --aws-sigv4 aws:amz:us-east-1:s3 \
            --user "$$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY" --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' \
            "$$@" http://s3:8333/clipwright
        }
        ask --head >/dev/null 2>&1 || ask --request PUT
    environment: *s3-keys
    networks: [parts]
    healthcheck: {disable: true}
    depends_on:
      s3: {condition: service_healthy}

networks:
  parts: {internal: true}

volumes:
  models:
  postgres:
  s3:
  temporal:
