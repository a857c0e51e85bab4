package io.nvmeof.lab;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * An instance of the packaged service in the guest. Its state folder outlives a restart. A start is the dearest thing
 * that a guest test can do.
 */
public final class Service {
    /** How many instances can run at once. */
    static final int SLOTS = 3;

    private static final int FIRST_API_PORT = 8080;
    private static final int FIRST_MANAGEMENT_PORT = 9000;
    private static final Duration START_DEADLINE = Duration.ofMinutes(5);

    private final Guest guest;
    private final int slot;
    private final Http management;
    private final String token = UUID.randomUUID().toString();
    private final List<Job> runs = new ArrayList<>();
    private Launch launch = Launch.STANDARD;

    Service(Guest guest, int slot) {
        this.guest = guest;
        this.slot = slot;
        this.management = new Http(guest.forwarded(FIRST_MANAGEMENT_PORT + slot));
    }

    static List<Integer> ports(int slot) {
        return List.of(FIRST_API_PORT + slot, FIRST_MANAGEMENT_PORT + slot);
    }

    /** Starts the service as it was last started, and waits until it says that it has. */
    public Service start() {
        return start(launch);
    }

    public Service start(Launch how) {
        launch(how);
        return awaitStarted();
    }

    /** Starts the process and does not wait: for a start that should fail, or to do other work meanwhile. */
    public Job launch(Launch how) {
        if (isRunning()) {
            throw new IllegalStateException("The service is already running");
        }
        launch = how;
        runs.add(guest.start(how.script(settings(), ports(slot))));
        return process();
    }

    public Service awaitStarted() {
        Wait.until("the service has started")
                .atMost(START_DEADLINE)
                .ignoreExceptionsInstanceOf(UncheckedIOException.class)
                .until(() -> !isRunning() || health("started").status() == 200);
        if (!isRunning()) {
            throw new AssertionError(
                    "The service ended while starting: " + process().await());
        }
        return this;
    }

    /** Starts or restarts the service only if it is not already running that way. */
    public Service ensureRunning(Launch how) {
        return isRunning() && launch.equals(how) ? this : restart(how);
    }

    public Service restart() {
        return restart(launch);
    }

    public Service restart(Launch how) {
        if (isRunning()) {
            stop();
        }
        return start(how);
    }

    /** Sends SIGTERM and waits for the end. */
    public Result stop() {
        return endBy("TERM");
    }

    /** Sends SIGKILL and waits for the end. */
    public Result kill() {
        return endBy("KILL");
    }

    /** Sends SIGSTOP. */
    public void pause() {
        process().signal("STOP");
    }

    public void resume() {
        process().signal("CONT");
    }

    public boolean isRunning() {
        return !runs.isEmpty() && process().isRunning();
    }

    public int pid() {
        return process().pid();
    }

    /** What the latest run has logged. */
    public String log() {
        return process().out();
    }

    public String stateFolder() {
        return "/run/lab/state-" + slot;
    }

    public String token() {
        return token;
    }

    public Api api() {
        return api(token);
    }

    /** For a service that was launched with another token. */
    public Api api(String sharedToken) {
        return new Api(new Http(guest.forwarded(FIRST_API_PORT + slot)), sharedToken);
    }

    /** Asks the probe {@code started}, {@code live} or {@code ready}. */
    public Reply health(String probe) {
        return management.get("/q/health/" + probe);
    }

    public Metrics metrics() {
        return new Metrics(management.get("/q/metrics").orThrow().body());
    }

    /** What each open descriptor refers to, less those that come and go: the HTTP server's sockets, and jars. */
    public List<String> openFiles() {
        String script = """
                tcp=$(awk 'FNR > 1 {print "socket:[" $10 "]"}' /proc/%1$s/net/tcp /proc/%1$s/net/tcp6)
                { find /proc/%1$s/fd -type l ! -lname '*.jar' -printf '%%l\\n' || true; } | grep -vxF "$tcp"
                """;
        return guest.run(script, pid()).lines().sorted().toList();
    }

    /** A number from {@code /proc/PID/status}, such as {@code Threads} or {@code VmRSS} (in KiB). */
    public long processStatus(String field) {
        return Long.parseLong(
                guest.run("awk -v field=%s '$1 == field {print $2}' /proc/%s/status", field + ":", pid()));
    }

    /** Leaves a standard first instance running with an empty configuration, and any other stopped with no state. */
    void reset() {
        if (isRunning() && slot == 0 && launch.equals(Launch.STANDARD)) {
            api().put("/config?force=true", Map.of("hosts", List.of()));
        } else if (!runs.isEmpty()) {
            kill();
            guest.run("rm -rf %s", stateFolder());
            launch = Launch.STANDARD;
            runs.clear();
        }
    }

    boolean owns(Job job) {
        return runs.contains(job);
    }

    String logOfAllRuns() {
        return runs.stream().map(Job::out).collect(Collectors.joining("\n"));
    }

    private Job process() {
        return runs.getLast();
    }

    private Result endBy(String signal) {
        process().signal(signal);
        return process().await();
    }

    private Map<String, String> settings() {
        return Map.of(
                "NVMEOF_STATE_DIR",
                stateFolder(),
                "NVMEOF_STORAGE_ROOTS",
                Disks.VOLUMES + ",/dev",
                "NVMEOF_API_TOKEN",
                token,
                "NVMEOF_REACTORS",
                "2",
                // Two reactors that poll for long would take both emulated processors from the rest of a test.
                "NVMEOF_BUSY_POLL",
                "50us",
                "QUARKUS_HTTP_HOST",
                "0.0.0.0",
                "QUARKUS_HTTP_PORT",
                Integer.toString(FIRST_API_PORT + slot),
                "QUARKUS_MANAGEMENT_HOST",
                "0.0.0.0",
                "QUARKUS_MANAGEMENT_PORT",
                Integer.toString(FIRST_MANAGEMENT_PORT + slot));
    }
}
