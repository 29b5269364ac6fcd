# Example rules for the metrics of `iolat report --format prometheus`.
groups:
  - name: iolat
    rules:
      # The 99th percentile of the whole fleet, for each kind of operation.
      - record: io_type:iolat_latency_seconds:p99_5m
        expr: >
          histogram_quantile(0.99,
            sum by (le, io_type, measure) (rate(iolat_latency_seconds_bucket[5m])))

      # 0.016777215 is a bucket's bound, so the share is exact and not interpolated.
      - alert: SlowSyncs
        expr: >
          sum by (instance) (rate(iolat_latency_seconds_bucket{io_type="fsync",le="0.016777215"}[5m]))
          / sum by (instance) (rate(iolat_latency_seconds_bucket{io_type="fsync",le="+Inf"}[5m]))
          < 0.99
        for: 10m
        annotations:
          summary: Over 1% of syncs on {{ $labels.instance }} take more than 16.8 ms.

      - alert: StuckOperation
        expr: iolat_oldest_in_flight_seconds > 30
        for: 1m
        annotations:
          summary: An operation on {{ $labels.instance }} has been in flight for over 30 s.
