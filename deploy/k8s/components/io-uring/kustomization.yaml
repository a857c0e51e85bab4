# Lets storage use io_uring, which the runtime's default seccomp profile blocks.
# COST: the target's container has no seccomp filter. A Localhost profile that adds the three io_uring calls to the
# default is tighter, but must be put on every node.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: nvmeof-target
      spec:
        template:
          spec:
            containers:
              - name: target
                securityContext:
                  seccompProfile:
                    type: Unconfined
