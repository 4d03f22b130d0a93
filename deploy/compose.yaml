# Hub, gateway and Caddy, for a palace that nothing on the host opens: programs outside the
# container cannot see MemPalace's writer lock. docs/deployment.md has the steps.
name: mempalace

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: { nofile: 16384 }

services:
  hub:
    <<: *hardened
    build:
      context: ..
      target: hub
      args:
        MEMPALACE_EXTRAS: ${MEMPALACE_EXTRAS:-}
    # MemPalace's own variables, such as its embedder.
    env_file: [{ path: hub.env, required: false }]
    # MemPalace cannot read its token from a file that we name.
    entrypoint:
      - sh
      - -ec
      - >-
        MEMPALACE_MCP_HTTP_TOKEN="$$(cat /run/secrets/hub_token)"
        exec mempalace-gateway hub --palace /data/palace --host 0.0.0.0 --port 8765
    secrets: [hub_token]
    volumes: ["palace:/data"]
    # The hub calls out to download a model, or to reach an embedding endpoint or a database.
    networks: [inside, hub-outbound]
    extra_hosts: ["host.docker.internal:host-gateway"]
    stop_grace_period: 1m

  gateway:
    <<: *hardened
    build: { context: .., target: gateway }
    # Any other GATEWAY_ setting.
    env_file: [{ path: .env, required: false }]
    environment:
      GATEWAY_PRIVATE_WINGS: ${GATEWAY_PRIVATE_WINGS:-} # so that the shell can set it too
      GATEWAY_ALLOWED_HOSTS: ${MEMORY_DOMAIN:?set MEMORY_DOMAIN in deploy/.env}
      GATEWAY_PRIMARY_NAME: ${PRIMARY_NAME:-primary}
      GATEWAY_HUB_URL: http://hub:8765
      GATEWAY_TOKEN_FILE: /run/secrets/token
      GATEWAY_METRICS_TOKEN_FILE: /run/secrets/metrics_token
      GATEWAY_HUB_TOKEN_FILE: /run/secrets/hub_token
      GATEWAY_REVOCATION_FILE: /revocations/revoked
    secrets: [token, metrics_token, hub_token]
    # The volume belongs to root, so the gateway can read the file and cannot change it.
    volumes: ["revocations:/revocations"]
    # For OAuth, add `outside`: the gateway has to fetch the issuer's keys.
    networks: [inside]
    depends_on: [hub]
    stop_grace_period: 15s

  caddy:
    <<: *hardened
    image: caddy:2.11.2
    command: [caddy, run, --config, /etc/caddy/with-writes.Caddyfile, --adapter, caddyfile]
    cap_add: [NET_BIND_SERVICE]
    environment:
      MEMORY_DOMAIN: ${MEMORY_DOMAIN}
      MEMORY_UPSTREAMS: gateway:8080
      HUB_DOMAIN: ${HUB_DOMAIN:?set HUB_DOMAIN in deploy/.env}
      HUB_UPSTREAM: hub:8765
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes: ["../caddy:/etc/caddy:ro", "caddy-data:/data", "caddy-config:/config"]
    networks: [inside, outside]
    depends_on: [gateway]

networks:
  inside: { internal: true }
  outside: {}
  hub-outbound: {}

volumes:
  palace: {}
  revocations: {}
  caddy-data: {}
  caddy-config: {}

secrets:
  token: { file: secrets/token }
  metrics_token: { file: secrets/metrics_token }
  hub_token: { file: secrets/hub_token }
