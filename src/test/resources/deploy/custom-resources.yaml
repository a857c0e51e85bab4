# The shapes of the custom resources in deploy/, for an API server that has none of their operators. Each lists only the
# fields that the manifests use, so a new field has to be looked up in the operator's own definition and added here.
group: sriovnetwork.openshift.io
kind: SriovNetworkPoolConfig
plural: sriovnetworkpoolconfigs
spec:
  type: object
  properties:
    maxUnavailable: {x-kubernetes-int-or-string: true}
    rdmaMode: {type: string, enum: [shared, exclusive]}
    nodeSelector:
      type: object
      properties:
        matchLabels: {type: object, additionalProperties: {type: string}}
---
group: sriovnetwork.openshift.io
kind: SriovNetworkNodePolicy
plural: sriovnetworknodepolicies
spec:
  type: object
  required: [resourceName, nodeSelector, nicSelector, numVfs]
  properties:
    resourceName: {type: string, pattern: '^\w+$'}
    nodeSelector: {type: object, additionalProperties: {type: string}}
    nicSelector:
      type: object
      properties:
        pfNames: {type: array, items: {type: string}}
    numVfs: {type: integer, minimum: 0}
    mtu: {type: integer, minimum: 1}
    deviceType: {type: string, enum: [netdevice, vfio-pci]}
    isRdma: {type: boolean}
---
group: monitoring.coreos.com
kind: PodMonitor
plural: podmonitors
spec:
  type: object
  required: [selector]
  properties:
    selector:
      type: object
      properties:
        matchLabels: {type: object, additionalProperties: {type: string}}
    podMetricsEndpoints:
      type: array
      items:
        type: object
        properties:
          port: {type: string}
          path: {type: string}
          interval: {type: string, pattern: '^\d+[smh]$'}
          relabelings:
            type: array
            items:
              type: object
              properties:
                action: {type: string, enum: [replace, keep, drop]}
                sourceLabels: {type: array, items: {type: string}}
                targetLabel: {type: string}
                replacement: {type: string}
---
group: monitoring.coreos.com
kind: PrometheusRule
plural: prometheusrules
spec:
  type: object
  properties:
    groups:
      type: array
      items:
        type: object
        required: [name]
        properties:
          name: {type: string}
          rules:
            type: array
            items:
              type: object
              required: [expr]
              properties:
                alert: {type: string}
                expr: {type: string}
                for: {type: string, pattern: '^\d+[smh]$'}
                labels: {type: object, additionalProperties: {type: string}}
                annotations: {type: object, additionalProperties: {type: string}}
