package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manifests, against a real API server. */
@ExtendWith(ClusterExtension.class)
class ManifestsCheck {
    private static final Path BASE = Path.of("deploy/k8s");
    private static final Set<String> PRIVILEGED = Set.of("raw-block", "soft-roce");

    private final Cluster cluster;

    @TempDir
    Path folder;

    ManifestsCheck(Cluster cluster) {
        this.cluster = cluster;
    }

    static Stream<List<String>> components() {
        Stream<List<String>> alone = Stream.of(
                        BASE.resolve("components").toFile().listFiles())
                .map(File::getName)
                .sorted()
                .map(List::of);
        return Stream.concat(
                alone,
                Stream.of(
                        List.of("replace-pod", "prometheus", "io-uring", "raw-block"),
                        List.of("prometheus", "raw-block", "soft-roce", "replace-pod")));
    }

    @Test
    void theBaseIsAcceptedAndItsPodIsAdmitted() {
        cluster.apply("--kustomize", BASE).orThrow();

        assertThat(admit(Manifests.of(BASE)).at("/status/qosClass").asText()).isEqualTo("Guaranteed");
    }

    @Test
    void theExampleNeedsOnlyItsTokenAndNamesThisRelease() {
        Site site = new Site(folder, "secret");
        cluster.apply("--kustomize", site.save()).orThrow();

        Manifests manifests = site.render();
        assertThat(admit(manifests).at("/status/qosClass").asText()).isEqualTo("Guaranteed");
        assertThat(manifests.container("target").path("image").asText()).endsWith(":" + Release.VERSION);
    }

    @ParameterizedTest
    @MethodSource("components")
    void componentsAreAcceptedInAnyNamespaceAndTheirPodIsAdmitted(List<String> components) {
        String namespace = String.join("-", components);
        Site site = new Site(folder, "secret").withComponents(components).inNamespace(namespace);
        cluster.apply("--kustomize", site.save()).orThrow();
        Manifests manifests = site.render();
        JsonNode pod = admit(manifests);

        assertThat(manifests.objects())
                .flatMap(object -> object.findValuesAsText("namespace"))
                .containsOnly(namespace);
        assertThat(pod.at("/spec/containers/0/name").asText()).isEqualTo("target");
        assertThat(pod.findValuesAsText("image")).allMatch(image -> image.startsWith("registry.example.com/"));
        assertThat(pod.findValuesAsText("privileged").contains("true"))
                .isEqualTo(components.stream().anyMatch(PRIVILEGED::contains));
        assertThat(manifests.containers()).allSatisfy(container -> {
            assertThat(container.at("/securityContext/readOnlyRootFilesystem").asBoolean())
                    .isTrue();
            assertThat(TextFiles.texts(container.at("/securityContext/capabilities/drop")))
                    .containsExactly("ALL");
        });
        if (components.contains("tcp")) {
            assertThat(pod.path("spec").has("hostNetwork")).isFalse();
            assertThat(pod.findValues("add")).isEmpty();
        }
        if (pod.at("/spec/hostNetwork").asBoolean() || components.contains("tcp")) {
            assertThat(pod.at("/metadata/annotations").toString()).doesNotContain("cni.cncf.io");
            assertThat(pod.toString()).doesNotContain("nvmeof_rdma", "nvmeof-set-address");
            assertThat(manifests.all("NetworkAttachmentDefinition")).isEmpty();
        }
    }

    @Test
    void onlyTwoCapabilitiesAndTheStateFolderLieBeyondTheBaselineLevel() {
        Site site = new Site(folder, "secret").inNamespace("baseline");
        cluster.apply("--kustomize", site.save()).orThrow();
        cluster.kubectl("label", "--overwrite", "namespace/baseline", "pod-security.kubernetes.io/enforce=baseline")
                .orThrow();

        // The admission plug-in reads namespaces from a cache.
        Result refusal = Wait.until("the level is in force")
                .until(() -> cluster.create(site.render().pod("refused"), "--dry-run=server"), r -> !r.succeeded());
        assertThat(refusal.err().strip())
                .endsWith("\"baseline:latest\": non-default capabilities (containers \"address\", \"target\" must not"
                        + " include \"IPC_LOCK\", \"NET_ADMIN\" in securityContext.capabilities.add),"
                        + " hostPath volumes (volume \"state\")");
    }

    @Test
    void aMisspeltFieldIsRefusedInACustomResourceToo() {
        Site site = new Site(folder, "secret").inNamespace("misspelt").withTarget("imagePolicy: Never");
        assertThat(cluster.apply("--kustomize", site.save()).err()).contains("unknown field", "imagePolicy");

        String monitor = TextFiles.read(BASE.resolve("components/prometheus/pod-monitor.yaml"));
        Path file = TextFiles.write(folder.resolve("monitor.yaml"), monitor.replace("interval:", "period:"));
        assertThat(cluster.apply("--namespace=misspelt", "--filename", file).err())
                .contains("unknown field", "period");
    }

