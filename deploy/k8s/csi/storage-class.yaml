apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: nvmeof
provisioner: csi.nvmeof.io
parameters:
  pool: default
  # Or tcp, or "rdma, tcp" where some nodes have no RDMA.
  transports: rdma
  csi.storage.k8s.io/fstype: ext4
allowVolumeExpansion: true
# The volume is made in the zone of the node that its first pod gets.
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
