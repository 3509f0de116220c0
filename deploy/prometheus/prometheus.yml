global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: clipwright
    authorization:
      # Beside this file. It holds a token with the right `metrics`.
      credentials_file: clipwright.token
    static_configs:
      - targets: ["127.0.0.1:8080"]

  # node_exporter, whose textfile collector serves what sentinels and other commands write to CLIPWRIGHT_METRICS_FILE.
  - job_name: node
    static_configs:
      - targets: ["127.0.0.1:9100"]
