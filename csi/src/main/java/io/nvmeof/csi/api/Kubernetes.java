package io.nvmeof.csi.api;

import static io.grpc.Status.Code.FAILED_PRECONDITION;
import static io.grpc.Status.Code.UNAVAILABLE;
import static io.nvmeof.csi.api.Calls.refuse;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The two things that the driver reads from the cluster, as its pod's service account. */
@Singleton
public final class Kubernetes {
    private static final Path ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    private @Nullable Rest rest;

    public String zoneOf(String node) {
        return get("/api/v1/nodes/" + node)
                .path("metadata")
                .path("labels")
                .path("topology.kubernetes.io/zone")
                .asText(Zones.NONE);
    }

    /** The EndpointSlices of a Service in this pod's namespace. */
    public JsonNode slicesOf(String service) {
        try {
            return get(
                    "/apis/discovery.k8s.io/v1/namespaces/%s/endpointslices?labelSelector=kubernetes.io%%2Fservice-name%%3D%s"
                            .formatted(
                                    Files.readString(ACCOUNT.resolve("namespace"))
                                            .strip(),
                                    service));
        } catch (IOException e) {
            throw refuse(FAILED_PRECONDITION, "outside Kubernetes, set NVMEOF_CSI_TARGETS: " + e);
        }
    }

    public static URI address(String scheme, String host, int port) {
        return URI.create(scheme + "://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
    }

    private JsonNode get(String path) {
        String host = System.getenv("KUBERNETES_SERVICE_HOST");
        if (host == null) {
            throw refuse(
                    FAILED_PRECONDITION,
                    "outside Kubernetes, set NVMEOF_CSI_TARGETS for a controller and NVMEOF_CSI_ZONE for a node");
        }
        Rest.Answer answer = rest().send(
                        "GET",
                        address(
                                        "https",
                                        host,
                                        Integer.parseInt(
                                                System.getenv().getOrDefault("KUBERNETES_SERVICE_PORT", "443")))
                                .resolve(path),
                        null,
                        Map.of());
        if (answer.status() != 200) {
            throw refuse(
                    UNAVAILABLE,
                    "Kubernetes answered " + answer.status() + ": "
                            + answer.body().path("message").asText());
        }
        return answer.body();
    }

    private synchronized Rest rest() {
        if (rest == null) {
            rest = new Rest(ACCOUNT.resolve("token"), Optional.of(ACCOUNT.resolve("ca.crt")));
        }
        return rest;
    }
}
