package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Provider;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The device tracker in the namespaces that a container gives it. */
class ContainerIT extends GuestTest {
    private static final String NO_DEVICE = "v4 waiting []; v6 waiting []; devices []";

    @Override
    protected void startService() {}

    @AfterEach
    void removeDevices() {
        lab.reset();
    }

    /** The kernel sends no uevent to a network namespace that another user namespace owns. */
    @Test
    @Tag("long")
    void childrenFollowTheDevicesInAnotherNetworkNamespaceWithoutUevents() {
        Job fabric = startFabric("unshare --user --map-root-user --net", "true");
        awaitStatus(fabric, NO_DEVICE);

        Link first = fabrics.softRoce();
        awaitChildren(fabric, "rxe0");
        Link second = fabrics.add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        awaitChildren(fabric, "rxe0", "rxe1");
        first.removeDevice();
        awaitChildren(fabric, "rxe1");
        first.addDevice();
        awaitChildren(fabric, "rxe0", "rxe1");

        // librdmacm alone would never close the last one.
        first.removeDevice();
        second.removeDevice();
        awaitStatus(fabric, NO_DEVICE);
        second.addDevice();
        awaitChildren(fabric, "rxe1");
    }

    @Test
    void devicesWithoutANodeAreNotOursAndOursIsMissedWhenItReturnsWithoutOne() {
        Link ours = fabrics.softRoce();
        fabrics.add(Provider.SOFT_ROCE, "other0", "d1", "203.0.113.1");
        Job fabric = startFabric("unshare --mount", """
                mkdir -p /run/lab/nodes
                mount -t tmpfs nodes /run/lab/nodes
                cp -a /dev/infiniband/rdma_cm /dev/infiniband/uverbs0 /run/lab/nodes
                mount --bind /run/lab/nodes /dev/infiniband
                """);
        awaitStatus(fabric, "v4 listening [rxe0]; v6 listening [rxe0]; devices [rxe0]");

        ours.removeDevice();
        awaitStatus(fabric, NO_DEVICE + "; RDMA device rxe0 was removed and has not returned");

        String nodes = "/proc/" + fabric.pid() + "/root/dev/infiniband";
        guest.run("rm %s/uverbs0", nodes);
        ours.addDevice();
        awaitStatus(fabric, NO_DEVICE + "; RDMA device rxe0 is back, but this process cannot open it");

        guest.run("cp -a /dev/infiniband/uverbs0 %s", nodes);
        awaitStatus(fabric, "v4 listening [rxe0]; v6 listening [rxe0]; devices [rxe0]");
        assertThat(lastLine(fabric)).doesNotContain("cannot open");
        assertThat(fabric.err()).doesNotContain("other0");
    }

    @Test
    @Tag("long")
    void aNodeThatCannotBeOpenedIsNamedAndItsDeviceServesOnceItCan() {
        fabrics.softRoce();
        Job fabric = startFabric("unshare --mount", """
                mkdir -p /run/lab/nodes
                mount -t tmpfs nodes /run/lab/nodes
                cp -a /dev/infiniband/rdma_cm /dev/infiniband/uverbs0 /run/lab/nodes
                chmod 0 /run/lab/nodes/uverbs0
                mount --bind /run/lab/nodes /dev/infiniband
                set -- setpriv --bounding-set=-dac_override "$@"
                """);
        String nodes = "/proc/" + fabric.pid() + "/root/dev/infiniband";
        awaitStatus(
                fabric,
                "v4 waiting []; v6 waiting []; devices [RDMA device rxe0 cannot be opened"
                        + " (/dev/infiniband/uverbs0: Permission denied)");

        guest.run("chmod 666 %s/uverbs0", nodes);
        awaitStatus(fabric, "v4 listening [rxe0]; v6 listening [rxe0]; devices [rxe0]");

        // To take up a third device, librdmacm must be asked while the second is shut.
        Link second = fabrics.add(Provider.SOFT_ROCE, "rxe1", "d1", "203.0.113.1");
        fabrics.add(Provider.SOFT_ROCE, "rxe2", "d2", "198.51.100.1");
        guest.run(
                "cp --no-preserve=mode -R /dev/infiniband/uverbs1 %1$s/shut; chmod 0 %1$s/shut; mv %1$s/shut %1$s/uverbs1; cp -a /dev/infiniband/uverbs2 %1$s",
                nodes);
        String served = "v4 listening [rxe0, rxe2]; v6 listening [rxe0, rxe2]; devices [rxe0, RDMA device rxe1 ";
        awaitStatus(fabric, served + "cannot be opened");
        guest.run("chmod 666 %s/uverbs1", nodes);
        awaitStatus(fabric, served + "could not be opened once, and librdmacm does not try again; restart");

        second.removeDevice();
        second.addDevice();
        awaitChildren(fabric, "rxe0", "rxe1", "rxe2");
    }

    private Job startFabric(String unshare, String preparation) {
        String java = Jvm.tool("java");
        return guest.start(
                "exec " + unshare + " bash -ec %s bash %s -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
                        + " --enable-native-access=ALL-UNNAMED -cp %s %s",
                preparation + "\nexec \"$@\"",
                java,
                shortClassPath(),
                BareFabric.class.getName());
    }

    /** The search for a logger opens every jar, which takes the guest many seconds. */
    private static String shortClassPath() {
        return Stream.of(System.getProperty("java.class.path").split(":", -1))
                .filter(entry -> entry.contains("netty-common-"))
                .collect(Collectors.joining(":", "target/test-classes:target/classes:", ""));
    }

    private void awaitChildren(Job fabric, String... devices) {
        awaitStatus(fabric, "v4 listening %1$s; v6 listening %1$s; devices %1$s".formatted(List.of(devices)));
        var ids = new KernelIds(fabrics);
        assertThat(ids.devicesListening("0.0.0.0:4421")).containsExactly(devices);
        assertThat(ids.devicesListening(":::4421")).containsExactly(devices);
    }

    private static void awaitStatus(Job fabric, String start) {
        Wait.until("the fabric's status")
                .failFast(() -> assertThat(fabric.isRunning()).as(fabric::err).isTrue())
                .untilAsserted(() -> assertThat(lastLine(fabric)).startsWith(start));
    }

    private static String lastLine(Job fabric) {
        return fabric.out().lines().reduce("", (_, later) -> later);
    }
}
