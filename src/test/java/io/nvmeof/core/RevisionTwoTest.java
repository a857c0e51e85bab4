package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.core.catalog.Namespaces;
import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.ConnectData;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What NVMe 2.0 makes mandatory. Numbers are spelled out, so that they check the target's constants too. */
class RevisionTwoTest extends RigTest {
    private static final int UNDER = 1 << 20;

    private HostQueue admin(String nqn) {
        return rig.connect(Rig.HOST, nqn).admin();
    }

    private static List<Integer> listed(HostQueue admin, int page) {
        Struct list = admin.ok(Cmd.log(page, 0, 1024)).data();
        return IntStream.range(0, 256)
                .filter(id -> (list.u32(id * 4) & 1) != 0)
                .boxed()
                .toList();
    }

    private static Cmd getFeature(int feature, int dword11) {
        return new Cmd(Opcodes.Admin.GET_FEATURES, 1).dword(10, feature).dword(11, dword11);
    }

    @ParameterizedTest
    @ValueSource(strings = {Rig.NQN, ConnectData.DISCOVERY_NQN})
    void theVersionComesWithItsReadyTimeout(String nqn) {
        HostQueue admin = admin(nqn);
        long capabilities = admin.ok(Cmd.getProperty(Registers.CAP)).result();

        assertThat(admin.ok(Cmd.getProperty(0x08)).result()).isEqualTo(0x2_0000);
        assertThat(admin.ok(Cmd.identify(1, 0)).data().u32(80)).isEqualTo(0x2_0000);
        assertThat(capabilities >>> 59).as("ready modes").isOne();
        assertThat(admin.ok(Cmd.getProperty(0x68)).result()).isEqualTo(capabilities >>> 24 & 0xff);
        admin.ok(Cmd.configure(Registers.CC_ENABLE | 1 << 24));
        assertThat(admin.ok(Cmd.getProperty(Registers.CC)).result()).isEqualTo(Registers.CC_ENABLE);
    }

    @Test
    void theMandatoryPagesAreListed() {
        assertThat(listed(admin(Rig.NQN), 0)).containsExactly(0, 1, 2, 3, 4, 5, 0x0c, 0x12, 0x13, 0x80);
        assertThat(listed(admin(ConnectData.DISCOVERY_NQN), 0)).containsExactly(0, 0x12, 0x70);
    }

    @ParameterizedTest
    @ValueSource(strings = {Rig.NQN, ConnectData.DISCOVERY_NQN})
    void theListsNameExactlyThePagesAndFeaturesThatAreAnswered(String nqn) {
        HostQueue admin = admin(nqn);

        assertThat(IntStream.range(0, 256).filter(page -> admin.status(Cmd.log(page, 0, 16)) == Status.SUCCESS))
                .isEqualTo(listed(admin, 0));
        assertThat(IntStream.range(0, 256).filter(feature -> {
                    boolean hostId = feature == Opcodes.Feature.HOST_IDENTIFIER;
                    return admin.status(getFeature(feature, hostId ? 1 : 0).receiving(hostId ? 16 : 512))
                            == Status.SUCCESS;
                }))
                .contains(0x0b, 0x0f)
                .isEqualTo(listed(admin, 0x12));
    }

    @Test
    void featuresStateTheirScope() {
        Struct effects = admin(Rig.NQN).ok(Cmd.log(0x12, 0, 1024)).data();

        assertThat(effects.u32(0x06 * 4)).as("the write cache").isEqualTo(1 | 1 << 21);
        assertThat(effects.u32(0x83 * 4)).as("reservation persistence").isEqualTo(1 | 1 << 20);
    }

    @Test
    void theNewStructuresDescribeOnlyTheNamespacesThatTheHostMaySee() {
        rig.apply(Rig.subsystem(
                Map.of(),
                new Namespaces(List.of(
                        new Namespaces.Member(namespace, 1, null, null),
                        new Namespaces.Member(rig.namespace(2, rig.newStore()), 1, Set.of("another host"), null),
                        new Namespaces.Member(rig.namespace(3, rig.newStore(), true), 5, null, null)))));
        HostQueue admin = admin(Rig.NQN);

        Struct active = admin.ok(Cmd.identify(7, 0)).data();
        assertThat(IntStream.of(0, 4, 8).map(active::u32)).containsExactly(1, 3, 0);
        assertThat(admin.ok(Cmd.identify(7, 1)).data().u32(0)).isEqualTo(3);
        assertThat(admin.status(Cmd.identify(7, 0).dword(11, /* zoned */ 2 << 24)))
                .isEqualTo(Status.INVALID_FIELD);

        Struct readOnly = admin.ok(Cmd.identify(8, 3)).data();
        assertThat(IntStream.of(1, 2, 4, 8, 14).map(readOnly::u8)).containsExactly(1, 0xff, 5, 1, 1);
        assertThat(admin.ok(Cmd.identify(8, 2)).bytes()).containsOnly(0);
        assertThat(admin.status(Cmd.identify(8, 0))).isEqualTo(Status.INVALID_NAMESPACE);
    }

    @Test
    void theOnlyCommandSetIsNvm() {
        HostController controller = rig.connect();
        HostQueue admin = controller.admin();
        for (int id : List.of(controller.id(), 0xffff)) {
            assertThat(admin.ok(Cmd.identify(0x1c | id << 16, 0)).data().u64(0)).isOne();
        }
        assertThat(admin.status(Cmd.identify(0x1c | (controller.id() + 1) << 16, 0)))
                .isEqualTo(Status.INVALID_FIELD);

        Struct descriptors = admin.ok(Cmd.identify(3, 1)).data();
        var types = new ArrayList<Integer>();
        for (int at = 0; descriptors.u8(at + 1) != 0; at += 4 + descriptors.u8(at + 1)) {
            types.add(descriptors.u8(at));
        }
        assertThat(types).containsExactly(3, 2, 1, 4);
    }

    @Test
    void theTemperatureIsPlausibleAndBelowItsLimits() {
        HostQueue admin = admin(Rig.NQN);
        Struct smart = admin.ok(Cmd.log(2, 0, 512)).data();
        Struct identity = admin.ok(Cmd.identify(1, 0)).data();

        assertThat(smart.u8(0)).isZero();
        assertThat(List.of(smart.u16(1), identity.u16(266), identity.u16(268))).containsExactly(298, 343, 373);
        assertThat(admin.ok(getFeature(4, 0)).result()).isEqualTo(343);
        assertThat(admin.status(getFeature(4, /* sensor */ 1 << 16))).isEqualTo(Status.INVALID_FIELD);
        assertThat(admin.status(Cmd.setFeature(4, /* neither side */ 2 << 20))).isEqualTo(Status.INVALID_FIELD);
    }

    @ParameterizedTest
    @ValueSource(ints = {290, UNDER | 300})
    void aThresholdThatIsPassedWarnsUntilAReset(int threshold) {
        HostQueue admin = admin(Rig.NQN);
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, 1 << 1));
        int event = admin.submit(Cmd.asyncEvent());

        admin.ok(Cmd.setFeature(4, threshold));
        assertThat(admin.ok(getFeature(4, threshold & UNDER)).result()).isEqualTo(threshold & 0xffff);
        assertThat(admin.await(event).result()).isEqualTo(0x02_0101);
        assertThat(admin.ok(Cmd.log(2, 0, 512)).data().u8(0)).isEqualTo(1 << 1);

        admin.ok(Cmd.configure(0));
        admin.ok(Cmd.configure(Registers.CC_ENABLE));
        assertThat(admin.ok(Cmd.log(2, 0, 512)).data().u8(0)).isZero();
    }
}
