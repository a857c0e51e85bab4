# For "promtool test rules". AlertsTest puts rules.yaml beside a copy of this file.
# In each case node a has the fault, and node b has something like it that must raise no alert.
rule_files: [rules.yaml]
tests:
  - name: a target that stops answering, or whose pod is gone; not one that is upgraded
    interval: 1m
    input_series:
      - {series: 'up{job="nvmeof-target", instance="a"}', values: 1 1 0x10}
      - {series: 'up{job="nvmeof-target", instance="gone"}', values: 1 1 stale}
      - {series: 'up{job="nvmeof-target", instance="b", pod="old"}', values: 1 1 stale}
      - {series: 'up{job="nvmeof-target", instance="b", pod="new"}', values: _ _ _ 0 1x8}
      - {series: 'up{job="other", instance="c"}', values: 0x12}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
    alert_rule_test:
      - alertname: NvmeofTargetDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: The target on a does not answer
              runbook: &down Read the pod's events and its last log. Hosts drop their disks once ctrl_loss_tmo has run out.
          - exp_labels: {instance: gone, severity: critical}
            exp_annotations:
              summary: The target on gone does not answer
              runbook: *down

  - name: a listener that waits; not one that heals
    interval: 1m
    input_series:
      - {series: 'nvmeof_listener_reachable{instance="a", listener="rdma"}', values: 1 0 0 0 1}
      - {series: 'nvmeof_listener_reachable{instance="b", listener="rdma"}', values: 1 0 1 0 1}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 3m
        exp_samples: [{labels: '{alertname="NvmeofListenerWaiting", instance="a"}', value: 1}]
      - {expr: *firing, eval_time: 4m, exp_samples: []}

  - name: a device that stays away; not one that resets
    interval: 1m
    input_series:
      - {series: 'nvmeof_devices{instance="a", state="lost"}', values: 0 1 1 0}
      - {series: 'nvmeof_devices{instance="b", state="lost"}', values: 0 0 1 0}
      - {series: 'nvmeof_devices{instance="b", state="active"}', values: 1 1 1 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: [{labels: '{alertname="NvmeofDeviceGone", instance="a"}', value: 1}]
      - {expr: *firing, eval_time: 3m, exp_samples: []}

  - name: a device that cannot be used; not a spare port with no cable
    interval: 1m
    input_series:
      - {series: 'nvmeof_devices{instance="a", state="unusable"}', values: 1x3}
      - {series: 'nvmeof_devices{instance="a", state="failed"}', values: 1x3}
      - {series: 'nvmeof_devices{instance="b", state="down"}', values: 1x3}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: [{labels: '{alertname="NvmeofDeviceUnusable", instance="a"}', value: 2}]

  - name: one host that is refused every 10 s; not a burst
    interval: 1m
    input_series:
      - {series: 'nvmeof_events_total{instance="a", type="connect_refused"}', values: 0+6x20}
      - {series: 'nvmeof_events_total{instance="b", type="connect_refused"}', values: 0x11 500x9}
      - {series: 'nvmeof_events_total{instance="b", type="controller_connected"}', values: 0+60x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="NvmeofConnectsRejected", instance="a"}', value: 1}]

  - name: one storage error, also in a namespace's first command; not an old one, nor a restart
    interval: 1m
    input_series:
      - series: 'nvmeof_namespace_storage_errors_total{instance="a", subsystem="s", nsid="1", operation="write"}'
        values: 0x19 1x20
      - series: 'nvmeof_namespace_storage_errors_total{instance="a", subsystem="s", nsid="2", operation="read"}'
        values: _x20 1x20
      - series: 'nvmeof_namespace_storage_errors_total{instance="b", subsystem="s", nsid="1", operation="write"}'
        values: 7x18 0x20
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="NvmeofIoErrors", instance="a"}', value: 2}]
      - {expr: *firing, eval_time: 35m, exp_samples: []}

  - name: a backend that stays away; not one that comes late
    interval: 1m
    input_series:
      - {series: 'nvmeof_namespace_available{instance="a", subsystem="s", nsid="1"}', values: 0 0 0}
      - {series: 'nvmeof_namespace_available{instance="b", subsystem="s", nsid="1"}', values: 0 0 1}
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples: [{labels: '{alertname="NvmeofNamespaceUnavailable", instance="a"}', value: 1}]

  - name: 2% of slow reads; not 0.5%, a namespace that is nearly idle, or slow flushes
    interval: 1m
    input_series:
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="a", operation="read", le="0.065536"}', values: 0+980x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="a", operation="read", le="0.262144"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="a", operation="read", le="+Inf"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_count{instance="a", operation="read"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="b", operation="read", le="0.065536"}', values: 0+995x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="b", operation="read", le="0.262144"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="b", operation="read", le="+Inf"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_count{instance="b", operation="read"}', values: 0+1000x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="b", operation="flush", le="0.262144"}', values: 0+500x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="b", operation="flush", le="+Inf"}', values: 0+500x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="idle", operation="read", le="0.065536"}', values: 0x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="idle", operation="read", le="0.262144"}', values: 0+2x15}
      - {series: 'nvmeof_namespace_latency_seconds_bucket{instance="idle", operation="read", le="+Inf"}', values: 0+2x15}
      - {series: 'nvmeof_namespace_latency_seconds_count{instance="idle", operation="read"}', values: 0+2x15}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 12m
        exp_samples: [{labels: '{alertname="NvmeofLatencyHigh", instance="a"}', value: 1}]

  - name: a pool that is nearly full; not one with room, or with no volume
    interval: 1m
    input_series:
      - {series: 'nvmeof_pool_free_bytes{instance="a", pool="full"}', values: 10x6}
      - {series: 'nvmeof_pool_capacity_bytes{instance="a", pool="full"}', values: 100x6}
      - {series: 'nvmeof_pool_volumes{instance="a", pool="full"}', values: 1x6}
      - {series: 'nvmeof_pool_free_bytes{instance="a", pool="roomy"}', values: 20x6}
      - {series: 'nvmeof_pool_capacity_bytes{instance="a", pool="roomy"}', values: 100x6}
      - {series: 'nvmeof_pool_volumes{instance="a", pool="roomy"}', values: 1x6}
      - {series: 'nvmeof_pool_free_bytes{instance="a", pool="unused"}', values: 10x6}
      - {series: 'nvmeof_pool_capacity_bytes{instance="a", pool="unused"}', values: 100x6}
      - {series: 'nvmeof_pool_volumes{instance="a", pool="unused"}', values: 0x6}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="NvmeofPoolFilling", instance="a"}', value: 1}]

  - name: a write to the state folder that has just failed; not one of long ago
    interval: 1m
    input_series:
      - {series: 'nvmeof_state_write_failures_total{instance="a"}', values: 0 0 0 1 1}
      - {series: 'nvmeof_state_write_failures_total{instance="b"}', values: 3x4}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: [{labels: '{alertname="NvmeofStateNotStored", instance="a"}', value: 1}]

  - name: a file that stays refused; not one that is mended
    interval: 1m
    input_series:
      - {series: 'nvmeof_config_file_refused{instance="a"}', values: 1x5}
      - {series: 'nvmeof_config_file_refused{instance="b"}', values: 1 1 1 0 0 0}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="NvmeofConfigRefused", instance="a"}', value: 1}]

  - name: a drain that was forgotten; not one that has ended
    interval: 1m
    input_series:
      - {series: 'nvmeof_drained{instance="a"}', values: 1x65}
      - {series: 'nvmeof_drained{instance="b"}', values: 1x30 0x35}
      - {series: 'nvmeof_hosts_suspended{instance="a"}', values: 0x65}
      - {series: 'nvmeof_hosts_suspended{instance="b"}', values: 0x65}
    promql_expr_test:
      - expr: *firing
        eval_time: 61m
        exp_samples: [{labels: '{alertname="NvmeofHostsWaiting", instance="a"}', value: 1}]
