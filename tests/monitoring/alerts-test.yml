# SPDX-License-Identifier: GPL-2.0-only
# For "promtool test rules". In each group the instance "ill" must raise the
# alert, and the others must not.
rule_files:
  - ../../packaging/monitoring/alerts.yml
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'perfaudit_findings{instance="ill",class="user-drift"}', values: 0 0 1 }
      - { series: 'perfaudit_findings{instance="well",class="user-drift"}', values: 0 0 0 }
    alert_rule_test:
      - { eval_time: 1m, alertname: PerfauditFinding }
      - eval_time: 2m
        alertname: PerfauditFinding
        exp_alerts:
          - exp_labels: { instance: ill, class: user-drift, severity: warning }
            exp_annotations:
              summary: ill has a user-drift finding
              description: Run "perfaudit check", and save "perfaudit snapshot" before any reboot.
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: [{ labels: '{alertname="PerfauditFinding",instance="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'perfaudit_refusals_total{instance="ill"}', values: 5+0x20 6+0x9 }
      - { series: 'perfaudit_refusals_total{instance="long ago"}', values: 0 5+0x29 }
      - { series: 'perfaudit_refusals_total{instance="reloaded"}', values: 5+0x20 0+0x9 }
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{ labels: '{alertname="PerfauditMappingsRefused",instance="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'perfaudit_dropped_records{instance="ill"}', values: 0+5x20 }
      - { series: 'perfaudit_dropped_records{instance="long ago"}', values: 9+0x20 }
      - { series: 'perfaudit_throttled_events{instance="ill"}', values: 1+0x20 }
      - { series: 'perfaudit_throttled_events{instance="one run"}', values: 0+0x15 1+0x5 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="PerfauditRecordsDropped",instance="ill"}', value: 1 }
          - { labels: '{alertname="PerfauditThrottled",instance="ill"}', value: 1 }

  - interval: 1m
    input_series:
      - { series: 'perfaudit_user_charged_bytes{instance="ill",uid="1"}', values: 95+0x70 }
      - { series: 'perfaudit_user_allowance_bytes{instance="ill",uid="1"}', values: 100+0x70 }
      - { series: 'perfaudit_user_charged_bytes{instance="one run",uid="1"}', values: 0+0x40 100+0x30 }
      - { series: 'perfaudit_user_allowance_bytes{instance="one run",uid="1"}', values: 100+0x70 }
      - { series: 'perfaudit_user_charged_bytes{instance="no allowance",uid="1"}', values: 5+0x70 }
      - { series: 'perfaudit_user_allowance_bytes{instance="no allowance",uid="1"}', values: 0+0x70 }
    promql_expr_test:
      - expr: *firing
        eval_time: 70m
        exp_samples: [{ labels: '{alertname="PerfauditAllowanceSpent",instance="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'perfaudit_events{instance="ill",kind="uprobe"}', values: 0+3x300 }
      - { series: 'perfaudit_events{instance="ill",kind="software"}', values: 8+0x300 }
      - { series: 'perfaudit_events{instance="new agent",kind="cpu"}', values: 8+0x60 9000+0x240 }
    promql_expr_test:
      - expr: count by (alertname, instance) (count_over_time(ALERTS{alertstate="firing"}[5h]))
        eval_time: 5h
        exp_samples: [{ labels: '{alertname="PerfauditEventsGrowing",instance="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'perfaudit_view_complete{instance="ill"}', values: 0+0x20 }
      - { series: 'perfaudit_verdict{instance="ill",verdict="inconclusive"}', values: 0 1 0 1 0 1 0 1 0 1 0 1+0x9 }
      - { series: 'perfaudit_view_complete{instance="ill too"}', values: 1 0 1 0 1 0 1 0 1 0 1+0x10 }
      - { series: 'perfaudit_verdict{instance="ill too",verdict="inconclusive"}', values: 1+0x20 }
      - { series: 'perfaudit_view_complete{instance="recovered"}', values: 0+0x9 1+0x10 }
      - { series: 'perfaudit_verdict{instance="recovered",verdict="clean"}', values: 1+0x20 }
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="PerfauditViewIncomplete",instance="ill"}', value: 1 }
          - { labels: '{alertname="PerfauditViewIncomplete",instance="ill too"}', value: 1 }

  - interval: 1m
    input_series:
      - { series: 'perfaudit_up{instance="ill"}', values: 0+0x15 }
      - { series: 'perfaudit_up{instance="upgrading"}', values: 1+0x12 0+0x2 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PerfauditDown",instance="ill"}', value: 1 }]

  - interval: 1m
    input_series:
      - { series: 'perfaudit_snapshot_timestamp_seconds{instance="ill"}', values: 0+0x15 }
      - { series: 'perfaudit_snapshot_timestamp_seconds{instance="well"}', values: 0+60x15 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{ labels: '{alertname="PerfauditStale",instance="ill"}', value: 1 }]
