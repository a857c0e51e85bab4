package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Wait;
import io.nvmeof.lab.Wire;
import io.nvmeof.sys.Errno;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One answer for each connect request, and nothing left of it, whatever the host does. */
class ConnectRequestsIT extends FabricTest {
    private Peer peer;

    @BeforeEach
    void startPeer() {
        peer = new Peer(guest);
        api.export(NQN, Backend.memory("8MiB"));
    }

    @Test
    void malformedRequestsAreRejectedWithTheStatusThatSaysWhy() {
        Link roce = fabrics.softRoce();
        Link iwarp = fabrics.softIwarp();
        api.listen("main", "0.0.0.0", PORT);
        awaitListening("main", "0.0.0.0:" + PORT, "rxe0", "siw0");
        Map<String, Integer> before = resourcesOfTarget();
        double rejects = service.metrics().sum("nvmeof_connect_rejects_total", "invalid_record_format");
        String unknownFormat = "0100" + Peer.ADMIN_QUEUE.substring(4);
        String hugeQueue = Peer.ADMIN_QUEUE.replace("1f00", "ffff");
        String reset = "REJECTED " + -Errno.ECONNRESET;

        assertThat(answerTo(roce, unknownFormat)).isEqualTo("REJECTED 28 00000200");
        assertThat(answerTo(roce, hugeQueue)).isEqualTo("REJECTED 28 00000400");
        assertThat(answerTo(iwarp, unknownFormat)).isEqualTo(reset + " 00000200");
        // Only iWARP passes on private data as short as it was sent.
        assertThat(answerTo(iwarp, "")).isEqualTo(reset + " 00000100");

        assertThat(causesOf("connect_refused"))
                .containsExactly(
                        "invalid_record_format",
                        "invalid_host_send_queue_size",
                        "invalid_record_format",
                        "invalid_private_data_length");
        assertThat(service.metrics().sum("nvmeof_connect_rejects_total", "invalid_record_format"))
                .isEqualTo(rejects + 2);
        awaitResources(before);
    }

    private String answerTo(Link link, String privateData) {
        peer.request(link.address(), PORT, privateData);
        String answer = peer.nextEvent();
        peer.giveUp();
        return answer;
    }

    @Test
    @Tag("long")
    void theWaysInWhichAHostGivesUpAreToldApart() {
        Wire wire = fabrics.wire();
        String target = wire.target().address();
        api.listen("main", target, PORT);
        Map<String, Integer> before = resourcesOfTarget();
        Metrics metricsBefore = service.metrics();

        peer.requestBare(wire.host().address(), target, PORT);
        assertThat(peer.nextEvent()).startsWith("CONNECT_RESPONSE 0");
        peer.rejectTheAnswer();
        peer.giveUp();
        awaitCauses("consumer_reject");

        // Our answer is lost, so the host is still waiting for it when it gives up.
        service.pause();
        peer.requestBare(wire.host().address(), target, PORT);
        awaitRequestInKernel();
        wire.host().stopReceiving();
        service.resume();
        Wait.until("the target has accepted", () -> listenerConnections() == 1);
        peer.giveUp();
        awaitCauses("consumer_reject", "timeout");
        wire.host().resumeReceiving();

        service.pause();
        peer.requestBare(wire.host().address(), target, PORT);
        awaitRequestInKernel();
        long rejects = portCounter("rxet", "cm_rx_msgs/rej");
        peer.giveUp();
        Wait.until("the kernel has the reject", () -> portCounter("rxet", "cm_rx_msgs/rej") > rejects);
        service.resume();
        awaitCauses("consumer_reject", "timeout", "abandoned");

        for (String reason : List.of("consumer_reject", "timeout", "abandoned")) {
            String label = "reason=\"" + reason + "\"";
            assertThat(service.metrics().sum("nvmeof_connect_abandoned_total", label))
                    .isEqualTo(metricsBefore.sum("nvmeof_connect_abandoned_total", label) + 1);
        }
        assertThat(events("connect_failed")).isEmpty();
        assertThat(events("connect_refused")).isEmpty();
        awaitResources(before);
    }

