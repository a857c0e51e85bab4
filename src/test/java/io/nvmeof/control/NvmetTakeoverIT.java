package io.nvmeof.control;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Host;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Link;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A host keeps its mounted file systems while the kernel's target stops and this one takes over. */
final class NvmetTakeoverIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:takeover";
    private static final String IN_CONFIGFS = "cd /sys/kernel/config/nvmet\n";

    @Test
    void mountedFileSystemsSurviveOnAFileAndADevice() {
        Link link = fabrics.softRoce();
        String file = Disks.VOLUMES + "/from-nvmet";
        guest.run("truncate --size=32M %s", file);
        startNvmet(link.address(), file, disks.memoryDevice(32, 512));
        Controller controller = host.connect(Connect.to(link.address(), NQN).with("--reconnect-delay=1"));
        List<String> hostDisks = List.of(controller.disk(1), controller.disk(2));
        hostDisks.forEach(disk -> guest.run("mkfs.ext4 -q -E nodiscard %s", disk));
        List<String> mounts = hostDisks.stream().map(disks::mount).toList();
        guest.run(
                "head -c 512K /dev/urandom >/run/lab/sample; for m in %s; do cp /run/lab/sample $m/before; done; sync",
                mounts);
        String identities = identities(hostDisks);
        String saved = save();
        assertThat(api.put("/config?format=nvmetcli&dryRun=true", saved).get("changes"))
                .hasSize(5);

        stopNvmet();
        controller.awaitState("connecting");
        Job writing = guest.start("for m in %s; do cp /run/lab/sample $m/during; sync $m/during; done", mounts);
        JsonNode reply = api.put("/config?format=nvmetcli", saved);
        controller.awaitState("live");
        writing.await().orThrow();

        assertThat(reply.get("warnings")).singleElement().asString().contains("must be set again");
        assertThat(api.get("/connections").findValuesAsText("subsystemNqn")).containsExactly(NQN);
        assertThat(api.get("/config").findValuesAsText("blockSize")).containsExactly("4096", "512");
        assertThat(identities(hostDisks)).isEqualTo(identities);
        guest.run("""
                echo 1 >/proc/sys/vm/drop_caches
                for m in %s; do cmp /run/lab/sample $m/before; cmp /run/lab/sample $m/during; umount $m; done
                for disk in %s; do e2fsck -fn $disk; done
                """, mounts, hostDisks);
        assertThat(host.tryConnect(Connect.to(link.address(), NQN).as("nqn.2026-01.io.nvmeof:stranger"))
                        .succeeded())
                .isFalse();
    }

    /** Without the command set's descriptor, which names no disk, and whose absence means the same NVM set. */
    private String identities(List<String> hostDisks) {
        return guest.run(
                "for disk in %s; do nvme ns-descs $disk | grep -v ^csi; blockdev --getss --getsize64 $disk; done",
                hostDisks);
    }

    private void startNvmet(String address, String file, String device) {
        guest.run("modprobe nvmet-rdma\n" + IN_CONFIGFS + """
                s=$PWD/subsystems/%1$s
                mkdir $s $s/namespaces/{1,2} hosts/%2$s ports/1
                ln -s $PWD/hosts/%2$s $s/allowed_hosts/
                echo -n %4$s >$s/namespaces/1/device_path
                echo 1 >$s/namespaces/1/buffered_io
                echo -n %5$s >$s/namespaces/2/device_path
                cat /proc/sys/kernel/random/uuid >$s/namespaces/2/device_nguid
                echo 1 | tee $s/namespaces/{1,2}/enable
                cd ports/1
                echo rdma >addr_trtype; echo ipv4 >addr_adrfam; echo %3$s >addr_traddr; echo 4420 >addr_trsvcid
                ln -s $s subsystems/
                """, NQN, Host.NQN, address, file, device);
    }

    /** Writes what {@code nvmetcli save} would, from the kernel's own attributes, since Debian 12 has no nvmetcli. */
    private String save() {
        return guest.run(IN_CONFIGFS + """
                group() {
                  for f in "$1/$2"_*; do printf '"%%s": "%%s"\\n' "${f##*/"$2"_}" "$(<"$f")"; done | paste -sd,
                }
                namespace() { echo "{\\"nsid\\": $1, \\"enable\\": 1, \\"device\\": {$(group $s/namespaces/$1 device)}}"; }
                nqn=%s host=%s
                s=subsystems/$nqn
                cat <<END
                {"hosts": [{"nqn": "$host"}],
                 "ports": [{"portid": 1, "addr": {$(group ports/1 addr)}, "param": {$(group ports/1 param)}, "subsystems": ["$nqn"]}],
                 "subsystems": [{"nqn": "$nqn", "allowed_hosts": ["$host"], "attr": {$(group $s attr)},
                                 "namespaces": [$(namespace 1), $(namespace 2)]}]}
                END
                """, NQN, Host.NQN);
    }

    @AfterEach
    void stopNvmet() {
        guest.run(IN_CONFIGFS + """
                shopt -s nullglob
                rm -f ports/*/subsystems/* subsystems/*/allowed_hosts/*
                for item in ports/* subsystems/*/namespaces/* subsystems/* hosts/*; do rmdir "$item"; done
                """);
    }
}
