package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The scripts of the pod's init containers, on the guest's real interfaces. */
class PodToolsIT extends GuestTest {
    private static final String BIN = "deploy/image/bin/";

    @Override
    protected void startService() {}

    @BeforeAll
    void addInterface() {
        guest.run("ip link add net1 up type dummy");
    }

    @Test
    void givesTheNodeItsAddressesAndRouteFromATableAsWindowsSavesIt() {
        setAddress("\ufeff  Worker-1\t198.51.100.1/24  203.0.113.0/24 198.51.100.254 # rack 1\r\n\r\n"
                        + "worker-10 a slip in another node's line\r\nworker-1 2001:DB8::1/64")
                .orThrow();

        assertThat(guest.run("ip -brief address show dev net1; ip route show dev net1"))
                .contains("198.51.100.1/24", "2001:db8::1/64", "203.0.113.0/24 via 198.51.100.254");
    }

    /** A RoCE host uses a stale entry as it is, so only an announcement can correct it. */
    @Test
    void waitsForTheLinkAndThenTellsAHostTheNewMacAddress() {
        guest.run("""
                ip netns add pod
                ip link add switch type veth peer name net1 address 02:00:00:00:00:02 netns pod
                ip -netns pod link set net1 up
                ip address add 192.0.2.254/24 dev switch
                ip neighbour add 192.0.2.1 dev switch lladdr 02:00:00:00:00:01 nud stale
                echo worker-1 192.0.2.1/24 >/run/lab/new-vf
                """);
        Job script = guest.start(
                "NODE_NAME=worker-1 ip netns exec pod setpriv --bounding-set=-all,+net_admin %s net1 /run/lab/new-vf",
                BIN + "nvmeof-set-address");
        Wait.until("the script waits", () -> script.out().contains("Waiting for net1 to have a link"));

        guest.run("ip link set switch up");
        script.await().orThrow();
        Wait.until(
                "the host has the new address",
                () -> guest.run("ip neighbour show 192.0.2.1 dev switch").contains("02:00:00:00:00:02"));
        guest.run("ip link delete switch");
    }

    static Stream<Arguments> badTables() {
        return Stream.of(
                Arguments.of("worker-2 198.51.100.2/24", "has no line for node worker-1"),
                Arguments.of("# none\nworker-1 198.51.100.1", "line 2 of"),
                Arguments.of("worker-1 198.51.100.300/24", "cannot give net1 the address 198.51.100.300/24"),
                Arguments.of("worker-1 198.51.100.1/24\nworker-2 198.51.100.1/25", "and also to worker-2"),
                Arguments.of("worker-1 198.51.100.1/24\nworker-1 198.51.100.2", "line 2 of"));
    }

    @ParameterizedTest
    @MethodSource("badTables")
    void refusesABadTableAndSetsNothing(String table, String message) {
        Result result = setAddress(table);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains(message);
        assertThat(guest.run("ip -oneline address show dev net1 scope global")).isEmpty();
    }

    @Test
    void needsNetAdmin() {
        Result result = setAddress("worker-1 198.51.100.1/24", "setpriv", "--bounding-set=-net_admin");

        assertThat(result.err()).contains("Operation not permitted", "cannot give net1 the address");
    }

    @Test
    void addsSoftRoceOnceAndNamesAnAddressThatIsNotThere() {
        guest.run("""
                ip link add trial up type dummy
                ip address add 192.0.2.7/24 dev trial
                %1$s 192.0.2.7
                %1$s 192.0.2.7
                """, BIN + "nvmeof-add-soft-roce");

        assertThat(guest.run("ls /sys/class/infiniband")).isEqualTo("rxe_trial");
        assertThat(guest.attempt("%s 192.0.2.8", BIN + "nvmeof-add-soft-roce").err())
                .contains("no interface has the address 192.0.2.8");
    }

    private Result setAddress(String table, String... wrapper) {
        return guest.attempt("""
                ip address flush dev net1
                printf %%s %s >/run/lab/addresses
                NODE_NAME=worker-1 %s %s net1 /run/lab/addresses
                """, table, List.of(wrapper), BIN + "nvmeof-set-address");
    }
}