    @Test
    void theSriovSamplesAreAcceptedAndOfferWhatThePodAsksFor() {
        cluster.kubectl("create", "namespace", "sriov-network-operator").orThrow();
        cluster.apply("--filename=deploy/sriov").orThrow();

        Manifests base = Manifests.of(BASE);
        JsonNode attachment = base.get("NetworkAttachmentDefinition", "nvmeof-rdma");
        String resource = attachment
                .at("/metadata/annotations/k8s.v1.cni.cncf.io~1resourceName")
                .asText();
        assertThat(base.container("target").at("/resources/limits").has(resource))
                .isTrue();
        assertThat(Json.parse(attachment.at("/spec/config").asText()).findValuesAsText("type"))
                .containsExactly("sriov", "rdma");
        assertThat(base.pod("")
                        .at("/metadata/annotations/k8s.v1.cni.cncf.io~1networks")
                        .asText())
                .isEqualTo("nvmeof-rdma@"
                        + base.container("address").at("/command/1").asText());

        JsonNode plugin = Json.parse(TextFiles.readYaml(Path.of("deploy/sriov/device-plugin-config.yaml"))
                        .at("/data/config.json")
                        .asText())
                .at("/resourceList/0");
        assertThat(plugin.path("resourcePrefix").asText() + "/"
                        + plugin.path("resourceName").asText())
                .isEqualTo(resource);
        assertThat(plugin.at("/selectors/isRdma").asBoolean()).isTrue();

        JsonNode policy = TextFiles.parseYaml(TextFiles.read(Path.of("deploy/sriov/operator-policy.yaml")))
                .getLast();
        assertThat("openshift.io/" + policy.at("/spec/resourceName").asText()).isEqualTo(resource);
        assertThat(policy.at("/spec/isRdma").asBoolean()).isTrue();
    }

    @Test
    void theOperatorRebootsOneNodeAtATime() {
        JsonNode pool = TextFiles.readYaml(Path.of("deploy/sriov/operator-policy.yaml"));

        assertThat(pool.at("/spec/maxUnavailable").asInt()).isEqualTo(1);
    }

    @Test
    void theManualLabelsTheNodesBeforeItAppliesThePolicyThatSelectsThem() {
        JsonNode policy = TextFiles.parseYaml(TextFiles.read(Path.of("deploy/sriov/operator-policy.yaml")))
                .getLast();

        assertThat(policy.at("/spec/nodeSelector")).isEqualTo(Json.parse("{\"nvmeof.io/target\": \"true\"}"));
        assertThat(Manual.TEXT)
                .containsSubsequence(
                        "kubectl label node worker-1 nvmeof.io/target=true",
                        "node-role.kubernetes.io/worker=",
                        "sriovOperatorConfig.deploy=true",
                        "kubectl apply -f deploy/sriov/operator-policy.yaml");
    }

    @Test
    void theSidecarStartsBeforeTheInitContainerThatMayNeverSucceed() {
        List<JsonNode> containers = new Site(folder, "secret").render().containers();

        assertThat(containers)
                .map(container -> container.path("name").asText())
                .containsExactly("replace-pod", "address", "target");
        assertThat(containers.getFirst().path("restartPolicy").asText()).isEqualTo("Always");
    }

    /** The API server does not compare one object's selectors and port names with another's. */
    @Test
    void everySelectorAndPortNameFindsThePod() {
        Manifests manifests = new Site(folder, "secret")
                .withComponents(List.of("prometheus", "replace-pod", "tcp"))
                .render();
        JsonNode labels = manifests.pod("").at("/metadata/labels");
        List<String> ports = manifests.container("target").path("ports").findValuesAsText("name");
        JsonNode service = manifests.get("Service", "nvmeof-target").path("spec");
        JsonNode monitor = manifests.get("PodMonitor", "nvmeof-target").path("spec");

        assertThat(service.path("clusterIP").asText()).isEqualTo("None");
        assertThat(service.path("publishNotReadyAddresses").asBoolean()).isTrue();
        assertThat(service.path("selector")).isEqualTo(labels);
        assertThat(monitor.at("/selector/matchLabels")).isEqualTo(labels);
        assertThat(ports)
                .containsAll(service.findValuesAsText("targetPort"))
                .containsAll(monitor.findValuesAsText("port"));
        assertThat(manifests.all("NetworkPolicy")).hasSize(3).allSatisfy(policy -> {
            assertThat(policy.at("/spec/podSelector/matchLabels")).isEqualTo(labels);
            assertThat(ports).containsAll(policy.at("/spec/ingress").findValuesAsText("port"));
        });
    }

    private JsonNode admit(Manifests manifests) {
        return cluster.create(manifests.pod("admitted"), "--dry-run=server", "--warnings-as-errors")
                .orThrow()
                .json();
    }
}
