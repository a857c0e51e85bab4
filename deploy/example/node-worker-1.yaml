# Only worker-1 applies this file.
subsystems:
  - nqn: nqn.2026-01.io.nvmeof:${NODE_NAME}
    namespaces:
      - nsid: 2
        backend:
          type: file
          path: /var/lib/nvmeof-target/volumes/disk2
          size: 1GiB
