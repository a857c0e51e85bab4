package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Fio;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.KernelLog;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** DH-HMAC-CHAP with the Linux host, and keys from nvme-cli. */
class AuthenticationIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:guarded";
    private static final String HOST = "/subsystems/" + NQN + "/hosts/" + Host.NQN;

    private final List<String> keys = new ArrayList<>();
    private Connect connect;

    /** Puts a listener, and returns the way to it. */
    Connect listen(String name, String nqn) {
        Link link = fabrics.softRoce();
        api.listen(name, link.address(), Connect.PORT);
        return Connect.to(link.address(), nqn);
    }

    @BeforeAll
    void export() {

        api.export(NQN, Backend.memory("4MiB"));
        api.patch("/subsystems/" + NQN, Map.of("allowAnyHost", false));
        connect = listen(getClass().getSimpleName(), NQN).patient().with("--nr-io-queues=1", "--reconnect-delay=1");
    }

    @AfterEach
    void noKeyHasLeaked() {
        String shown = api.get("/config") + " " + api.get(HOST) + api.get("/events") + service.log();
        assertThat(keys).noneMatch(key -> shown.contains(key.substring(10, 30)));
        api.delete(HOST);
    }

    private String newKey(int hmac) {
        keys.add(guest.run("nvme gen-dhchap-key --hmac=%s --nqn=%s", hmac, Host.NQN));
        return keys.getLast();
    }

    private List<String> reasons(String type) {
        return api.get("/events")
                .valueStream()
                .filter(event -> event.get("type").asText().equals(type))
                .filter(event ->
                        event.findPath("listener").asText().equals(getClass().getSimpleName()))
                .map(event -> event.get("reason").asText())
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "sha256, null, 0, false",
        "sha256, null, 3, true",
        "sha384, ffdhe2048, 1, true",
        "sha512, ffdhe3072, 2, false"
    })
    void eachHashAndGroupConnects(String hash, String group, int transform, boolean twoWay) {
        var body = new HashMap<>(Map.of("dhchapKey", newKey(transform), "dhchapHash", hash, "dhchapGroup", group));
        Connect how = connect.with("--dhchap-secret=" + keys.getLast());
        if (twoWay) {
            body.put("dhchapControllerKey", newKey(transform));
            how = how.with("--dhchap-ctrl-secret=" + keys.getLast());
        }
        api.put(HOST, body);
        KernelLog log = host.markKernelLog();

        try (Controller controller = host.connect(how)) {
            assertThat(fio.verify(controller.disk(1), "--size=64k").bytesRead()).isEqualTo(64 << 10);
        }
        assertThat(log.text()).contains("authenticated with hash hmac(" + hash + ") dhgroup " + group);
        assertThat(log.text().contains("controller authenticated")).isEqualTo(twoWay);
    }

    /** An emulated processor needs up to 40 seconds for these groups' arithmetic. */
    @ParameterizedTest
    @Tag("long")
    @CsvSource({"sha256, ffdhe4096, 3, true", "sha384, ffdhe6144, 0, false", "sha512, ffdhe8192, 0, true"})
    void theLargeGroupsConnect(String hash, String group, int transform, boolean twoWay) {
        eachHashAndGroupConnects(hash, group, transform, twoWay);
    }

    @Test
    void noKeyAndWrongKeysAreRefused() {
        String key = newKey(1);
        api.put(HOST, Map.of("dhchapKey", key, "dhchapControllerKey", newKey(1)));

        assertThat(Stream.of(
                        connect,
                        connect.with("--dhchap-secret=" + newKey(1)),
                        connect.with("--dhchap-secret=" + key, "--dhchap-ctrl-secret=" + newKey(1))))
                .noneMatch(how -> host.tryConnect(how).succeeded());

        Wait.until("each refusal is an event")
                .untilAsserted(() -> assertThat(String.join("\n", reasons("connect_refused")))
                        .contains("may have no key", "key is wrong", "another controller key"));
        assertThat(api.get("/connections")).isEmpty();
    }

    @Test
    void aRotatedKeyTakesOverWithoutStoppingIo() {
        String old = newKey(1);
        String next = newKey(2);
        api.put(HOST, Map.of("dhchapKey", old));
        try (Controller controller = host.connect(connect.with("--dhchap-secret=" + old))) {
            String disk = controller.disk(1);
            Fio.Run load = fio.startVerifying(disk, "--rate_iops=200");

            api.put(HOST, Map.of("dhchapKey", next));
            // A reconnect in the overlap, while the host still has the old key.
            guest.run("nvme reset %s", controller.path());
            fio.awaitProgress(disk);

            KernelLog log = host.markKernelLog();
            String connection = api.get("/connections").at("/0/id").asText();
            guest.run("printf %%s %s >/sys/class/nvme/%s/dhchap_secret", next, controller.name());
            Wait.until("the host has authenticated again", () -> log.text().contains("qid 0: authenticated"));
            fio.awaitProgress(disk);

            assertThat(load.stop().bytesWritten()).isPositive();
            assertThat(api.get("/connections").at("/0/id").asText()).isEqualTo(connection);
            assertThat(log.trouble()).isEmpty();
            assertThat(reasons("reauthentication_failed")).isEmpty();
        }
        api.patch(HOST, Map.of("keyOverlapSeconds", 0));
        assertThat(host.tryConnect(connect.with("--dhchap-secret=" + old)).succeeded())
                .isFalse();
    }
}
