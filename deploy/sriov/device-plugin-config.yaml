# For the SR-IOV device plugin without the operator. Set the interface to yours; if the plugin has a configuration
# already, add this resource to it instead. The target needs one virtual function.
apiVersion: v1
kind: ConfigMap
metadata:
  name: sriovdp-config
  namespace: kube-system
data:
  config.json: |
    {
      "resourceList": [
        {
          "resourcePrefix": "openshift.io",
          "resourceName": "nvmeof_rdma",
          "selectors": {"pfNames": ["ens1f0#0-0"], "isRdma": true}
        }
      ]
    }
