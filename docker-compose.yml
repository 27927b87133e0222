# docker compose up                                                    http://localhost:8080, on the processor
# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up    on NVIDIA GPUs
# CAROM_DOMAIN=carom.example.org docker compose --profile https up     public, behind Caddy
#
# Any CAROM_* variable can go in a file named .env, beside this one. docs/team-server.md has more.
name: carom

services:
  carom:
    build:
      context: .
      dockerfile: deploy/Dockerfile
    image: carom
    pull_policy: build
    restart: unless-stopped
    stop_grace_period: 30s
    env_file:
      - path: .env
        required: false
    environment:
      # If it is unset, a token is made at each start, and printed in the log.
      CAROM_TOKEN: ${CAROM_TOKEN:-}
      CAROM_PORT: 8080
      # Docker's own networks: only Caddy and this machine can reach the port.
      CAROM_TRUSTED_PROXIES: ${CAROM_TRUSTED_PROXIES:-10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
    ports:
      # Docker's published ports pass by the host's firewall, so plain HTTP is kept to this machine.
      - 127.0.0.1:${CAROM_PORT:-8080}:8080
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging: &bounded-log
      driver: local

  caddy:
    profiles: [https]
    image: docker.io/library/caddy:2
    restart: unless-stopped
    depends_on:
      carom:
        condition: service_healthy
    environment:
      CAROM_DOMAIN: ${CAROM_DOMAIN:-localhost}
      CAROM_UPSTREAM: carom:8080
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]
    logging: *bounded-log

volumes:
  data:
  certificates:
