groups:
  - name: mempalace-gateway
    rules:
      - alert: MempalaceGatewayDown
        expr: up{job="mempalace-gateway"} == 0 or absent(up{job="mempalace-gateway"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The gateway cannot be scraped. It is down, or the metrics token is wrong.

      - alert: MempalaceHubUnreachable
        expr: mempalace_gateway_hub_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The hub does not answer. Run mempalace-gateway doctor on the primary.

      # MCP errors and skipped ones are HTTP 200, so this counts by code and not by status.
      - alert: MempalaceGatewayErrors
        expr: |
          sum by (instance) (rate(mempalace_gateway_failures_total[10m]))
            / sum by (instance) (rate(mempalace_gateway_requests_total{mode!="none"}[10m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of queries fail. The failures metric has the codes.

      - alert: MempalaceGatewaySlow
        expr: |
          histogram_quantile(0.95, sum by (instance, le) (
            rate(mempalace_gateway_request_duration_seconds_bucket{mode!="none"}[10m]))) > 2.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One query in twenty takes over 2.5 s. Agents give up on recall at about 3 s.

      - alert: MempalaceGatewayManyRefusals
        expr: sum by (instance, reason) (rate(mempalace_gateway_refusals_total[10m])) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 12 requests a minute are refused. A devbox is set up wrongly, or someone probes.
