package io.nvmeof.deploy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.deploy.ImageCalls.Method;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/**
 * A native image interprets a method or variable handle that was made at run time, which takes up to 12 µs and
 * allocates. So whatever a reactor can reach must use none, unless it is listed here as no part of a command.
 */
class NativeHotPathTest {
    /** A downcall is a method handle, and a segment's accessors are variable handles. */
    private static final Pattern INTERPRETED = Pattern.compile(String.join(
            "|",
            "io/nvmeof/sys/NativeFunction\\.call(Checked|For\\w+)?",
            "java/lang/invoke/MethodHandle\\.invoke.*",
            "java/lang/invoke/VarHandle\\.(get|set|compareAnd|weakCompareAnd).*",
            "java/lang/foreign/MemorySegment\\.[gs]et(AtIndex)?",
            "java/lang/foreign/\\w+\\.allocateFrom"));

    /** These have threads of their own. Any other package may run on a reactor, a new one too. */
    private static final Pattern CONTROL_PLANE = Pattern.compile(
            "io/nvmeof/(api|app|config|control|fabric|http|monitoring|drive|pool(?!/image/Freeze)|ceph)/.*"
                    + "|io/nvmeof/(tcp/(Lobby|TcpListener|TcpTransport)|transport/TransportThread).*");

    /** The others make the file calls where there is no io_uring, and bring Ceph's answers. */
    private static final Set<String> ROOTS =
            Set.of("Reactor.run", "AioSubmitter.run", "FileCall.performBlocking", "RbdEngine.collect");

    /** What runs once for a queue, a device or the process, or to put a failure into words. */
    private static final Set<String> COLD = Set.of(
            "AioEngine.close",
            "AttachedDevice.allocateDomain",
            "AttachedDevice.register",
            "BufferPool.unmap",
            "CompletionPoller.destroy",
            "CompletionPoller.start",
            "CompletionPoller.stop",
            "DeviceContexts.freeIfUnused",
            "DeviceContexts.list",
            "Errno.describe",
            "OwnBuffers.open",
            "QueueHandle.create",
            "QueueMemory.unmap",
            "RbdStore.keepTurn",
            "Reactors.pin",
            "ScratchPools.openAccount",
            "SocketPoller.add",
            "SocketPoller.close",
            "SocketPoller.remove",
            "Sockets.sendWhole",
            "Storage.start",
            "UringEngine.close",
            "WorkRequests.describeStatus");

    private static final ImageCalls PRODUCT = new ImageCalls(
            Path.of("target/classes"), name -> !CONTROL_PLANE.matcher(name).matches());

    @Test
    void noCommandMakesACallThatTheImageWouldInterpret() {
        assertThat(interpretedCalls(PRODUCT, ROOTS, COLD))
                .as("use HotCalls and Memory, or list in COLD the method that no command runs")
                .isEmpty();
    }

    @Test
    void theSearchReachesTheCallsOfACommand() {
        assertThat(pathsFrom(PRODUCT, ROOTS, COLD).keySet())
                .map(Method::toString)
                .containsAll(ROOTS)
                .contains(
                        "NativeVerbs.postSend",
                        "NativeVerbs.takeEvent",
                        "IoUring.submit",
                        "Sockets.transfer",
                        "Memory.copy",
                        "Sockets.receive",
                        "Sockets.send");
    }

    @Test
    void everyColdMethodExists() {
        assertThat(PRODUCT.methods()).map(Method::toString).containsAll(COLD);
    }

    @Test
    void aHandleIsFoundBehindAnOverrideALambdaAndAMethodReference() {
        var sample =
                new ImageCalls(Path.of("target/test-classes/io/nvmeof/deploy"), name -> name.contains("Test$Loop"));

        assertThat(interpretedCalls(
                        sample, Set.of("NativeHotPathTest$Loop.turn"), Set.of("NativeHotPathTest$Loop.end")))
                .map(path -> path.replace("NativeHotPathTest$", ""))
                .containsExactlyInAnyOrder(
                        "Loop.turn > LoopWithSegment.step > MemorySegment.get",
                        "Loop.turn > Loop.new > VarHandle.setRelease",
                        "Loop.turn > Loop.call > MethodHandle.invokeExact");
    }

    private static List<String> interpretedCalls(ImageCalls code, Set<String> roots, Set<String> cold) {
        List<String> found = new ArrayList<>();
        pathsFrom(code, roots, cold)
                .forEach((caller, path) -> code.calledBy(caller).stream()
                        .filter(NativeHotPathTest::isInterpreted)
                        .forEach(called -> found.add(path + " > " + called)));
        return found.stream().sorted().toList();
    }

    private static boolean isInterpreted(Method method) {
        return INTERPRETED.matcher(method.owner() + "." + method.name()).matches();
    }

    /** The shortest way to each method that the roots reach. */
    private static Map<Method, String> pathsFrom(ImageCalls code, Set<String> roots, Set<String> cold) {
        Map<Method, String> paths = new HashMap<>();
        Deque<Method> pending = new ArrayDeque<>();
        code.methods().stream()
                .filter(method -> roots.contains(method.toString()))
                .sorted(Comparator.comparing(Method::toString))
                .forEach(root -> {
                    paths.put(root, root.toString());
                    pending.add(root);
                });
        for (Method caller; (caller = pending.poll()) != null; ) {
            for (Method called : code.calledBy(caller)) {
                if (!isInterpreted(called)
                        && !cold.contains(called.toString())
                        && paths.putIfAbsent(called, paths.get(caller) + " > " + called) == null) {
                    pending.add(called);
                }
            }
        }
        return paths;
    }

    /** Only read, never run. */
    @SuppressWarnings("unused")
    private abstract static class Loop {
        private final MethodHandle function;
        private final List<Runnable> tasks;

        Loop(MethodHandle function, VarHandle field) {
            this.function = function;
            tasks = List.of(() -> field.setRelease(1), this::call, this::end);
        }

        abstract long step();

        void turn() {
            step();
            tasks.getFirst().run();
        }

        private void call() {
            try {
                function.invokeExact();
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
        }

        private void end() {
            MemorySegment.NULL.set(JAVA_LONG, 0, 0);
        }
    }

    @SuppressWarnings("unused")
    private static final class LoopWithSegment extends Loop {
        LoopWithSegment(MethodHandle function, VarHandle field) {
            super(function, field);
        }

        @Override
        long step() {
            return MemorySegment.NULL.get(JAVA_LONG, 0);
        }
    }
}
