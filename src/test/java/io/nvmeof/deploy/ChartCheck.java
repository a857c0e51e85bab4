package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.lab.Json;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The Helm chart: against {@code deploy/k8s}, which it must equal, and against a real API server. */
@ExtendWith(ClusterExtension.class)
class ChartCheck {
    private static final String CHART = "deploy/chart";
    private static final List<String> NETWORKS = List.of("tcp", "host-network", "soft-roce");
    private static final Map<String, String> OPTIONS = Map.of(
            "replace-pod", "replacePod.enabled",
            "prometheus", "prometheus.enabled",
            "io-uring", "ioUring",
            "raw-block", "rawBlock");

    private final Cluster cluster;

    @TempDir
    Path folder;

    ChartCheck(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Each network alone and with every option, and each option alone. */
    static Stream<List<String>> choices() {
        List<String> options = OPTIONS.keySet().stream().sorted().toList();
        List<List<String>> choices = new ArrayList<>(List.of(List.of(), options));
        options.forEach(option -> choices.add(List.of(option)));
        for (String network : NETWORKS) {
            choices.add(List.of(network));
            choices.add(Stream.concat(Stream.of(network), options.stream())
                    .filter(name -> !(network.equals("tcp") && name.equals("replace-pod")))
                    .toList());
        }
        return choices.stream();
    }

    @Test
    void offersEveryComponentAndNamesThisRelease() {
        assertThat(Stream.concat(NETWORKS.stream(), OPTIONS.keySet().stream()))
                .containsExactlyInAnyOrder(new File("deploy/k8s/components").list());
        JsonNode chart = TextFiles.readYaml(Path.of(CHART, "Chart.yaml"));
        assertThat(chart.path("version").asText()).isEqualTo(Release.VERSION);
        assertThat(chart.path("appVersion").asText()).isEqualTo(Release.VERSION);
        assertThat(TextFiles.readYaml(Path.of(CHART, "values.yaml")).path("config"))
                .isEqualTo(TextFiles.readYaml(Path.of("deploy/k8s/config.yaml")));
        cluster.helm("lint", "--strict", CHART, "--values", save(Operator.site()))
                .orThrow();
    }

    @ParameterizedTest
    @MethodSource("choices")
    void makesWhatKustomizeMakes(List<String> components) {
        List<String> settings = new ArrayList<>();
        OPTIONS.forEach((component, value) -> settings.add("--set=" + value + "=" + components.contains(component)));
        components.stream().filter(NETWORKS::contains).forEach(network -> settings.add("--set=network=" + network));

        Manifests chart = render("""
                image: {repository: registry.example.com/nvmeof-target}
                addresses: {worker-1: 198.51.100.1/24, worker-2: 198.51.100.12/24}
                config: %s
                nodeConfig: {worker-1: %s}
                """.formatted(example("config.yaml"), example("node-worker-1.yaml")), settings);
        Manifests kustomized =
                new Site(folder, "secret").withComponents(components).render();

        Map<String, JsonNode> expected = comparable(kustomized);
        Map<String, JsonNode> actual = comparable(chart);
        assertThat(actual.keySet()).isEqualTo(expected.keySet());
        expected.forEach((name, object) -> assertThat(actual.get(name)).as(name).isEqualTo(object));
    }

    @Test
    void theDriversObjectsAreThoseOfKustomizeAndTheApiServerTakesThem() {
        String site = Manual.block("Install the chart") + "tokenSecret: nvmeof-target-token";
        List<JsonNode> driver = new ArrayList<>(render(site, List.of()).objects());
        driver.removeAll(render(site, List.of("--set=csi.enabled=false")).objects());

        String image = "\"registry.example.com/nvmeof-csi:" + Release.VERSION + "\"";
        assertThat(driver)
                .map(object -> Json.parse(object.toString().replace(image, "\"nvmeof-csi\"")))
                .containsExactlyInAnyOrderElementsOf(
                        Manifests.of(Path.of("deploy/k8s/csi")).objects());
        cluster.helm(
                        "install",
                        "target",
                        CHART,
                        "-n",
                        "claims",
                        "--create-namespace",
                        "--values",
                        save(Manual.block("Install the chart")))
                .orThrow();
        assertThat(Stream.of(
                        "create persistentvolumes",
                        "list endpointslices",
                        "get secrets",
                        "list pods",
                        "delete persistentvolumeclaims"))
                .map(right -> cluster.kubectl(
                                "auth",
                                "can-i",
                                List.of(right.split(" ")),
                                "-n=claims",
                                "--as=system:serviceaccount:claims:nvmeof-csi-controller")
                        .succeeded())
                .containsExactly(true, true, false, false, false);
    }

    @Test
    void theDriverFollowsTheSitesValues() {
        Manifests manifests = render(
                Manual.block("Install the chart"),
                List.of(
                        "--api-versions=snapshot.storage.k8s.io/v1",
                        "--set=network=tcp,tokenSecret=own,image.pullSecrets[0]=pull,csi.tag=next,csi.sidecarRegistry=example.com/csi,csi.kubeletDir=/data/kubelet"));

        assertThat(manifests
                        .get("StorageClass", "nvmeof")
                        .at("/parameters/transports")
                        .asText())
                .isEqualTo("tcp");
        assertThat(manifests.get("VolumeSnapshotClass", "nvmeof").path("driver").asText())
                .isEqualTo("csi.nvmeof.io");
        assertThat(manifests.get("Deployment", "nvmeof-csi-controller").toString())
                .contains("\"secretName\":\"own\"", "\"pull\"", "nvmeof-csi:next", "example.com/csi/csi-attacher");
        assertThat(manifests.get("DaemonSet", "nvmeof-csi-node").toString())
                .contains("/data/kubelet/plugins", "\"pull\"")
                .doesNotContain("/var/lib/kubelet", "registry.k8s.io");
    }

    @Test
    void twoNamespacesEachHoldAReleaseWhoseTokenOutlivesAnUpgrade() {
        Path values = save(Operator.site() + "prometheus: {enabled: true}");
        for (String namespace : List.of("first-release", "second-release")) {
            cluster.helm("install", "target", CHART, "-n", namespace, "--create-namespace", "--values", values)
                    .orThrow();
        }
        String token = token("first-release");
        cluster.helm("upgrade", "target", CHART, "-n", "first-release", "--values", values, "--set=image.tag=next")
                .orThrow();

        assertThat(token("first-release")).hasSize(64).isEqualTo(token).isNotEqualTo(token("second-release"));
    }

    @Test
    void helmNeitherDeletesTheTokenNorBringsARevokedOneBack() {
        List<Object> release = List.of("target", CHART, "-n", "kept-token", "--values", save(Operator.site()));
        cluster.helm("install", release, "--create-namespace").orThrow();
        String rotation = "--patch={\"stringData\": {\"token\": \"rotated\"}}";
        cluster.kubectl("patch", "secret/nvmeof-target-token", "-n", "kept-token", rotation)
                .orThrow();

        for (List<Object> command : List.<List<Object>>of(
                List.of("upgrade", release, "--set=tokenSecret=nvmeof-target-token"),
                List.of("rollback", "target", "1", "-n", "kept-token"),
                List.of("uninstall", "target", "-n", "kept-token"),
                List.of("install", release))) {
            cluster.helm(command).orThrow();
            assertThat(token("kept-token")).as("after %s", command.getFirst()).isEqualTo("rotated");
        }
    }

    @Test
    void theValuesThatNoComponentHasReachThePod() {
        Manifests manifests = render("""
                image: {repository: "registry.example.com:5000/target", tag: "1.0", pullSecrets: [registry]}
                rdmaResource: example.com/vf
                tokenSecret: own-token
                replacePod: {patienceSeconds: 90}
                prometheus: {enabled: true, labels: {release: metrics}}
                resources: {limits: {cpu: 8}, requests: {memory: 1Gi}}
                nodeSelector: {rack: "1"}
                tolerations: [{key: storage, operator: Exists}]
                env: [{name: NVMEOF_REACTORS, value: "3"}]
                envFrom: [{secretRef: {name: host-keys}}]
                config:
                  subsystems:
                    - nqn: "{{ .Release.Name }}"
                      serial: "0012"
                      hosts: [{hostNqn: host, dhchapKey: "null", dhchapControllerKey: "null", dhchapGroup: "null"}]
                      namespaces: [{nsid: 1, backend: {type: memory, size: 10737418240}}]
                """ + Manual.block("The VF's address"), List.of());

        JsonNode pod = manifests.pod("").path("spec");
        JsonNode target = manifests.container("target");
        assertThat(pod.findValuesAsText("image")).containsOnly("registry.example.com:5000/target:1.0");
        assertThat(pod.at("/imagePullSecrets/0/name").asText()).isEqualTo("registry");
        assertThat(pod.findValuesAsText("secretName")).containsExactly("own-token");
        assertThat(manifests.all("Secret")).isEmpty();
        assertThat(pod.path("nodeSelector").fieldNames()).toIterable().contains("rack", "nvmeof.io/target");
        assertThat(pod.at("/tolerations/0/key").asText()).isEqualTo("storage");
        assertThat(target.path("resources")).isEqualTo(yaml("""
                requests: {cpu: 8, memory: 1Gi, example.com/vf: "1"}
                limits: {cpu: 8, memory: 2Gi, example.com/vf: "1"}
                """));
        assertThat(manifests.get("NetworkAttachmentDefinition", "nvmeof-rdma").toString())
                .contains("example.com/vf");
        assertThat(target.path("env")).contains(yaml("{name: NVMEOF_REACTORS, value: '3'}"));
        assertThat(target.at("/envFrom/0/secretRef/name").asText()).isEqualTo("host-keys");
        assertThat(manifests.container("replace-pod").path("env"))
                .contains(yaml("{name: PATIENCE_SECONDS, value: '90'}"));
        assertThat(Stream.of("PodMonitor", "PrometheusRule"))
                .allMatch(kind -> manifests
                        .get(kind, "nvmeof-target")
                        .at("/metadata/labels")
                        .has("release"));

        JsonNode files = manifests.get("ConfigMap", "nvmeof-target").path("data");
        assertThat(files.path("addresses").asText().lines())
                .endsWith(
                        "worker-1 198.51.100.1/24",
                        "worker-2 198.51.100.12/24 203.0.113.0/24 198.51.100.254",
                        "worker-2 2001:db8::12/64");
        assertThat(files.path("config.yaml").asText())
                .contains("size: 10737418240", "serial: \"0012\"", "{{ .Release.Name }}", "port: 4420")
                .contains("dhchapKey: null", "dhchapControllerKey: null", "dhchapGroup: \"null\"");
    }

    /** Helm's server-side apply refuses a variable that is there twice. */
    @Test
    void aSitesStorageRootsReplaceThoseOfRawBlock() {
        Manifests manifests = render(
                Operator.site(),
                List.of("--set=rawBlock=true,env[0].name=NVMEOF_STORAGE_ROOTS,env[0].value=/host/dev/disk"));

        assertThat(manifests.container("target").path("env"))
                .filteredOn(variable -> variable.path("name").asText().equals("NVMEOF_STORAGE_ROOTS"))
                .containsExactly(yaml("{name: NVMEOF_STORAGE_ROOTS, value: /host/dev/disk}"));
    }

    @Test
    void takesValuesAsWindowsSavesThem() {
        List<String> ownToken = List.of("--set=tokenSecret=own");

        assertThat(render("\ufeff" + Operator.site().replace("\n", "\r\n"), ownToken))
                .isEqualTo(render(Operator.site(), ownToken));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image: {repository: ""}                                   | Set image.repository
            image: {repository: "example.com/target:1"}               | /image/repository
            image: {tag: 1.10}                                        | /image/tag
            csi: {enabled: true}                                      | Set csi.repository
            csi: {kubeletDir: "/var/lib/kubelet/ #"}                  | /csi/kubeletDir
            network: roce                                             | /network
            netwrok: tcp                                              | netwrok
            rawBlock: "false"                                         | /rawBlock
            addresses: {worker-1: 198.51.100.1}                       | /addresses/worker-1
            addresses: {worker-1: [198.51.100.1/24 203.0.113.0/24]}   | /addresses/worker-1/0
            addresses: {worker-2: 198.51.100.1/25}                    | 198.51.100.1 to both worker-1 and worker-2
            addresses: null                                           | give each node its address
            nodeConfig: {Worker-1: {}}                                | Worker-1
            config: {subsystem: []}                                   | subsystem
            config: {subsystems: }                                    | missing property 'subsystems'
            config: {subsystems: [{serial: 0012}]}                    | /subsystems/0/serial
            config: {subsystems: [{listeners: }]}                     | /subsystems/0/listeners
            config: {subsystems: [{hosts: [{dhchapKey: }]}]}          | /hosts/0/dhchapKey
            config: {subsystems: [{namespaces: [{hosts: }]}]}         | /namespaces/0/hosts
            config: {subsystems: [{namespaces: [{eui64: 0011}]}]}     | /namespaces/0/eui64
            nodeConfig: {a: {subsystems: [{hosts: [007]}]}}           | /nodeConfig/a/subsystems/0/hosts/0
            replacePod: {patienceSeconds: -1}                         | /replacePod/patienceSeconds
            env: [{name: NVMEOF_REACTORS, value: 3}]                  | /env/0/value
            """)
    void refusesABadValueAndNamesIt(String value, String message) {
        Path slip = TextFiles.write(folder.resolve("slip.yaml"), value);
        Result result = template(Operator.site(), List.of("--values=" + slip));

        assertThat(result.succeeded()).isFalse();
        assertThat(result.err()).contains(message);
    }

    private Path save(String values) {
        return TextFiles.write(folder.resolve("values.yaml"), values);
    }

    private Result template(String values, List<String> options) {
        return cluster.helm("template", CHART, "--namespace=nvmeof-target", "--values", save(values), options);
    }

    private Manifests render(String values, List<String> options) {
        return new Manifests(
                TextFiles.parseYaml(template(values, options).orThrow().out()));
    }

    private String token(String namespace) {
        return cluster.kubectl(
                        "get",
                        "secret/nvmeof-target-token",
                        "-n",
                        namespace,
                        "-o=go-template={{base64decode .data.token}}")
                .orThrow()
                .out();
    }

    private static JsonNode example(String file) {
        return TextFiles.readYaml(Path.of("deploy/example", file));
    }

    private static JsonNode yaml(String text) {
        return TextFiles.parseYaml(text).getFirst();
    }

    /** The objects by kind and name, without the differences that mean nothing. Helm's user makes the namespace. */
    private static Map<String, JsonNode> comparable(Manifests manifests) {
        Map<String, JsonNode> objects = new TreeMap<>();
        for (JsonNode object : manifests.objects()) {
            objects.put(
                    object.path("kind").asText() + "/"
                            + object.at("/metadata/name").asText(),
                    object);
        }
        objects.remove("Namespace/nvmeof-target");
        // Kustomize does not know that these belong to no namespace, and the API server ignores the field.
        Stream.of("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
                .flatMap(kind -> manifests.all(kind).stream())
                .forEach(object -> object.withObject("/metadata").remove("namespace"));
        JsonNode token = manifests.get("Secret", "nvmeof-target-token");
        token.withObject("/data").put("token", "");
        token.withObject("/metadata").remove("annotations");

        ObjectNode files = manifests.get("ConfigMap", "nvmeof-target").withObject("/data");
        files.properties().forEach(file -> {
            if (file.getKey().endsWith(".yaml")) {
                file.setValue(yaml(file.getValue().asText()));
            }
        });

        ObjectNode pod = manifests.get("DaemonSet", "nvmeof-target").withObject("/spec/template/spec");
        if (pod.path("initContainers").isEmpty()) {
            pod.remove("initContainers");
        }
        Stream.of("env", "ports", "volumes", "volumeMounts")
                .flatMap(list -> pod.findValues(list).stream())
                .forEach(list -> sortByName((ArrayNode) list));
        return objects;
    }

    private static void sortByName(ArrayNode list) {
        List<JsonNode> sorted = list.valueStream()
                .sorted(Comparator.comparing(entry -> entry.path("name").asText()))
                .toList();
        list.removeAll().addAll(sorted);
    }
}
