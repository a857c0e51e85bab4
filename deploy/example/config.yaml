# Every node applies this file.
listeners:
  # The component tcp sets TRANSPORT, and ADVERTISED_ADDRESS to the node's.
  - name: ${TRANSPORT:-rdma}
    transport: ${TRANSPORT:-rdma}
    advertisedAddress: ${ADVERTISED_ADDRESS:-0.0.0.0}
    address: 0.0.0.0
    port: 4420
subsystems:
  - nqn: nqn.2026-01.io.nvmeof:${NODE_NAME}
    # What /etc/nvme/hostnqn holds on each host that may connect.
    hosts:
      - nqn.2026-01.com.example:host-1
    namespaces:
      - nsid: 1
        backend:
          type: file
          path: /var/lib/nvmeof-target/volumes/disk1
          size: 10GiB
