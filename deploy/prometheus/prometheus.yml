# Paths are relative to this file.
global:
  scrape_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: mempalace-gateway
    authorization:
      credentials_file: metrics-token
    static_configs:
      - targets: ["127.0.0.1:8080"]
