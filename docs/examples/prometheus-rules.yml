# Alerts on the metrics of iolat's probes, traces and registries. They are on what a program waits
# for, and leave out a trace's devices, which serve others too.
groups:
  - name: iolat
    rules:
      # The 99th percentile of the whole fleet, for each kind of operation.
      - record: io_type:iolat_latency_seconds:p99_5m
        expr: >
          histogram_quantile(0.99,
            sum by (le, io_type, measure, layer) (rate(iolat_latency_seconds_bucket[5m])))

      # What was counted in five minutes. A series can appear with its fault already in it, which
      # increase() would miss, so one that is new counts whole.
      #
      # Commits are syncs, and writes too, since a write with O_DSYNC is a commit. Of PostgreSQL's,
      # only those of the log are.
      - record: iolat:commits:increase5m
        expr: >
          (iolat_latency_seconds_bucket{
              le=~"0.000032767|3.2767e-05|0.016777215|.Inf", io_type=~"fsync|commit|write",
              layer!="device", measure!="response", object!~"relation|temp relation|temp file|other", context!="init"}
            unless last_over_time(iolat_latency_seconds_bucket{
              le=~"0.000032767|3.2767e-05|0.016777215|.Inf", io_type=~"fsync|commit|write"}[1h] offset 5m))
          or increase(iolat_latency_seconds_bucket{
              le=~"0.000032767|3.2767e-05|0.016777215|.Inf", io_type=~"fsync|commit|write",
              layer!="device", measure!="response", object!~"relation|temp relation|temp file|other", context!="init"}[5m])
      - record: iolat:stalls:increase5m
        expr: >
          (iolat_stalls_total unless last_over_time(iolat_stalls_total[1h] offset 5m))
          or increase(iolat_stalls_total[5m])
      - record: iolat:storage_errors:increase5m
        expr: >
          (iolat_storage_errors_total unless last_over_time(iolat_storage_errors_total[1h] offset 5m))
          or increase(iolat_storage_errors_total[5m])
      - record: iolat:lost:increase5m
        expr: >
          (iolat_lost_total unless last_over_time(iolat_lost_total[1h] offset 5m))
          or increase(iolat_lost_total[5m])

      # Both limits are bounds of buckets, so nothing is interpolated. What took under 33 us stayed
      # in the page cache, and is left out so that it cannot hide the rest.
      - record: iolat:slow_commits:increase5m
        expr: >
          iolat:commits:increase5m{le="+Inf"} - ignoring (le) iolat:commits:increase5m{le="0.016777215"}
      - alert: SlowSyncs
        expr: >
          max by (job, instance, source) (
            (iolat:slow_commits:increase5m >= 5)
            / (iolat:commits:increase5m{le="+Inf"}
               - ignoring (le) iolat:commits:increase5m{le=~"0.000032767|3.2767e-05"})
          ) > 0.01
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the commits of {{ $labels.source }} on
            {{ $labels.instance }} take over 16.8 ms.

      # One copy can be of gigabytes, and take seconds on a sound disk.
      - alert: Stall
        expr: >
          max by (job, instance, source) (iolat:stalls:increase5m{io_type!="copy", layer!="device"}) > 0
        annotations:
          summary: An operation of {{ $labels.source }} on {{ $labels.instance }} took over a second.

      - alert: StuckOperation
        expr: >
          max by (job, instance, source) (iolat_oldest_in_flight_seconds{io_type!="copy", layer!="device"}) > 1
        annotations:
          summary: >-
            An operation of {{ $labels.source }} on {{ $labels.instance }} has been in flight for
            {{ $value | humanizeDuration }}.

      - alert: StorageErrors
        expr: max by (job, instance, source) (iolat:storage_errors:increase5m{layer!="device"}) > 0
        annotations:
          summary: Operations of {{ $labels.source }} on {{ $labels.instance }} have failed.

      - alert: PartialRecording
        expr: >
          count by (job, instance, source) (
            iolat_partial_coverage == 1
            or iolat:lost:increase5m > 0
            or iolat_warning{warning=~"served-from-cache|not-durable|user-not-recorded"})
        annotations:
          summary: >-
            {{ $labels.source }} on {{ $labels.instance }} does not see all of the I/O, or not the disk.

      # The file's age is taken at the scrape, so the interval of scrapes does not add to it.
      - alert: DeadSource
        expr: >
          count by (job, instance, source) (
            iolat_alive == 0
            or timestamp(iolat_updated_timestamp_seconds) - iolat_updated_timestamp_seconds
               > 2 * iolat_update_interval_seconds + 10)
        annotations:
          summary: "{{ $labels.source }} on {{ $labels.instance }} has stopped counting."

      # A unit that has never started leaves a link to no file, and so has no metric of its own.
      - alert: UnreadableTextfile
        expr: node_textfile_scrape_error == 1
        for: 2m
        annotations:
          summary: The node exporter on {{ $labels.instance }} cannot read a file of metrics.
