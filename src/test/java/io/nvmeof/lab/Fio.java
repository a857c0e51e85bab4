package io.nvmeof.lab;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs fio in the guest, with direct asynchronous I/O unless the options say otherwise. */
public final class Fio {
    private static final List<String> VERIFIED_WRITES =
            List.of("--rw=randwrite", "--verify=crc32c", "--verify_fatal=1", "--verify_state_save=0");

    private final Guest guest;

    Fio(Guest guest) {
        this.guest = guest;
    }

    /** Runs a job that must end without an error. */
    public Report run(String disk, String... options) {
        return start(disk, options).await();
    }

    /** Writes at random, then reads all of it back and checks it. */
    public Report verify(String disk, String... options) {
        return start(disk, VERIFIED_WRITES, options).await();
    }

    public Run start(String disk, String... options) {
        return start(disk, List.of(), options);
    }

    /** Writes and checks as it goes, until {@link Run#stop}. Returns once I/O has begun. */
    public Run startVerifying(String disk, String... options) {
        return startVerifyingFile(disk, disk, options);
    }

    /** The same for a file on a disk. */
    public Run startVerifyingFile(String file, String disk, String... options) {
        List<String> endless = new ArrayList<>(VERIFIED_WRITES);
        endless.addAll(List.of("--time_based", "--runtime=24h", "--verify_backlog=128", "--iodepth=16"));
        long before = writesTo(disk);
        Run run = start(file, endless, options);
        Wait.until("fio writes to " + disk, () -> !run.job().isRunning() || writesTo(disk) > before);
        return run;
    }

    /** Waits until the host has completed more writes to the disk than it has now. */
    public void awaitProgress(String disk) {
        long before = writesTo(disk);
        Wait.until("writes to " + disk + " complete", () -> writesTo(disk) > before);
    }

    private long writesTo(String disk) {
        String name = Path.of(disk).getFileName().toString();
        return Long.parseLong(guest.run("read -ra counts </sys/class/block/%s/stat; echo ${counts[4]}", name));
    }

    private Run start(String disk, List<String> preset, String... options) {
        // Without --thread, fio's workers leave the process group and outlive a kill.
        return new Run(guest.start(
                "exec fio --output-format=json --name=lab --thread --group_reporting --ioengine=libaio --direct=1"
                        + " --allow_file_create=0 --filename=%s %s %s",
                disk.replace(":", "\\:"), preset, List.of(options)));
    }

    /** A job in the background. */
    public record Run(Job job) implements AutoCloseable {
        /** Waits for the end, and fails on any error. */
        public Report await() {
            return Report.of(job.await(Duration.ofMinutes(10)).orThrow());
        }

        /** Ends the job, and fails on any error that it met. */
        public Report stop() {
            if (!job.isRunning()) {
                throw new AssertionError("fio ended early: " + job.await());
            }
            job.signal("INT");
            return Report.of(job.await());
        }

        @Override
        public void close() {
            job.close();
        }
    }

    /** The one entry of fio's {@code jobs}. */
    public record Report(JsonNode json) {
        private static Report of(Result result) {
            // Notes and the word of a signal come before the JSON.
            String json = result.out().substring(Math.max(0, result.out().indexOf("{\n")));
            JsonNode job = Json.parse(json).at("/jobs/0");
            if (job.path("error").asInt(-1) != 0) {
                throw new AssertionError("fio met an error: " + result);
            }
            return new Report(job);
        }

        public long bytesRead() {
            return json.at("/read/io_bytes").asLong();
        }

        public long bytesWritten() {
            return json.at("/write/io_bytes").asLong();
        }

        /** Reads and writes together. */
        public double iops() {
            return json.at("/read/iops").asDouble() + json.at("/write/iops").asDouble();
        }

        public double bytesPerSecond() {
            return json.at("/read/bw_bytes").asDouble()
                    + json.at("/write/bw_bytes").asDouble();
        }
    }
}
