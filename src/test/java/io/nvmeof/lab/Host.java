package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The guest kernel's NVMe host, driven with nvme-cli. */
public final class Host {
    public static final String NQN = "nqn.2026-01.io.nvmeof:host";

    private static final Pattern CONTROLLER_NAME = Pattern.compile("nvme\\d+");

    private final Guest guest;

    Host(Guest guest) {
        this.guest = guest;
    }

    public Controller connect(String address, String nqn) {
        return connect(Connect.to(address, nqn).patient());
    }

    public Controller connect(Connect how) {
        Result result = tryConnect(how).orThrow();
        Matcher name = CONTROLLER_NAME.matcher(result.out());
        if (!name.find()) {
            throw new AssertionError("No controller is named in " + result);
        }
        return new Controller(guest, name.group());
    }

    /** For a connect that may be refused. */
    public Result tryConnect(Connect how) {
        return startConnect(how).await();
    }

    public Job startConnect(Connect how) {
        return guest.start("nvme connect --output-format=normal --nqn=%s %s", how.nqn(), how.arguments());
    }

    /** The records of the discovery log. */
    public List<JsonNode> discover(Connect how) {
        String log = guest.run("nvme discover --output-format=json %s", how.arguments());
        return Json.parse(log).path("records").valueStream().toList();
    }

    public List<Controller> controllers() {
        return guest.run("ls /sys/class/nvme")
                .lines()
                .map(name -> new Controller(guest, name))
                .toList();
    }

    /** Deletes every controller, also those that are trying to reconnect. */
    public void disconnectAll() {
        guest.run("""
                shopt -s nullglob
                for controller in /sys/class/nvme/*; do echo 1 >"$controller/delete_controller" || true; done
                """);
    }

    /** Marks the present end of the kernel's log. */
    public KernelLog markKernelLog() {
        return new KernelLog(guest);
    }

    void prepare() {
        Connect identity = Connect.toDiscovery("");
        guest.run("""
                modprobe -a nvme-rdma nvme-tcp
                mkdir -p /etc/nvme
                mount -t tmpfs nvme /etc/nvme
                echo %s >/etc/nvme/hostnqn
                echo %s >/etc/nvme/hostid
                """, identity.hostNqn(), identity.hostId());
    }
}
