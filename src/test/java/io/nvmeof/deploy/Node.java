package io.nvmeof.deploy;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Lab;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** The real Kubernetes node of {@code lab/node}, and what can befall it. Its guest is also the NVMe host. */
public final class Node implements AutoCloseable {
    public static final String NAME = "worker-1";
    public static final String ADDRESS = "10.0.2.15";

    /** A pod takes several runs of containerd's helpers and a start of the JVM, all on an emulated processor. */
    public static final Duration POD_DEADLINE = Wait.DEADLINE.multipliedBy(4);

    private static final String MULTUS = "/run/node/net.d/00-multus.conflist";

    private final Lab lab = Lab.bootNode();
    private final Guest guest = lab.guest();
    private final Cluster cluster = new Cluster(guest.folder().resolve("cluster"));

    public Lab lab() {
        return lab;
    }

    public Cluster cluster() {
        return cluster;
    }

    /** Each look runs kubectl, which takes the processors that the guest needs. */
    public static ConditionFactory await(String what) {
        return Wait.until(what).atMost(POD_DEADLINE).pollInterval(Duration.ofSeconds(5));
    }

    /** Waits for a pod with this {@code app.kubernetes.io/name} that is not being deleted, and meets the condition. */
    public Pod awaitPod(String namespace, String application, Predicate<Pod> condition) {
        return await("a pod of " + application + " is as expected")
                .until(
                        () -> pods(namespace, application).stream()
                                .filter(pod -> !pod.isTerminating())
                                .filter(condition)
                                .findFirst(),
                        Optional::isPresent)
                .orElseThrow();
    }

    public List<Pod> pods(String namespace, String application) {
        return cluster.kubectl("get", "pods", "-n", namespace, "-l", "app.kubernetes.io/name=" + application, "-o=json")
                .orThrow()
                .json()
                .path("items")
                .valueStream()
                .map(json -> new Pod(cluster, json))
                .toList();
    }

    /** Gives the node the project's image under another name, as a pull would. */
    public void offerImageAs(String name) {
        offerImage("localhost/nvmeof-target:jvm", name);
    }

    public void offerImage(String image, String name) {
        guest.run("ctr --namespace=k8s.io images tag %s %s", image, name);
    }

    public void kill(Pod pod, String container) {
        String id = pod.status(container).path("containerID").asText().replace("containerd://", "");
        guest.run("crun --root=/run/containerd/runc/k8s.io kill %s KILL", id);
    }

    /** Kills the kubelet, and returns once the next has taken up the device plugin. */
    public void restartKubelet() {
        Path log = cluster.folder().resolve("kubelet.log");
        int before = TextFiles.read(log).length();
        guest.run("kill -KILL $(</run/node/kubelet.pid)");
        await("the device plugin registers again")
                .until(() -> TextFiles.read(log).indexOf("Got registration request from device plugin", before) >= 0);
        await("the node offers its virtual function")
                .until(() ->
                        status().at("/allocatable/openshift.io~1nvmeof_rdma").asInt() == 1);
    }

    public void removeVirtualFunction() {
        guest.run("lab/cluster/vf remove");
    }

    /** It has a new MAC address, and lies outside any pod. */
    public void addVirtualFunction() {
        guest.run("lab/cluster/vf add");
    }

    /** Leaves the cluster's own network plugin in charge, as it is until Multus has written its configuration. */
    public void removeMultus() {
        guest.run("mv %s /run/node", MULTUS);
    }

    public void addMultus() {
        // containerd ignores a file that is moved into its folder.
        guest.run("cp /run/node/00-multus.conflist %s", MULTUS);
    }

    /** Saves the pods' states, events and logs and the kernel's log, and returns their folder. */
    public Path saveLogs(String name) {
        Path folder = lab.saveLogs(name);
        TextFiles.write(
                folder.resolve("pods.txt"),
                cluster.kubectl("describe", "pods", "-A").text());
        TextFiles.write(
                folder.resolve("events.txt"), cluster.kubectl("events", "-A").text());
        TextFiles.write(
                folder.resolve("containers.txt"),
                guest.attempt("tail -n 200 /var/log/pods/*/*/*").text());
        return folder;
    }

    @Override
    public void close() {
        lab.close();
    }

    private JsonNode status() {
        return cluster.kubectl("get", "node", NAME, "-o=json").orThrow().json().path("status");
    }
}
