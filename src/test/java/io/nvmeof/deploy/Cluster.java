package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A real etcd and kube-apiserver on loopback, with RBAC and the default admission. It has no controller and no node. */
final class Cluster implements AutoCloseable {
    private final Path folder;
    private final int port;
    private final Program etcd;
    private final Program apiServer;

    Cluster(Path folder) throws IOException, NoSuchAlgorithmException {
        this.folder = folder;
        String etcdPath = Program.tool("etcd");
        String apiServerPath = Program.tool("kube-apiserver");
        List<Integer> ports = FreePorts.find(3);
        port = ports.get(0);
        String clients = "http://127.0.0.1:" + ports.get(1);
        String peers = "http://127.0.0.1:" + ports.get(2);
        String token = UUID.randomUUID().toString();
        Path tokens = TextFiles.write(folder.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
        Path signingKey = TextFiles.write(folder.resolve("signing.key"), newKey());
        TextFiles.write(folder.resolve("kubeconfig"), """
                apiVersion: v1
                kind: Config
                clusters: [{name: lab, cluster: {server: "https://127.0.0.1:%d", certificate-authority: "%s"}}]
                users: [{name: admin, user: {token: "%s"}}]
                contexts: [{name: lab, context: {cluster: lab, user: admin}}]
                current-context: lab
                """.formatted(port, certificate(), token));

        etcd = Program.start(
                Map.of(),
                etcdPath,
                "--data-dir=" + folder.resolve("etcd"),
                "--unsafe-no-fsync",
                "--listen-client-urls=" + clients,
                "--advertise-client-urls=" + clients,
                "--listen-peer-urls=" + peers,
                "--initial-advertise-peer-urls=" + peers,
                "--initial-cluster=default=" + peers);
        apiServer = Program.start(
                Map.of(),
                apiServerPath,
                "--etcd-servers=" + clients,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--secure-port=" + port,
                "--cert-dir=" + certificate().getParent(),
                "--service-cluster-ip-range=192.0.2.0/24",
                "--token-auth-file=" + tokens,
                "--authorization-mode=RBAC",
                "--allow-privileged",
                "--service-account-issuer=https://127.0.0.1",
                "--service-account-key-file=" + signingKey,
                "--service-account-signing-key-file=" + signingKey);
    }

    /** Waits until it serves, and adds the custom resources. */
    void prepare() {
        Wait.until("the API server is ready")
                .failFast(() -> {
                    etcd.requireRunning();
                    apiServer.requireRunning();
                })
                .until(() -> kubectl("get", "--raw=/readyz").succeeded());
        List<JsonNode> definitions =
                TextFiles.parseYaml(TextFiles.read(Path.of("src/test/resources/deploy/custom-resources.yaml"))).stream()
                        .map(Cluster::definitionOf)
                        .toList();
        create(Map.of("apiVersion", "v1", "kind", "List", "items", definitions)).orThrow();
        Wait.until("the custom resources are served", () -> {
            String served = kubectl("api-resources", "--output=name").out();
            return definitions.stream()
                    .allMatch(definition ->
                            served.contains(definition.at("/metadata/name").asText()));
        });
    }

    int port() {
        return port;
    }

    Path certificate() {
        return folder.resolve("certificates/apiserver.crt");
    }

    Result kubectl(Object... arguments) {
        return Program.run(
                Program.tool("kubectl"),
                "--kubeconfig=" + folder.resolve("kubeconfig"),
                "--cache-dir=" + folder.resolve("cache"),
                List.of(arguments));
    }

    /** An unknown field, a field given twice, or a warning is a failure. */
    Result apply(Object... arguments) {
        return kubectl("apply", "--validate=strict", "--warnings-as-errors", List.of(arguments));
    }

    Result create(Object object, String... options) {
        Path file = TextFiles.write(folder.resolve("object.json"), Json.write(object));
        return kubectl("create", "--validate=strict", "--output=json", "--filename=" + file, List.of(options));
    }

    @Override
    public void close() {
        apiServer.close();
        etcd.close();
    }

    private static JsonNode definitionOf(JsonNode shape) {
        String plural = shape.path("plural").asText();
        return Json.parse("""
                {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                 "metadata": {"name": "%1$s.%2$s"},
                 "spec": {"group": "%2$s", "scope": "Namespaced", "names": {"plural": "%1$s", "kind": %3$s},
                  "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema":
                   {"type": "object", "required": ["spec"], "properties": {"spec": %4$s}}}}]}}
                """.formatted(plural, shape.path("group").asText(), shape.path("kind"), shape.path("spec")));
    }

    private static String newKey() throws NoSuchAlgorithmException {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(Base64.getMimeEncoder().encodeToString(key));
    }
}
