# promtool test rules alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: only the job that fails often, by its own fault, in enough runs
    interval: 1m
    input_series:
      - {series: 'agent_runs_total{job="failing", status="completed"}', values: 0+94x40}
      - {series: 'agent_failures_total{job="failing", kind="unavailable"}', values: 0+6x40}
      - {series: 'agent_runs_total{job="well", status="completed"}', values: 0+96x40}
      - {series: 'agent_runs_total{job="well", status="waiting"}', values: 0+50x40}
      - {series: 'agent_failures_total{job="well", kind="failed"}', values: 0+4x40}
      - {series: 'agent_failures_total{job="well", kind="bad_input"}', values: 0+50x40}
      - {series: 'agent_runs_total{job="quiet", status="completed"}', values: 0x20 1x20}
      - {series: 'agent_failures_total{job="quiet", kind="failed"}', values: 0x20 1x20}
    alert_rule_test:
      - {eval_time: 3m, alertname: ClipwrightSuccessLow}
      - eval_time: 35m
        alertname: ClipwrightSuccessLow
        exp_alerts:
          - exp_labels: {job: failing, severity: critical}
            exp_annotations: {summary: 94% of runs succeeded in the last 30 minutes}

  - name: a breaker that stays open, and not one that closes at once
    interval: 1m
    input_series:
      - {series: 'breaker_open{job="clipwright", kind="model", name="openai:large"}', values: 0 1 1 1 1 0}
      - {series: 'breaker_open{job="clipwright", kind="tool", name="refund"}', values: 0 0 0 0 1 0}
    alert_rule_test:
      - eval_time: 4m
        alertname: ClipwrightBreakerOpen
        exp_alerts:
          - exp_labels: {job: clipwright, kind: model, name: "openai:large", severity: warning}
            exp_annotations: {summary: "The model openai:large keeps failing, and is being left alone"}
      - {eval_time: 5m, alertname: ClipwrightBreakerOpen}

  - name: sentinels that fail, recover and stop
    interval: 1m
    input_series:
      - {series: 'sentinel_failing{case="cut"}', values: 0 1 1 1 0}
      - {series: 'sentinel_failing{case="ask"}', values: 0x4}
      - {series: sentinel_last_round_timestamp_seconds, values: 0+60x4 240x70}
    alert_rule_test:
      - eval_time: 3m
        alertname: ClipwrightSentinelFailing
        exp_alerts:
          - exp_labels: {case: cut, severity: critical}
            exp_annotations: {summary: The sentinel cut fails}
      - {eval_time: 4m, alertname: ClipwrightSentinelFailing}
      - {eval_time: 60m, alertname: ClipwrightSentinelsStopped}
      - eval_time: 70m
        alertname: ClipwrightSentinelsStopped
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: No round of sentinels has ended for an hour}

  - name: a service that stays down, and not a restart
    interval: 1m
    input_series:
      - {series: 'up{job="clipwright", instance="a"}', values: 1 0 1 0 0 0}
    alert_rule_test:
      - {eval_time: 1m, alertname: ClipwrightDown}
      - eval_time: 5m
        alertname: ClipwrightDown
        exp_alerts:
          - exp_labels: {job: clipwright, instance: a, severity: critical}
            exp_annotations: {summary: a cannot be scraped}