    @Test
    @Tag("long")
    void anIwarpHostThatLeavesBeforeTheAnswerIsNoFaultAndLeavesNothing() {
        Link link = fabrics.softIwarp();
        api.listen("main", link.address(), PORT);
        Map<String, Integer> before = resourcesOfTarget();
        double requests = connectRequests();

        service.pause();
        peer.request(link.address(), PORT, Peer.ADMIN_QUEUE);
        awaitRequestInKernel();
        peer.giveUp();
        service.resume();

        Wait.until("the target has read the request", () -> connectRequests() > requests);
        awaitResources(before);
        assertThat(events("connect_failed")).isEmpty();
    }

    @Test
    void requestsThatWereRetriedWhileTheTargetStoodStillSucceed() {
        Link link = fabrics.softRoce();
        api.put("/listeners/main", Map.of("address", link.address(), "port", PORT, "probePort", PROBE_PORT));
        awaitListening("main", "192.0.2.1:" + PORT, "rxe0");

        service.pause();
        Job connect = host.startConnect(Connect.to(link.address(), NQN));
        Job probe = startProbe(link.address());
        Wait.until("the host has asked again", () -> portCounter("rxe0", "cm_rx_duplicates/req") > 0);
        Wait.until("the probe has asked again", () -> portCounter("rxe0", "cm_rx_duplicates/sidr_req") > 0);
        service.resume();

        connect.await().orThrow();
        probe.await().orThrow();
        assertThat(events("connect_refused")).isEmpty();
        assertThat(service.metrics().text()).contains("cm_rx_duplicates_req");
    }

    /** The target either reads the request first, accepts it and then disconnects it, or the kernel rejects it. */
    @ParameterizedTest
    @EnumSource
    void aRequestThatRacesWithTheRemovalOfItsListenerIsAnsweredAndFreed(Provider provider) {
        Link link = fabrics.add(provider);
        api.listen("main", link.address(), PORT);

        service.pause();
        peer.request(link.address(), PORT, Peer.ADMIN_QUEUE);
        awaitRequestInKernel();
        var removal = CompletableFuture.runAsync(() -> api.delete("/listeners/main"));
        service.resume();
        removal.join();

        assertThat(ids().all()).isEmpty();
        assertThat(resourcesOfTarget()).containsEntry("qp", 0);
        assertThat(peer.nextEvent()).matches("(ESTABLISHED|REJECTED|CONNECT_ERROR) .*");
    }

    /** Both wait for a deadline, so they share the wait. */
    @Test
    @Tag("long")
    void aQueueThatSendsNoConnectAndAHostThatVanishesAreReaped() {
        Wire wire = fabrics.wire();
        Link iwarp = fabrics.softIwarp();
        api.listen("main", wire.target().address(), PORT);
        api.listen("iwarp", iwarp.address(), PORT);
        Map<String, Integer> before = resourcesOfTarget();
        host.connect(wire.connect(NQN).with("--ctrl-loss-tmo=0"));
        peer.request(iwarp.address(), PORT, Peer.ADMIN_QUEUE);
        assertThat(peer.nextEvent()).startsWith("ESTABLISHED");

        wire.cut();

        assertThat(peer.nextEvent()).startsWith("DISCONNECTED");
        awaitResources(before);
        assertThat(events("connect_refused"))
                .singleElement()
                .matches(event -> event.path("reason").asText().contains("no Connect command"));
        assertThat(api.get("/connections")).isEmpty();
        wire.mend();
    }

    private int listenerConnections() {
        return api.get("/devices")
                .valueStream()
                .mapToInt(device -> device.path("queues").asInt())
                .sum();
    }

    private double connectRequests() {
        return service.metrics().sum("nvmeof_cm_events_total", "connect_request");
    }

    private void awaitRequestInKernel() {
        Wait.until("the kernel holds the request", () -> !ids().notListening().isEmpty());
    }

    private long portCounter(String device, String file) {
        return Long.parseLong(guest.run("cat /sys/class/infiniband/%s/ports/1/%s", device, file));
    }

    private List<String> causesOf(String type) {
        return events(type).stream()
                .map(event -> event.at("/details/cause").asText())
                .toList();
    }

    private void awaitCauses(String... causes) {
        Wait.until("the events")
                .untilAsserted(() -> assertThat(causesOf("connect_abandoned")).containsExactly(causes));
        Wait.until("the connection is freed", () -> ids().notListening().isEmpty());
    }

    private Map<String, Integer> resourcesOfTarget() {
        return ids().resourceCounts();
    }

    private void awaitResources(Map<String, Integer> expected) {
        Wait.until("nothing is left")
                .untilAsserted(() -> assertThat(resourcesOfTarget()).isEqualTo(expected));
    }
}
