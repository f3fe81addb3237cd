# Three servers on one PostgreSQL, behind a proxy on loopback. docs/deployment.md explains it.
services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: muster
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Set DATABASE_PASSWORD in .env, in letters and digits}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username muster
      interval: 2s
      retries: 30

  muster:
    build: .
    restart: unless-stopped
    deploy:
      replicas: 3
    depends_on:
      database:
        condition: service_healthy
    # MUSTER_TOKEN, a model's variables, and any others.
    env_file: .env
    environment:
      MUSTER_DATABASE_URL: postgres://muster:${DATABASE_PASSWORD}@database/muster
    volumes:
      - data:/data
      - state:/state
      - workspace:/workspace
    # Bubblewrap makes namespaces and mounts /proc, which Docker's defaults forbid. Without these, every command asks.
    security_opt:
      - seccomp=unconfined
      # On Ubuntu 24.04 and later, set APPARMOR_PROFILE in .env, as docs/deployment.md shows.
      - apparmor=${APPARMOR_PROFILE:-unconfined}
      - systempaths=unconfined

  proxy:
    image: nginx:stable
    restart: unless-stopped
    depends_on:
      - muster
    ports:
      - 127.0.0.1:4870:80
    configs:
      - source: proxy
        target: /etc/nginx/conf.d/default.conf

configs:
  proxy:
    content: |
      server {
        listen 80;
        client_max_body_size 0;
        resolver 127.0.0.11 valid=5s;
        location / {
          set $$servers http://muster:4870;
          proxy_pass $$servers;
          proxy_http_version 1.1;
          proxy_set_header Host $$http_host;
          proxy_set_header Upgrade $$http_upgrade;
          proxy_set_header Connection $$http_connection;
        }
      }

volumes:
  database:
  data:
  state:
  workspace:
