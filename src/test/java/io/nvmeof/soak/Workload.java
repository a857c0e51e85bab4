package io.nvmeof.soak;

import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Job;
import io.nvmeof.lab.Wait;
import java.time.Duration;

/**
 * One host that writes its whole disk and reads it back, pass after pass. Each block holds its pass and its offset, so
 * a write that is lost, late or misplaced fails the pass, as does any I/O error.
 */
final class Workload {
    static final int DISK_MIB = 4;
    private static final String STOP = "/run/lab/soak-stop";
    /** Room for a host's time-out, its reconnect and a whole pass. */
    private static final Duration PASS_DEADLINE = Duration.ofMinutes(5);

    private final Guest guest;
    private final String name;
    private final String disk;
    private final String backend;
    private final Job job;

    Workload(Guest guest, String name, String disk, String backend) {
        this.guest = guest;
        this.name = name;
        this.disk = disk;
        this.backend = backend;
        // The rate leaves the emulated processors time for keep-alives.
        job = guest.start("""
                name=%1$s sizes=(16k 4k 128k 512k)
                for ((pass = 1; ; pass++)); do
                  fio --name=soak --thread --filename=%2$s --allow_file_create=0 --ioengine=libaio --direct=1 \\
                    --rw=randwrite --bs=${sizes[pass %% 4]} --iodepth=8 --rate=1m --fsync=64 --randseed=$pass \\
                    --verify=pattern --verify_pattern="\\"$name-$pass\\"%%o" --verify_fatal=1 --verify_state_save=0 \\
                    --output=/dev/null
                  echo $pass
                  [ ! -e %3$s ] || break
                done
                """, name, disk, STOP);
    }

    long passes() {
        return job.out().lines().count();
    }

    void awaitPassAfter(long passes) {
        Wait.until(name + " verifies its disk").atMost(PASS_DEADLINE).until(() -> {
            requireRunning();
            return passes() > passes;
        });
    }

    void requireRunning() {
        if (!job.isRunning()) {
            throw new AssertionError(name + " lost data or met an I/O error: " + job.await());
        }
    }

    static void askAllToStop(Guest guest) {
        guest.run("touch %s", STOP);
    }

    /** Waits for the last pass, and compares what the host reads with what the backend holds. */
    void finish() {
        job.await(PASS_DEADLINE).orThrow();
        guest.run("""
                dd if=%s of=/run/lab/soak-disk bs=1M iflag=direct
                dd if=%s bs=1M iflag=direct | cmp - /run/lab/soak-disk
                """, disk, backend);
    }
}
