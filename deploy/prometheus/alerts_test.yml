# promtool test rules alerts_test.yml. Each alert is quiet at the first time and fires at the second.
rule_files: [alerts.yml]

tests:
  - name: down, but not for one missed scrape
    interval: 1m
    input_series:
      - series: 'up{job="mempalace-gateway", instance="a"}'
        values: 1 0 1 1 0 0 0 0
    alert_rule_test:
      - { eval_time: 1m, alertname: MempalaceGatewayDown }
      - eval_time: 7m
        alertname: MempalaceGatewayDown
        exp_alerts:
          - exp_labels: { severity: critical, job: mempalace-gateway, instance: a }
            exp_annotations:
              summary: The gateway cannot be scraped. It is down, or the metrics token is wrong.

  - name: hub unreachable, but not for a restart
    interval: 1m
    input_series:
      - series: 'mempalace_gateway_hub_up{instance="a"}'
        values: 1 0 1 1 0 0 0 0
    alert_rule_test:
      - { eval_time: 1m, alertname: MempalaceHubUnreachable }
      - eval_time: 7m
        alertname: MempalaceHubUnreachable
        exp_alerts:
          - exp_labels: { severity: critical, instance: a }
            exp_annotations:
              summary: The hub does not answer. Run mempalace-gateway doctor on the primary.

  - name: errors, which scrapes and probes do not dilute
    interval: 1m
    input_series:
      - series: 'mempalace_gateway_requests_total{instance="a", mode="semantic"}'
        values: 0+100x40
      - series: 'mempalace_gateway_requests_total{instance="a", mode="none"}'
        values: 0+9000x40
      - series: 'mempalace_gateway_failures_total{instance="a", code="hub_error"}'
        values: 0+2x20 50+10x20
    alert_rule_test:
      - { eval_time: 20m, alertname: MempalaceGatewayErrors }
      - eval_time: 40m
        alertname: MempalaceGatewayErrors
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: Over 5% of queries fail. The failures metric has the codes.

  - name: latency
    interval: 1m
    input_series:
      - series: 'mempalace_gateway_request_duration_seconds_bucket{instance="a", mode="semantic", le="2.5"}'
        values: 0+100x20 2050+50x20
      - series: 'mempalace_gateway_request_duration_seconds_bucket{instance="a", mode="semantic", le="5.0"}'
        values: 0+100x41
      - series: 'mempalace_gateway_request_duration_seconds_bucket{instance="a", mode="semantic", le="+Inf"}'
        values: 0+100x41
    alert_rule_test:
      - { eval_time: 20m, alertname: MempalaceGatewaySlow }
      - eval_time: 40m
        alertname: MempalaceGatewaySlow
        exp_alerts:
          - exp_labels: { severity: warning, instance: a }
            exp_annotations:
              summary: One query in twenty takes over 2.5 s. Agents give up on recall at about 3 s.

  - name: many refusals, but not a few
    interval: 1m
    input_series:
      - series: 'mempalace_gateway_refusals_total{instance="a", reason="unauthorized"}'
        values: 0+5x20 160+60x20
    alert_rule_test:
      - { eval_time: 20m, alertname: MempalaceGatewayManyRefusals }
      - eval_time: 40m
        alertname: MempalaceGatewayManyRefusals
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, reason: unauthorized }
            exp_annotations:
              summary: Over 12 requests a minute are refused. A devbox is set up wrongly, or someone probes.
