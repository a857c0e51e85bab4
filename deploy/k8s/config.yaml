# Every node applies this file, and then node-NAME.yaml if the ConfigMap has one for it.
listeners:
  # The component tcp sets TRANSPORT, and ADVERTISED_ADDRESS to the node's.
  - name: ${TRANSPORT:-rdma}
    transport: ${TRANSPORT:-rdma}
    advertisedAddress: ${ADVERTISED_ADDRESS:-0.0.0.0}
    address: 0.0.0.0
    port: 4420
subsystems:
  - nqn: nqn.2026-01.io.nvmeof:${NODE_NAME}
    # Only the hosts on this list may connect.
    hosts: []
