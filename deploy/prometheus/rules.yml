groups:
  - name: pollenmon
    rules:
      - alert: PollenmonUnreachable
        expr: up{job="pollenmon"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: PollenmonStopped
        expr: pollenmon_running == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The daemon of {{ $labels.station }} is not running"

      - alert: PollenmonFault
        expr: >
          pollenmon_condition{severity="fault"}
          unless on (instance, station) (pollenmon_mode{mode="maintenance"} or pollenmon_running == 0)
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.station }} has the fault {{ $labels.code }}"

      - alert: PollenmonWarning
        expr: pollenmon_condition{severity="warning"} and on (instance, station) pollenmon_mode{mode="running"}
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.station }} has the warning {{ $labels.code }}"

      - alert: PollenmonDataStale
        expr: pollenmon_data_stale == 1 and on (instance, station) pollenmon_mode{mode="running"}
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.station }} has missed a sample"

      - alert: PollenmonLeftPaused
        expr: pollenmon_mode{mode!="running"}
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.station }} has not measured for six hours: its mode is {{ $labels.mode }}"

      - alert: PollenmonDiskFilling
        expr: predict_linear(pollenmon_disk_free_bytes[1d], 7 * 86400) < 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.station }} will be full within a week"

      - alert: PollenmonAvailabilityLow
        expr: pollenmon_availability < 0.9
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.station }} has values for under 90 % of the last day"
