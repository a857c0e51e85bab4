package io.nvmeof.lab;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A root shell in the guest, safe to use from several threads. Scripts run in the project's folder, in a subshell of
 * bash with {@code -e -o pipefail}; their arguments are filled in by {@link Shell#format}.
 */
public final class Guest implements AutoCloseable {
    private final Machine machine;
    private final Map<Integer, Job> running = new ConcurrentHashMap<>();
    private final AtomicInteger lastNumber = new AtomicInteger();
    private volatile boolean up = true;

    private Guest(Machine machine) {
        this.machine = machine;
    }

    /** Boots a guest that sees {@code folder} as {@code /out}. */
    static Guest boot(String launcher, Path folder, List<Integer> forwardedPorts) {
        try {
            Guest guest = new Guest(Machine.launch(launcher, folder, forwardedPorts));
            Thread.ofPlatform().name("guest-agent").daemon().start(guest::readAnswers);
            return guest;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while the guest started", e);
        }
    }

    /** Runs a script that must succeed, and returns its standard output without the surrounding white space. */
    public String run(String script, Object... arguments) {
        return attempt(script, arguments).orThrow().out().strip();
    }

    /** Runs a script that may fail. */
    public Result attempt(String script, Object... arguments) {
        return start(script, arguments).await();
    }

    /** Starts a script in the background. What is left running is killed by {@link Lab#reset}. */
    public Job start(String script, Object... arguments) {
        String text = Shell.format(script, arguments);
        int number = lastNumber.incrementAndGet();
        Path files = folder().resolve("jobs").resolve(Integer.toString(number));
        LocalFiles.write(Path.of(files + ".sh"), text + "\n");
        Job job = new Job(this, text, files);
        running.put(number, job);
        try {
            machine.channel().write(StandardCharsets.US_ASCII.encode(number + "\n"));
        } catch (IOException e) {
            job.lost(e);
        }
        return job;
    }

    /** Starts a main class of this project in the guest. It gets no library: each jar is slow to open there. */
    public Job startJava(Class<?> main, Object... arguments) {
        return start(
                "exec %s --enable-native-access=ALL-UNNAMED -ea -cp %s %s %s",
                Jvm.QUICK_START.command(), "target/test-classes:target/classes", main.getName(), List.of(arguments));
    }

    /** Replaces a file in the guest in one step, and makes its folder if need be. */
    public void writeFile(String path, String text) {
        run("mkdir -p \"$(dirname %1$s)\"; printf %%s %2$s >%1$s.new; mv %1$s.new %1$s", path, text);
    }

    /** The folder on this machine that the guest sees, and can write, as {@code /out}. */
    public Path folder() {
        return machine.folder();
    }

    /** Two ports of this machine's loopback, for a test's own servers. The guest reaches them at {@link #outside}. */
    public List<Integer> reachablePorts() {
        return machine.reachablePorts();
    }

    public String outside() {
        return Machine.OUTSIDE;
    }

    public boolean isUp() {
        return up;
    }

    @Override
    public void close() {
        up = false;
        machine.stop();
    }

    URI forwarded(int guestPort) {
        return URI.create("http://127.0.0.1:" + machine.localPorts().get(guestPort));
    }

    List<Job> runningJobs() {
        return List.copyOf(running.values());
    }

    private void readAnswers() {
        try (var answers = new BufferedReader(Channels.newReader(machine.channel(), StandardCharsets.US_ASCII))) {
            for (String line; (line = answers.readLine()) != null; ) {
                String[] words = line.split(" ", 3);
                int number = Integer.parseInt(words[0]);
                int value = Integer.parseInt(words[2]);
                if (words[1].equals("started")) {
                    running.get(number).started(value);
                } else {
                    running.remove(number).exited(value);
                }
            }
            throw new IOException("The guest's console:\n" + machine.console());
        } catch (IOException e) {
            up = false;
            running.values().forEach(job -> job.lost(e));
        }
    }
}
