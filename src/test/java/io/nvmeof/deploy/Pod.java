package io.nvmeof.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.Wait;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Plays the kubelet in the guest: runs the DaemonSet's pod from the image, under crun. The pod has the ports of the
 * lab's first service, so that service's {@code api()} and {@code metrics()} reach it.
 */
final class Pod implements AutoCloseable {
    static final String NODE = "worker-1";

    /** For {@link Site#withTarget}: the optimising compiler would take most of an emulated processor. */
    static final String QUICK_START = "env: [{name: JAVA_OPTS, value: \"-XX:TieredStopAtLevel=1\"}]";

    private static final String ADDRESS = "10.0.2.15";
    private static final AtomicInteger LAST_NUMBER = new AtomicInteger();

    private final Lab lab;
    private final Guest guest;
    private final Manifests manifests;
    private final JsonNode spec;
    private final String name = "nvmeof-target-" + LAST_NUMBER.incrementAndGet();
    private final String nodeRoot;
    private final Map<String, String> volumes = new HashMap<>();
    private final Map<String, Job> containers = new LinkedHashMap<>();
    private String nodeAddress = ADDRESS;
    private List<OciConfig.Device> devices = List.of();

    /** The node's files, but for its devices, are under {@code nodeRoot}. */
    Pod(Lab lab, Manifests manifests, String nodeRoot) {
        this.lab = lab;
        this.guest = lab.guest();
        this.manifests = manifests;
        this.spec = manifests.pod(name).path("spec");
        this.nodeRoot = nodeRoot;
    }

