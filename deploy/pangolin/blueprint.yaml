# Apply it on the primary with: newt --blueprint-file blueprint.yaml
# Pasted into Pangolin's dashboard instead, the target needs `site:` too.
public-resources:
  mempalace-gateway:
    name: MemPalace gateway
    mode: http
    protocol: http # what older Pangolin requires in place of `mode`
    full-domain: memory.example.com
    ssl: true
    auth:
      # The gateway checks its own token. With SSO on, agents would be sent to a login page,
      # and OAuth clients could not read /.well-known/oauth-protected-resource.
      sso-enabled: false
    targets:
      # Newt connects to this address itself, so in Docker it needs the host's network.
      - hostname: 127.0.0.1
        port: 8080
        method: http
        healthcheck:
          hostname: 127.0.0.1
          port: 8080
          # Not /readyz: with the hub down, callers should get the gateway's answer, not Traefik's.
          path: /healthz
          interval: 10
          # The default would keep a restarted gateway out of service for up to 30 s.
          unhealthy-interval: 5
          timeout: 4
