rule_files:
  - rules.yml

scrape_configs:
  - job_name: pollenmon
    scrape_interval: 1m
    # From `pollenmon access token prometheus --read-only`. Without it, the readings are left out.
    authorization:
      credentials_file: /etc/prometheus/pollenmon.token
    static_configs:
      - targets: ["localhost:8000"]
