# docs/runbook.md says more about each alert. For a Prometheus without the operator, make a rule file with
#   sed '1,/^spec:/d' alerts.yaml
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: nvmeof-target
spec:
  groups:
    - name: nvmeof-target
      rules:
        # A pod that cannot be scheduled has no "up" series at all, so this looks back for those that had one.
        - alert: NvmeofTargetDown
          expr: >-
            group by (instance) (max_over_time(up{job="nvmeof-target"}[6h]))
            unless on (instance) up{job="nvmeof-target"} == 1
          for: 3m
          labels:
            severity: critical
          annotations:
            summary: "The target on {{ $labels.instance }} does not answer"
            runbook: Read the pod's events and its last log. Hosts drop their disks once ctrl_loss_tmo has run out.

        - alert: NvmeofListenerWaiting
          expr: nvmeof_listener_reachable == 0
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: "No host can reach listener {{ $labels.listener }} on {{ $labels.instance }}"
            runbook: GET /listeners gives the reason. Bring back the address, device or link; it binds by itself.

        - alert: NvmeofDeviceGone
          expr: nvmeof_devices{state="lost"} > 0
          for: 1m
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.instance }} has lost an RDMA device"
            runbook: Read the node's kernel log. If the device is back on the node, delete the pod to get it.

        - alert: NvmeofDeviceUnusable
          expr: nvmeof_devices{state=~"unusable|failed"} > 0
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: "An RDMA device on {{ $labels.instance }} is {{ $labels.state }}"
            runbook: GET /devices gives the reason. Most often the memlock limit is too low, or IPC_LOCK is missing.

        # One host that retries every 10 s, as Linux does, is twice this rate.
        - alert: NvmeofConnectsRejected
          expr: sum by (instance) (rate(nvmeof_events_total{type="connect_refused"}[5m])) > 0.05
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} keeps refusing connections"
            runbook: GET /events names the host and the reason. Allow the host, raise the limit, or stop the host.

        # A counter appears with its first command, and increase() does not see that first value.
        - alert: NvmeofIoErrors
          expr: |-
            sum by (instance, subsystem, nsid) (
              increase(nvmeof_namespace_storage_errors_total[10m]) > 0
              or (nvmeof_namespace_storage_errors_total > 0 unless nvmeof_namespace_storage_errors_total offset 10m)
            )
          labels:
            severity: critical
          annotations:
            summary: "Storage fails for namespace {{ $labels.nsid }} of {{ $labels.subsystem }} on {{ $labels.instance }}"
            runbook: GET /events gives the error. Check free space and the disk; the status says if it must be reopened.

        - alert: NvmeofNamespaceUnavailable
          expr: nvmeof_namespace_available == 0
          for: 2m
          labels:
            severity: critical
          annotations:
            summary: "Namespace {{ $labels.nsid }} of {{ $labels.subsystem }} on {{ $labels.instance }} has no backend"
            runbook: Restore its file or device. If its status says so, reopen it or adopt the restored file.

        - alert: NvmeofPoolFilling
          expr: nvmeof_pool_free_bytes < 0.15 * nvmeof_pool_capacity_bytes and nvmeof_pool_volumes > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "Pool {{ $labels.pool }} on {{ $labels.instance }} has less than 15% free"
            runbook: Delete snapshots or volumes, or add space. Hosts' writes fail once it is full.

        # The threshold is a bucket's bound. A namespace that is nearly idle has too few commands to judge.
        - alert: NvmeofLatencyHigh
          expr: |-
            histogram_quantile(0.99, sum by (instance, subsystem, nsid, le) (
              rate(nvmeof_namespace_latency_seconds_bucket{operation=~"read|write"}[5m]))) > 0.065536
            and sum by (instance, subsystem, nsid) (
              rate(nvmeof_namespace_latency_seconds_count{operation=~"read|write"}[5m])) > 1
          for: 10m
          labels:
            severity: warning
          annotations:
            summary: "Namespace {{ $labels.nsid }} of {{ $labels.subsystem }} on {{ $labels.instance }} is slow"
            runbook: The dashboard's "Where a command's time goes" tells storage from the network and from waiting.

        - alert: NvmeofStateNotStored
          expr: increase(nvmeof_state_write_failures_total[10m]) > 0
          labels:
            severity: critical
          annotations:
            summary: "{{ $labels.instance }} cannot write to its state folder"
            runbook: GET /events gives the file and the cause. Make room, or mend the file system.

        - alert: NvmeofConfigRefused
          expr: nvmeof_config_file_refused == 1
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} refuses its configuration file"
            runbook: /q/health/ready names the file and the field. The configuration from before still serves.

        - alert: NvmeofHostsWaiting
          expr: nvmeof_drained + nvmeof_hosts_suspended > 0
          for: 1h
          labels:
            severity: warning
          annotations:
            summary: "{{ $labels.instance }} is drained, or has a suspended host"
            runbook: nvmeof audit says who did it. If it was forgotten, run nvmeof drain --undo or nvmeof resume.
