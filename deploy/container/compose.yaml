# Dibs and its PostgreSQL on one machine. docs/operating/deploy.md has the commands.
name: dibs

services:
  dibs:
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    environment:
      DATABASE_URL: postgres://dibs:${POSTGRES_PASSWORD:?choose a password of letters and digits}@postgres:5432/dibs
      DIBS_API_KEYS: ${DIBS_API_KEYS:?set it to key:scope, such as a random key and admin}
      DIBS_PUSH_ALLOW: ${DIBS_PUSH_ALLOW:-}
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    # The heap and the buffers, with about 100 MB for the program itself, must fit the limit.
    command: [-Xmx256m, "-XX:MaxDirectMemorySize=96m"]
    mem_limit: 512m
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    restart: unless-stopped
    # Time for waiting claims and push deliveries to end.
    stop_grace_period: 45s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: dibs
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password of letters and digits}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: the image's first-run server answers on the Unix socket, then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=dibs]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
