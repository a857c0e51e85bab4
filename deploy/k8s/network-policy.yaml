# This covers the cluster's network. RDMA traffic bypasses it, and is guarded by each subsystem's list of hosts.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: nvmeof-target
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: nvmeof-target
  # There is no egress rule: the target opens no connection, except to Ceph. docs/ceph.md has the policy for that.
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              nvmeof.io/api-access: "true"
      ports:
        - port: api
        - port: management
    - from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: monitoring
        - namespaceSelector:
            matchLabels:
              nvmeof.io/metrics-access: "true"
      ports:
        - port: management