    /** Gives it one RDMA device's nodes, as the SR-IOV device plugin does. */
    Pod withDevice(String device) {
        devices = guest.run("""
                        cd /sys/class/infiniband_verbs
                        node=$(grep -lx %s uverbs*/ibdev)
                        stat -c '%%n %%Hr %%Lr' /dev/infiniband/{rdma_cm,"${node%%/*}"}
                        """, device)
                .lines()
                .map(line -> line.split(" ", 3))
                .map(words -> new OciConfig.Device(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2])))
                .toList();
        return this;
    }

    Pod onNodeAt(String address) {
        nodeAddress = address;
        return this;
    }

    /** Returns once the start-up probe passes. */
    Pod start() {
        guest.run("mountpoint -q /sys/fs/cgroup || mount -t cgroup2 cgroup2 /sys/fs/cgroup");
        spec.path("volumes").forEach(volume -> volumes.put(volume.path("name").asText(), makeVolume(volume)));
        spec.path("initContainers").forEach(container -> run(container).await().orThrow());
        spec.path("containers").forEach(this::run);
        Job target = containers.get("target");
        Wait.until("the start-up probe passes")
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(1))
                .failFast(() -> assertThat(target.isRunning()).as(target::out).isTrue())
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .until(() -> probe("startupProbe").status() == 200);
        return this;
    }

    Reply probe(String kind) {
        JsonNode target = manifests.container("target");
        JsonNode request = target.path(kind).path("httpGet");
        assertThat(target.path("ports"))
                .filteredOn(port -> port.path("name").equals(request.path("port")))
                .extracting(port -> port.path("containerPort").asInt())
                .containsExactly(9000);
        return lab.service().health(request.path("path").asText().replaceFirst("^/q/health/", ""));
    }

    Result exec(String... command) {
        return guest.attempt("crun exec %s %s", name + "-target", List.of(command));
    }

    String log(String container) {
        return containers.get(container).out();
    }

    /** Swaps the files of the ConfigMap for those in other manifests. */
    void updateConfigMap(Manifests changed) {
        project(volumes.get("config"), filesOf(changed.get("ConfigMap", "nvmeof-target")), "644");
    }

    /** Sends SIGTERM to each container, and returns how the target ended. All must end in the grace period. */
    Result stop() {
        Duration grace =
                Duration.ofSeconds(spec.path("terminationGracePeriodSeconds").asLong());
        List<String> names = spec.path("containers")
                .valueStream()
                .map(container -> container.path("name").asText())
                .toList();
        names.forEach(container -> guest.run("crun kill %s TERM", name + "-" + container));
        names.forEach(container -> containers.get(container).await(grace));
        return containers.get("target").await();
    }

    @Override
    public void close() {
        containers.forEach((container, job) -> {
            if (job.isRunning()) {
                guest.attempt("crun kill %s KILL", name + "-" + container);
                job.await();
            }
        });
    }

    private Job run(JsonNode container) {
        String id = name + "-" + container.path("name").asText();
        OciConfig config = new OciConfig(spec, container)
                .withProcess(
                        Map.of(
                                "spec.nodeName", NODE,
                                "metadata.name", name,
                                "metadata.namespace", "nvmeof-target",
                                "status.podIP", ADDRESS,
                                "status.hostIP", nodeAddress),
                        // The guest has no API server.
                        Map.of("KUBERNETES_SERVICE_HOST", "127.0.0.1", "KUBERNETES_SERVICE_PORT", "6443"))
                .withVolumes(volumes)
                .withDevices(devices);
        TextFiles.write(guest.folder().resolve("bundles/" + id + "/config.json"), config.toString());
        // Through a pipe, since a container that is not root cannot open the job's files as /dev/stderr.
        Job job = guest.start("crun run --bundle=/out/bundles/%1$s %1$s 2>&1 | cat", id);
        containers.put(container.path("name").asText(), job);
        return job;
    }

    private String makeVolume(JsonNode volume) {
        String folder = "/run/lab/pods/" + name + "/" + volume.path("name").asText();
        if (volume.has("hostPath")) {
            String path = volume.at("/hostPath/path").asText();
            folder = path.startsWith("/dev") ? path : nodeRoot + path;
            boolean create = volume.at("/hostPath/type").asText().equals("DirectoryOrCreate");
            guest.run(create ? "mkdir -p %s" : "test -d %s", folder);
        } else if (volume.has("configMap")) {
            project(
                    folder,
                    filesOf(manifests.get(
                            "ConfigMap", volume.at("/configMap/name").asText())),
                    "644");
        } else if (volume.has("secret")) {
            Map<String, String> files = filesOf(
                    manifests.get("Secret", volume.at("/secret/secretName").asText()));
            files.replaceAll((_, encoded) -> new String(Base64.getMimeDecoder().decode(encoded), UTF_8));
            project(
                    folder,
                    files,
                    Integer.toOctalString(volume.at("/secret/defaultMode").asInt()));
        } else if (volume.has("projected")) {
            project(folder, Map.of("token", "none", "ca.crt", ""), "644");
        } else {
            assertThat(volume.has("emptyDir")).as(volume::toString).isTrue();
            guest.run("mkdir -p -m 777 %s", folder);
        }
        return folder;
    }

    private static Map<String, String> filesOf(JsonNode object) {
        Map<String, String> files = new HashMap<>();
        object.path("data").forEachEntry((file, text) -> files.put(file, text.asText()));
        return files;
    }

    /** Lays files out as the kubelet does: each is a link through {@code ..data}, which one rename swaps. */
    private void project(String folder, Map<String, String> files, String mode) {
        List<String> namesAndTexts = files.entrySet().stream()
                .flatMap(file -> List.of(file.getKey(), file.getValue()).stream())
                .toList();
        guest.run("""
                version=..$RANDOM$RANDOM
                mkdir -p %1$s/$version; cd %1$s
                set -- %2$s
                while [ $# -gt 0 ]; do printf %%s "$2" >"$version/$1"; ln -sfn "..data/$1" "$1"; shift 2; done
                chmod %3$s $version/*
                ln -s $version ..new; mv -T ..new ..data
                """, folder, namesAndTexts, mode);
    }
}
