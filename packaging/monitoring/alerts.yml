# SPDX-License-Identifier: GPL-2.0-only
# Prometheus rules for the output of "perfaudit metrics".
groups:
  - name: perfaudit
    rules:
      # A finding has been confirmed in several passes already, so no "for".
      - alert: PerfauditFinding
        expr: perfaudit_findings > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has a {{ $labels.class }} finding"
          description: Run "perfaudit check", and save "perfaudit snapshot" before any reboot.

      - alert: PerfauditMappingsRefused
        expr: increase(perfaudit_refusals_total[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} refused to map a perf buffer"
          description: Run "perfaudit why".

      # The sum also falls, when an event is closed.
      - alert: PerfauditRecordsDropped
        expr: perfaudit_dropped_records > min_over_time(perfaudit_dropped_records[15m])
        labels:
          severity: info
        annotations:
          summary: "a perf ring on {{ $labels.instance }} is dropping records"
          description: Run "perfaudit" to see whose.

      - alert: PerfauditThrottled
        expr: perfaudit_throttled_events > 0
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} throttles a profiler"
          description: Run "perfaudit" to see which.

      # One ordinary "perf record" takes the whole allowance while it runs.
      - alert: PerfauditAllowanceSpent
        expr: perfaudit_user_charged_bytes / (perfaudit_user_allowance_bytes > 0) >= 0.9
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "uid {{ $labels.uid }} on {{ $labels.instance }} has spent its perf allowance"
          description: Further buffers count against RLIMIT_MEMLOCK. Run "perfaudit list buffers".

      # A leak raises the floor again and again. A burst does not raise it, and
      # a new profiler raises it once.
      - record: instance:perfaudit_events:sum
        expr: sum without (kind, origin) (perfaudit_events)
      - alert: PerfauditEventsGrowing
        expr: |
          min_over_time(instance:perfaudit_events:sum[1h])
            > min_over_time(instance:perfaudit_events:sum[1h] offset 1h) + 100
        for: 3h
        labels:
          severity: warning
        annotations:
          summary: "perf events on {{ $labels.instance }} have been piling up for hours"
          description: Run "perfaudit" to see who holds them.

      - alert: PerfauditViewIncomplete
        expr: |
          perfaudit_view_complete == 0
            or max without (verdict) (perfaudit_verdict{verdict="inconclusive"}) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "perfaudit cannot see all of {{ $labels.instance }}"
          description: Read /sys/kernel/debug/perfaudit/status.

      - alert: PerfauditDown
        expr: perfaudit_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "perfaudit cannot read its module on {{ $labels.instance }}"
          description: Run "journalctl -u perfaudit-metrics" for the cause.

      - alert: PerfauditStale
        expr: time() - perfaudit_snapshot_timestamp_seconds > 600
        labels:
          severity: warning
        annotations:
          summary: "perfaudit's metrics on {{ $labels.instance }} are out of date"
          description: Run "systemctl status perfaudit-metrics.timer".
