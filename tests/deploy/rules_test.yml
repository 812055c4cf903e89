rule_files: [../../deploy/prometheus/rules.yml]
tests:
  - name: a fault alerts, but not during maintenance
    interval: 1m
    input_series:
      - {series: 'pollenmon_condition{station="a", code="lamp", severity="fault"}', values: 1x20}
      - {series: 'pollenmon_mode{station="a", mode="running"}', values: 1x20}
      - {series: 'pollenmon_condition{station="b", code="lamp", severity="fault"}', values: 1x20}
      - {series: 'pollenmon_mode{station="b", mode="maintenance"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: PollenmonFault}
      - eval_time: 15m
        alertname: PollenmonFault
        exp_alerts:
          - exp_labels: {station: a, code: lamp, severity: critical}
            exp_annotations: {summary: a has the fault lamp}

  - name: a disk that loses a tenth a day alerts, and a steady one does not
    interval: 5m
    input_series:
      - {series: 'pollenmon_disk_free_bytes{station="a"}', values: 20000-10x600}
      - {series: 'pollenmon_disk_free_bytes{station="b"}', values: 20000x600}
    alert_rule_test:
      - eval_time: 2d
        alertname: PollenmonDiskFilling
        exp_alerts:
          - exp_labels: {station: a, severity: warning}
            exp_annotations: {summary: The disk of a will be full within a week}
