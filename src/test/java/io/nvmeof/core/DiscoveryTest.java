package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.Portal;
import io.nvmeof.core.catalog.Referral;
import io.nvmeof.core.catalog.Route;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Struct;
import io.nvmeof.nvme.TransportType;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest extends RigTest {
    private static Portal portal(String name, String address, int port) {
        return new Portal(name, name.length(), TransportType.RDMA, at(address, port), true, Map.of());
    }

    private static InetSocketAddress at(String address, int port) {
        return new InetSocketAddress(InetAddress.ofLiteral(address), port);
    }

    private void serve(List<Portal> portals, Referral... referrals) {
        rig.await(rig.target.apply(List.of(Rig.subsystem("open", Set.of(), null)), portals, List.of(referrals)));
    }

    private static List<Integer> portIds(HostQueue admin) {
        return pieces(admin).map(entry -> entry.u16(4)).toList();
    }

    private static String text(Struct entry, int offset, int bytes) {
        return new String(entry.bytes(offset, bytes), StandardCharsets.UTF_8).trim();
    }

    /** Reads each entry as a piece of its own. */
    private static Stream<Struct> pieces(HostQueue admin) {
        return LongStream.rangeClosed(
                        1,
                        admin.ok(Cmd.log(Opcodes.Log.DISCOVERY, 0, 16)).data().u64(8))
                .mapToObj(i ->
                        admin.ok(Cmd.log(Opcodes.Log.DISCOVERY, i * 1024, 1024)).data());
    }

    private static List<String> entries(HostQueue admin) {
        return pieces(admin)
                .map(entry -> entry.u8(2) + " " + text(entry, 256, 256) + " " + text(entry, 512, 256) + ":"
                        + text(entry, 32, 32))
                .toList();
    }

    @Test
    void aHostSeesWhatItMayUseAtAddressesItCanDial() {
        rig.await(rig.target.apply(
                List.of(
                        Rig.subsystem("open", Set.of(), null),
                        Rig.subsystem("mine", Set.of(Rig.HOST.nqn()), Set.of("bound")),
                        Rig.subsystem("theirs", Set.of("someone else"), null),
                        Rig.subsystem("nowhere", Set.of(), Set.of())),
                List.of(
                        portal("bound", "198.51.100.1", 4421),
                        portal(Rig.LISTENER, "0.0.0.0", 4420),
                        portal("local", "fe80::1", 4420),
                        portal("six", "::", 4420)),
                List.of(new Referral(1, TransportType.RDMA, at("203.0.113.9", 8009), null))));

        assertThat(entries(rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin()))
                .containsExactly(
                        "3 " + ConnectData.DISCOVERY_NQN + " 192.0.2.1:4420",
                        "2 open 192.0.2.1:4420",
                        "2 open 198.51.100.1:4421",
                        "2 mine 198.51.100.1:4421",
                        "1 " + ConnectData.DISCOVERY_NQN + " 203.0.113.9:8009");
    }

    @Test
    void aLinkLocalListenerIsListedOnceItIsOnTheHostsLink() {
        Consumer<String> applyWithLate = address -> rig.await(rig.target.apply(
                List.of(Rig.subsystem("open", Set.of(), Set.of("late", "elsewhere"))),
                List.of(
                        portal(Rig.LISTENER, "fe80::1%3", 4420),
                        portal("late", address, 4420),
                        portal("elsewhere", "fe80::3%4", 4420)),
                List.of()));
        applyWithLate.accept("fe80::2");
        HostQueue admin = rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin();
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.DISCOVERY_LOG_CHANGED.mask()));
        int event = admin.submit(Cmd.asyncEvent());
        assertThat(entries(admin)).noneMatch(entry -> entry.contains("open"));

        applyWithLate.accept("fe80::2%3");
        assertThat(admin.await(event).result()).isEqualTo(0x70_f002);
        assertThat(entries(admin)).filteredOn(entry -> entry.contains("open")).containsExactly("2 open fe80::2:4420");
    }

    @Test
    void anEntryKeepsItsPortIdWhileOthersComeAndGo() {
        Portal own = new Portal(Rig.LISTENER, 7, TransportType.RDMA, at("0.0.0.0", 4420), true, Map.of());
        Referral referral = new Referral(0, TransportType.RDMA, at("203.0.113.9", 8009), null);
        serve(List.of(own), referral);
        HostQueue admin = rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin();
        assertThat(portIds(admin)).containsExactly(7, 7, 0);

        serve(
                List.of(new Portal("A", 65_535, TransportType.RDMA, at("198.51.100.1", 4420), true, Map.of()), own),
                referral);
        assertThat(portIds(admin)).containsExactly(7, 7, 65_535, 0);

        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.DISCOVERY_LOG_CHANGED.mask()));
        int event = admin.submit(Cmd.asyncEvent());
        serve(List.of(new Portal("A", 9, TransportType.RDMA, at("198.51.100.1", 4420), true, Map.of()), own), referral);
        assertThat(admin.await(event).result()).isEqualTo(0x70_f002);
    }

    @Test
    void aListenerCanListOnlyWhatIsItsOwn() {
        Portal other = portal("other", "198.51.100.1", 4420);
        Referral[] referrals = {
            new Referral(1, TransportType.RDMA, at("203.0.113.1", 8009), Set.of(Rig.LISTENER)),
            new Referral(1, TransportType.RDMA, at("203.0.113.2", 8009), Set.of("other"))
        };
        serve(List.of(portal(Rig.LISTENER, "0.0.0.0", 4420), other), referrals);
        HostQueue admin = rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin();
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.DISCOVERY_LOG_CHANGED.mask()));
        int event = admin.submit(Cmd.asyncEvent());

        serve(
                List.of(
                        new Portal(
                                Rig.LISTENER,
                                Rig.LISTENER.length(),
                                TransportType.RDMA,
                                at("0.0.0.0", 4420),
                                false,
                                Map.of()),
                        other),
                referrals);
        assertThat(admin.await(event).result()).isEqualTo(0x70_f002);
        assertThat(entries(admin))
                .containsExactly(
                        "3 " + ConnectData.DISCOVERY_NQN + " 192.0.2.1:4420",
                        "2 open 192.0.2.1:4420",
                        "1 " + ConnectData.DISCOVERY_NQN + " 203.0.113.1:8009");
    }

    @ParameterizedTest
    @CsvSource({
        "FD00:0:0:0:0:0:0:1, fd00::1",
        "2001:db8:0:1:1:1:1:1, 2001:db8:0:1:1:1:1:1",
        "2001:db8:1:1:1:1:1:0, 2001:db8:1:1:1:1:1:0",
        "2001:0:0:1:0:0:0:1, 2001:0:0:1::1",
        "2001:db8:0:0:1:0:0:1, 2001:db8::1:0:0:1",
        "2001:0db8:0:0:0:0:0:0, 2001:db8::",
        "0:0:0:0:0:0:0:1, ::1",
        "fe80:0:0:0:0:0:0:1%3, fe80::1"
    })
    void anAddressHasTheFormOfRfc5952InTheLogAndInEvents(String written, String shown) {
        serve(
                List.of(portal(Rig.LISTENER, "0.0.0.0", 4420)),
                new Referral(1, TransportType.RDMA, at(written, 8009), null));
        assertThat(entries(rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin()))
                .last()
                .isEqualTo("1 " + ConnectData.DISCOVERY_NQN + " " + shown + ":8009");
        assertThat(new Route("l", TransportType.RDMA, "d", at(written, 1), at(written, 2)).eventDetails("h", "s"))
                .containsEntry("hostAddress", shown);
    }

    @Test
    void aHostIsToldOnlyOfChangesThatItCanSee() {
        HostQueue admin = rig.connect(Rig.HOST, ConnectData.DISCOVERY_NQN).admin();
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.DISCOVERY_LOG_CHANGED.mask()));
        int event = admin.submit(Cmd.asyncEvent());
        LongSupplier generation =
                () -> admin.ok(Cmd.log(Opcodes.Log.DISCOVERY, 0, 16)).data().u64(0);
        long before = generation.getAsLong();

        rig.serve();
        assertThat(generation.getAsLong()).isEqualTo(before);
        rig.apply(Rig.subsystem(Rig.NQN, Set.of(), null), Rig.subsystem("theirs", Set.of("someone else"), null));
        assertThat(admin.tryAwait(event)).isEmpty();

        rig.apply();
        assertThat(admin.await(event).result()).isEqualTo(0x70_f002);
        assertThat(generation.getAsLong()).isGreaterThan(before);
    }
}
