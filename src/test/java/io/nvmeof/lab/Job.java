package io.nvmeof.lab;

import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A script that runs in the guest, in a process group of its own. Closing it kills the group. */
public final class Job implements AutoCloseable {
    private final Guest guest;
    private final String script;
    private final Path files;
    private final CompletableFuture<Integer> pid = new CompletableFuture<>();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();

    Job(Guest guest, String script, Path files) {
        this.guest = guest;
        this.script = script;
        this.files = files;
    }

    /** The shell's process id, which is the program's if the script ends in {@code exec}. */
    public int pid() {
        return get(pid, Wait.DEADLINE);
    }

    public boolean isRunning() {
        return !status.isDone();
    }

    /** Standard output so far. */
    public String out() {
        return LocalFiles.read(Path.of(files + ".out"));
    }

    /** Standard error so far. */
    public String err() {
        return LocalFiles.read(Path.of(files + ".err"));
    }

    public Result await() {
        return await(Wait.DEADLINE);
    }

    /** Fails if the script is still running at the deadline, and leaves it running. */
    public Result await(Duration deadline) {
        return new Result(script, get(status, deadline), out(), err());
    }

    /** Sends {@code TERM}, {@code KILL}, {@code STOP}, ... to the whole group, unless the script has ended. */
    public void signal(String name) {
        if (isRunning()) {
            guest.attempt("kill -s %s -- %s", name, -pid());
        }
    }

    @Override
    public void close() {
        signal("KILL");
    }

    void started(int processId) {
        pid.complete(processId);
    }

    void exited(int exitStatus) {
        status.complete(exitStatus);
    }

    void lost(Exception cause) {
        pid.completeExceptionally(cause);
        status.completeExceptionally(cause);
    }

    private int get(CompletableFuture<Integer> answer, Duration deadline) {
        try {
            return answer.get(deadline.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            throw new AssertionError("Still running after " + deadline + ": " + script + "\n" + out() + err(), e);
        } catch (ExecutionException e) {
            throw new AssertionError("The guest stopped during: " + script, e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted during: " + script, e);
        }
    }
}
