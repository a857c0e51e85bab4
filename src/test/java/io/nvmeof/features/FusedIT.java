package io.nvmeof.features;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Fused;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostIdentity;
import io.nvmeof.host.UserHost;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The Linux host cannot send fused commands, so the tests' own host does, over real verbs. */
class FusedIT extends GuestTest {
    @Test
    void racingIncrementsFromSeveralQueuesLoseNoUpdate() {
        Link link = fabrics.softRoce();
        api.listen("main", link.address(), Connect.PORT);
        api.export("counter", Backend.newFile("counter", "1MiB"));
        var userHost = new UserHost(lab);

        try (HostController a = userHost.connect(link.address(), HostIdentity.named("a"), "counter");
                HostController b = userHost.connect(link.address(), HostIdentity.named("b"), "counter")) {
            Fused.Race race = Fused.race(List.of(a.io(), b.io(), a.addIoQueue(), b.addIoQueue()), 100);

            assertThat(race.counter()).isEqualTo(race.won());
            assertThat(race.lost()).isPositive();
            assertThat(guest.run("od -An -tu8 -N8 %s/counter", Disks.VOLUMES)).isEqualTo(Integer.toString(race.won()));
        }
    }
}
