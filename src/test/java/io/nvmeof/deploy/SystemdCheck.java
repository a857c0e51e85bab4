package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.ServiceLog;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The tarball, installed as docs/install.md says, under a real systemd that is process 1 of a namespace in the guest. */
class SystemdCheck extends OwnServiceTest {
    /** Its only units are ours and empty targets, so that it starts none of this machine's services. */
    private static final String INSTALL_AND_BOOT = """
            umount /sys/fs/cgroup
            mount -t cgroup2 cgroup2 /sys/fs/cgroup
            for folder in /run /opt/nvmeof-target /var/lib/nvmeof-target /var/cache/nvmeof-target; do
              mount --mkdir -t tmpfs -o mode=755 fresh $folder
            done
            mkdir /run/java /run/units
            mount --bind "$1" /run/java
            tar -xzf "$2" -C /opt/nvmeof-target --strip-components=1
            systemd-sysusers /opt/nvmeof-target/systemd/sysusers.conf
            cp /opt/nvmeof-target/systemd/nvmeof-target.service /run/units
            printf '%s\\n' JAVA_HOME=/run/java JAVA_OPTS=-XX:TieredStopAtLevel=1 QUARKUS_HTTP_HOST=0.0.0.0 \\
              QUARKUS_MANAGEMENT_HOST=0.0.0.0 NVMEOF_CACHE_DIR=off "NVMEOF_API_TOKEN=$3" >/etc/default/nvmeof-target

            cd /run/units
            for target in sysinit basic; do printf '[Unit]\\nDefaultDependencies=no\\n' >$target.target; done
            printf '[Unit]\\nWants=nvmeof-target.service\\n' >lab.target
            mkdir nvmeof-target.service.d
            printf '[Service]\\nStandardOutput=append:/out/systemd-service.log\\n' >nvmeof-target.service.d/log.conf
            mount -t tmpfs none /lib/systemd/system-generators
            exec env container=lab SYSTEMD_UNIT_PATH=/run/units /lib/systemd/systemd --unit=lab.target
            """;

    private Job systemd;

    @Test
    void servesAsItsOwnUserWithNoCapabilityAndStopsCleanly() {
        Link link = fabrics.softRoce();
        systemd = guest.start("""
                mountpoint -q /sys/fs/cgroup || mount -t cgroup2 cgroup2 /sys/fs/cgroup
                mkdir /sys/fs/cgroup/systemd
                echo $BASHPID >/sys/fs/cgroup/systemd/cgroup.procs
                exec unshare --pid --fork --kill-child --mount-proc --cgroup --uts bash -ec %s bash %s %s %s
                """, INSTALL_AND_BOOT, System.getProperty("java.home"), Release.TARBALL, service.token());
        Wait.until("the service has started")
                .atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofSeconds(1))
                .failFast(() -> assertThat(systemd.isRunning()).as(systemd::err).isTrue())
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .until(() -> service.health("started").status() == 200);

        // It returns once the unit counts as started, which Type=notify leaves to the service.
        inside("systemctl", "start", "nvmeof-target");
        assertThat(inside("systemctl", "show", "--property=Type,ActiveState,NRestarts", "nvmeof-target"))
                .contains("Type=notify", "ActiveState=active", "NRestarts=0");

        api.listen("rdma", link.address(), Connect.PORT);
        api.export("unit", new Backend("file", "/var/lib/nvmeof-target/volumes/disk", "2MiB"));
        try (Controller controller = host.connect(link.address(), "unit")) {
            assertThat(fio.verify(controller.disk(1), "--bs=64k").bytesRead()).isEqualTo(2 << 20);
        }
        String pid = inside("systemctl", "show", "--value", "--property=MainPID", "nvmeof-target");
        assertThat(inside("cat", "/proc/" + pid + "/status"))
                .contains("CapBnd:\t0000000000000000")
                .doesNotContain("Uid:\t0\t");
        assertThat(service.metrics().sum("nvmeof_storage_io_uring")).isEqualTo(1);

        inside("systemctl", "stop", "nvmeof-target");
        assertThat(inside("systemctl", "show", "--property=ActiveState,Result", "nvmeof-target"))
                .contains("ActiveState=inactive", "Result=success");
        assertThat(ServiceLog.withoutSlowThreads(TextFiles.read(guest.folder().resolve("systemd-service.log"))))
                .contains("stopped in", "starts with no stored state")
                .containsOnlyOnce("WARN")
                .doesNotContain("ERROR");
    }

    private String inside(String... command) {
        return guest.run("nsenter --all --target \"$(pgrep --parent %s)\" %s", systemd.pid(), List.of(command));
    }
}
