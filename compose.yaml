# A team's installation. docs/deployment.md has the steps.
name: kgalign

x-kgalign: &kgalign
  build: .
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgresql://kgalign:${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}@postgres/kgalign
    KGALIGN_BROKER_URL: redis://redis/0
    KGALIGN_URL: ${KGALIGN_URL:-}
    # The port is published on the host's loopback only, where the proxy is; Docker hides its address.
    KGALIGN_PROXY: "*"
  volumes:
    - data:/data
    - cache:/cache

services:
  web:
    <<: *kgalign
    command: [serve, --host, 0.0.0.0, --queues, none]
    ports:
      - 127.0.0.1:8000:8000
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 5m

  worker:
    <<: *kgalign
    command: [worker]
    depends_on:
      web: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: kgalign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kgalign]
      interval: 5s

  redis:
    image: redis:7
    restart: unless-stopped
    # Its messages only wake workers, so it has nothing to save.
    command: [redis-server, --save, ""]

  vllm:
    image: vllm/vllm-openai:${VLLM_VERSION:-latest}
    profiles: [gpu]
    restart: unless-stopped
    ipc: host
    command: [--model, "${VLLM_MODEL:-Qwen/Qwen2.5-7B-Instruct}", --max-model-len, "8192"]
    volumes:
      - vllm:/root/.cache/huggingface
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

volumes:
  cache:
  data:
  postgres:
  vllm:
