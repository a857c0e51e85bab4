package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Wait;
import io.nvmeof.sys.rdma.CmPeer;
import java.time.Duration;
import java.util.List;

/** Drives a {@link CmPeer} in the guest, which makes one connection at a time. */
final class Peer {
    /** NVMe/RDMA private data that asks for an admin queue of 32 entries. */
    static final String ADMIN_QUEUE = "0000" + "0000" + "2000" + "1f00" + "00".repeat(24);

    private static final String PIPE = "/run/lab/cm-peer";

    private final Guest guest;
    private final Job job;
    private int commands;

    Peer(Guest guest) {
        this.guest = guest;
        guest.run("rm -f %1$s; mkfifo %1$s", PIPE);
        job = guest.startJava(CmPeer.class, PIPE);
    }

    /** Sends a request with no queue pair behind it, which only RoCE allows. The answer is then ours to confirm. */
    void requestBare(String from, String to, int port) {
        tell("resolve " + from + " " + to + " " + port, "connect " + ADMIN_QUEUE);
    }

    void request(String address, int port, String privateData) {
        tell("resolve " + address + " " + address + " " + port, "create-qp", "connect " + privateData);
    }

    /** Such as {@code REJECTED 28 00000200}: the type, the status and the start of the private data. */
    String nextEvent() {
        return tell("event");
    }

    void rejectTheAnswer() {
        tell("reject");
    }

    /** If no answer has come yet, the kernel tells the target that we timed out. */
    void giveUp() {
        tell("destroy");
    }

    /** The kernel's removal of a device waits for this process too. */
    void exit() {
        job.close();
    }

    private String tell(String... lines) {
        commands += lines.length;
        guest.run("printf '%%s\\n' %s >%s", List.of(lines), PIPE);
        Wait.until("the peer has done " + List.of(lines))
                .pollInterval(Duration.ofMillis(20))
                .failFast(() -> assertThat(job.isRunning()).as(job::err).isTrue())
                .until(() -> job.out().chars().filter(c -> c == '\n').count() == commands);
        return job.out().lines().toList().getLast();
    }
}
