apiVersion: v1
kind: Namespace
metadata:
  name: nvmeof-target
  labels:
    # The baseline level allows neither IPC_LOCK nor a hostPath volume. The pod itself is not privileged.
    pod-security.kubernetes.io/enforce: privileged
