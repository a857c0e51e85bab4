apiVersion: v1
kind: ServiceAccount
metadata:
  name: nvmeof-target
automountServiceAccountToken: false
