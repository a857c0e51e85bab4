package io.nvmeof.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The replace-pod component's script and rights, against a real API server. The target's management port is played
 * here; {@link SriovNodeCheck} has the script beside the real one.
 */
@ExtendWith(ClusterExtension.class)
class ReplacePodCheck {
    private static final String NAMESPACE = "replacing";

    private record Health(boolean ready, int active, int down, int lost) {}

    private static Cluster cluster;
    private static Manifests manifests;

    private final AtomicInteger rounds = new AtomicInteger();
    private volatile Health health = new Health(true, 1, 0, 0);
    private volatile Health ofThisRound = health;
    private HttpServer management;

    @TempDir
    Path credentials;

    @BeforeAll
    static void deploy(Cluster shared, @TempDir Path folder) {
        cluster = shared;
        Site site = new Site(folder, "secret")
                .withComponents(List.of("replace-pod"))
                .inNamespace(NAMESPACE);
        cluster.apply("--kustomize", site.save()).orThrow();
        manifests = site.render();
    }

    @BeforeEach
    void serve() throws IOException {
        management = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        management.createContext("/q/health/ready", exchange -> {
            rounds.incrementAndGet();
            ofThisRound = health;
            reply(exchange, ofThisRound.ready() ? 200 : 503, "{}");
        });
        management.createContext("/q/metrics", exchange -> {
            Health now = ofThisRound;
            reply(exchange, 200, """
                    nvmeof_devices{state="active",} %d.0
                    nvmeof_devices{state="down",} %d.0
                    nvmeof_devices{state="lost",} %d.0
                    """.formatted(now.active(), now.down(), now.lost()));
        });
        management.start();
    }

    @AfterEach
    void stopServing() {
        management.stop(0);
    }

    @Test
    void deletesItsPodOnlyWhenADeviceIsLostAndNothingServesAndRemovesItOnceTheTargetHasStopped() {
        try (Program script = startBeside("stranded", "0", "storage@lo")) {
            awaitRound(script, new Health(false, 0, 1, 0));
            awaitRound(script, new Health(true, 1, 0, 1));
            assertThat(isTerminating("stranded")).isFalse();

            health = new Health(false, 0, 0, 1);
            awaitDeletion(script, "stranded");
            assertThat(script.stop().status()).isZero();
            assertThat(exists("stranded")).isFalse();
        }
    }

    @Test
    void remembersTheDeviceThatARestartedTargetHasForgotten() {
        try (Program script = startBeside("restarted", "0", "")) {
            awaitRound(script, new Health(true, 1, 0, 0));

            health = new Health(false, 0, 0, 0);
            awaitDeletion(script, "restarted");
        }
    }

    @Test
    void deletesAPodThatNeverGotItsInterfaceAlthoughNoTargetAnswers() {
        management.stop(0);
        try (Program script = startBeside("early", "0", "storage@absent0")) {
            awaitDeletion(script, "early");

            assertThat(script.text()).contains("it has no interface absent0");
        }
    }

    @Test
    void deletesAReadyPodOnlyIfAllItsInterfacesAreGone() {
        try (Program one = startBeside("one-path", "0", "first@lo, second@absent0")) {
            awaitRound(one, new Health(true, 1, 0, 1));
            assertThat(isTerminating("one-path")).isFalse();
        }
        try (Program none = startBeside("no-path", "0", "first@absent0,second@absent1")) {
            awaitDeletion(none, "no-path");
        }
    }

    @ParameterizedTest
    @CsvSource({"whole, storage@lo, true", "bereft, storage@absent0, false"})
    void aPodThatAnotherDeletesIsRemovedAtOnceOnlyIfItCannotBeDetached(String pod, String networks, boolean stays) {
        try (Program script = startBeside(pod, "3600", networks)) {
            awaitRound(script, new Health(true, 1, 0, 0));
            kubectl("delete", "pod/" + pod, "--wait=false").orThrow();

            assertThat(script.stop().status()).isZero();
            assertThat(exists(pod)).isEqualTo(stays);
        }
    }

