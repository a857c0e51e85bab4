package io.nvmeof.deploy;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Program;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The commands of {@code docs/claims.md} on a real node, with the real sidecars. */
class ClaimCheck extends NodeTest {
    private static final Path UPSTREAM = Path.of(requireNonNull(System.getenv("CSI_UPSTREAM"), "set CSI_UPSTREAM"));
    private static final List<String> SIDECARS = List.of("provisioner", "attacher", "resizer", "snapshotter");

    private final Operator operator = new Operator(node);

    @Test
    void aClaimRidesThroughARestartGrowsIsRestoredAndLeavesNothing() {
        cluster.kubectl("create", "--filename", UPSTREAM.resolve("crd")).orThrow();
        cluster.kubectl("wait", "--for=condition=Established", "crd", "--all").orThrow();
        try (Program _ = cluster.start(
                UPSTREAM.resolve("snapshot-controller"),
                "--kubeconfig",
                cluster.folder().resolve("kubeconfig"))) {
            operator.installWithDriver();
            assertThat(type("Claim a disk")).contains("/dev/nvme");
            assertThat(lab.host().controllers())
                    .map(path -> path.attribute("transport"))
                    .containsExactly("rdma");

            String written = writeThroughARestartOfTheTarget();

            type("Grow it");
            Node.await("the claim has grown")
                    .until(() -> cluster.kubectl("get", "pvc/data", "-o=jsonpath={.status.capacity.storage}")
                            .out()
                            .equals("2Gi"));
            assertThat(Integer.parseInt(inPod("writer", "df -m /data | awk 'NR == 2 {print $2}'")
                            .strip()))
                    .isGreaterThan(1900);

            type("Take a snapshot, and restore it");
            String secondPod = Manual.block("Claim a disk").replaceFirst("(?s)apiVersion.*?---\n", "");
            operator.type(withLabImage(
                    secondPod.replace("writer", "reader").replace("claimName: data", "claimName: restored")));
            assertThat(inPod("reader", "cat /data/log")).isEqualTo(written);

            operator.type("kubectl delete pods --all --grace-period=1; kubectl delete volumesnapshots,pvc --all");
            Node.await("no volume is left")
                    .until(() -> cluster.kubectl("get", "pv,volumesnapshotcontents", "-o=name")
                            .orThrow()
                            .out()
                            .isEmpty());
            Pod target = awaitTarget(Pod::isReady);
            assertThat(target.exec("nvmeof-api", "/volumes").orThrow().json()).isEmpty();
            assertThat(target.exec("nvmeof-api", "/subsystems").orThrow().out()).doesNotContain("csi");
            assertThat(lab.host().controllers()).isEmpty();
            assertThat(node.pods(TARGET, "nvmeof-csi-controller"))
                    .singleElement()
                    .satisfies(pod -> assertThat(SIDECARS)
                            .allSatisfy(name -> assertThat(pod.log(name)).doesNotContain("forbidden")));
        }
    }

    /** Returns the lines that the pod has written and flushed, one by one. */
    private String writeThroughARestartOfTheTarget() {
        String script =
                "n=0; until [ -e /stop ]; do n=$((n + 1)); echo $n >>/data/log; sync -d /data/log; echo $n; sleep 2; done";
        try (Program writer = cluster.start(Program.tool("kubectl"), "exec", "writer", "--", "sh", "-ec", script)) {
            Node.await("the pod writes").until(() -> writer.text().contains("1"));
            Pod old = awaitTarget(Pod::isReady);
            cluster.kubectl("delete", "pod", old.name(), "-n", TARGET, "--wait=false")
                    .orThrow();
            awaitTarget(pod -> pod.replaces(old) && pod.isReady());
            int before = writer.text().length();
            Node.await("the pod writes again")
                    .failFast(writer::requireRunning)
                    .until(() -> writer.text().length() > before);
            inPod("writer", "touch /stop");
            return writer.await().orThrow().out();
        }
    }

    private String type(String heading) {
        return operator.type(withLabImage(Manual.block(heading)));
    }

    private static String withLabImage(String commands) {
        return commands.replace("image: busybox", "image: localhost/busybox:lab");
    }

    private String inPod(String pod, String script) {
        return cluster.kubectl("exec", pod, "--", "sh", "-ec", script).orThrow().out();
    }
}
