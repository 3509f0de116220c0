groups:
  - name: clipwright
    rules:
      # A run that waits or was stopped has no result yet, and bad input is no fault of the service.
      - record: job:agent_runs_finished:increase30m
        expr: >
          sum by (job) (increase(agent_runs_total{status="completed"}[30m]))
          + sum by (job) (increase(agent_failures_total{kind!="bad_input"}[30m]))

      - alert: ClipwrightSuccessLow
        # Under ten runs, a share says little.
        expr: >
          sum by (job) (increase(agent_runs_total{status="completed"}[30m]))
          / (job:agent_runs_finished:increase30m >= 10) < 0.95
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of runs succeeded in the last 30 minutes"

      - alert: ClipwrightBreakerOpen
        expr: max by (job, kind, name) (breaker_open) == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.name }} keeps failing, and is being left alone"

      - alert: ClipwrightSentinelFailing
        expr: max by (case) (sentinel_failing) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The sentinel {{ $labels.case }} fails"

      - alert: ClipwrightSentinelsStopped
        expr: time() - max(sentinel_last_round_timestamp_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: No round of sentinels has ended for an hour

      - alert: ClipwrightDown
        expr: up{job="clipwright"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
