# shellcheck shell=bash disable=SC2034
# What the control plane, outside the guest, and the node, inside it, must agree on.

node_name=worker-1
node_address=10.0.2.15

# The Service "kubernetes" gets the first address of the range. That lies on the guest's own network, where QEMU joins
# it to the API server, so pods reach it with no kube-proxy.
service_range=10.0.2.96/28
api_address=10.0.2.97

# write_kubeconfig FILE SERVER CERTIFICATE TOKEN
write_kubeconfig() {
  cat >"$1" <<END
apiVersion: v1
kind: Config
clusters: [{name: lab, cluster: {server: "$2", certificate-authority: "$3"}}]
users: [{name: lab, user: {token: "$4"}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
current-context: lab
END
}
