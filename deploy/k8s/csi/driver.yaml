apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: csi.nvmeof.io
spec:
  # Attaching is what lets one node in, and detaching is what fences it.
  attachRequired: true
  fsGroupPolicy: File
  volumeLifecycleModes: [Persistent]