    @Test
    void givesADeviceTimeToReturn() {
        try (Program script = startBeside("patient", " 3600 ", "")) {
            awaitRound(script, new Health(false, 0, 0, 1));

            assertThat(isTerminating("patient")).isFalse();
        }
    }

    @Test
    void itsTokenCanDeleteItsOwnPodAndDoNothingElse() {
        String token = "--token=" + createWithToken("own");
        cluster.create(manifests.pod("other")).orThrow();

        // The API server loads a new admission policy in the background.
        Wait.until("the admission policy is in force")
                .untilAsserted(() -> assertThat(kubectl(token, "delete", "pod/other", "--dry-run=server")
                                .err())
                        .contains("may delete only its own pod"));
        for (List<String> command : List.of(
                List.of("get", "pods"),
                List.of("get", "secrets"),
                List.of("delete", "daemonset/nvmeof-target"),
                List.of("delete", "--raw=/api/v1/namespaces/" + NAMESPACE + "/pods"))) {
            assertThat(kubectl(token, command).err()).contains("Forbidden");
        }
        kubectl(token, "delete", "pod/own", "--wait=false").orThrow();
        assertThat(isTerminating("own")).isTrue();
        kubectl("delete", "pod/other").orThrow();
    }

    private Program startBeside(String pod, String patience, String networks) {
        TextFiles.write(credentials.resolve("token"), createWithToken(pod));
        TextFiles.write(credentials.resolve("ca.crt"), TextFiles.read(cluster.certificate()));
        return Program.start(
                Map.of(
                        "POD_NAME",
                        pod,
                        "POD_NAMESPACE",
                        NAMESPACE,
                        "POD_IP",
                        "127.0.0.1",
                        "MANAGEMENT_PORT",
                        String.valueOf(management.getAddress().getPort()),
                        "KUBERNETES_SERVICE_HOST",
                        "127.0.0.1",
                        "KUBERNETES_SERVICE_PORT",
                        String.valueOf(cluster.server().getPort()),
                        "CREDENTIALS",
                        credentials.toString(),
                        "NETWORKS",
                        networks,
                        "PATIENCE_SECONDS",
                        patience),
                "deploy/image/bin/nvmeof-replace-pod");
    }

    /** Returns once the script has seen this state and acted on it. A round begins by asking for readiness. */
    private void awaitRound(Program script, Health next) {
        health = next;
        int before = rounds.get();
        Wait.until("the script has looked").failFast(script::requireRunning).until(() -> rounds.get() >= before + 2);
    }

    private static void awaitDeletion(Program script, String pod) {
        Wait.until("the pod is deleted").failFast(script::requireRunning).until(() -> isTerminating(pod));
    }

    /** Makes a pod, and the token that the kubelet would give it. Its node has no kubelet to finish a deletion. */
    private static String createWithToken(String pod) {
        ObjectNode scheduled = manifests.pod(pod);
        scheduled.withObject("/spec").put("nodeName", Node.NAME);
        String uid =
                cluster.create(scheduled).orThrow().json().at("/metadata/uid").asText();
        return kubectl(
                        "create",
                        "token",
                        "nvmeof-target",
                        "--bound-object-kind=Pod",
                        "--bound-object-name=" + pod,
                        "--bound-object-uid=" + uid)
                .orThrow()
                .out()
                .strip();
    }

    private static boolean isTerminating(String pod) {
        return new Pod(
                        cluster,
                        kubectl("get", "pod/" + pod, "--output=json").orThrow().json())
                .isTerminating();
    }

    private static boolean exists(String pod) {
        return !kubectl("get", "pod/" + pod, "--ignore-not-found")
                .orThrow()
                .out()
                .isEmpty();
    }

    private static Result kubectl(Object... arguments) {
        return cluster.kubectl("--namespace=" + NAMESPACE, List.of(arguments));
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }
}
