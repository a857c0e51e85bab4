package io.nvmeof.deploy;

import io.nvmeof.lab.Guest;
import io.nvmeof.lab.Lab;
import java.lang.reflect.Method;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/** The base of a test class that has a new Kubernetes node to itself. Name it {@code *Check}: it is too slow for CI. */
@Tag("guest")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@ExtendWith(NodeTest.KeepLogs.class)
public abstract class NodeTest {
    /** The name of the target's namespace, release and DaemonSet. */
    protected static final String TARGET = "nvmeof-target";

    /** For the target's container: the optimising compiler and the verifier would take most of an emulated processor. */
    protected static final String QUICK_START = "env: [{name: JAVA_OPTS, value: '-XX:TieredStopAtLevel=1"
            + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:ArchiveRelocationMode=0'}]";

    protected final Node node = new Node();
    protected final Cluster cluster = node.cluster();
    protected final Lab lab = node.lab();
    protected final Guest guest = lab.guest();

    protected final Pod awaitTarget(Predicate<Pod> condition) {
        return node.awaitPod(TARGET, TARGET, condition);
    }

    /** The body of the target's answer on its management port, whatever the status. */
    protected final String management(Pod pod, String path) {
        return guest.run("curl -sS %s", "http://" + pod.address() + ":9000/q/" + path);
    }

    @AfterAll
    protected final void stopNode() {
        node.close();
    }

    static final class KeepLogs implements TestExecutionExceptionHandler, LifecycleMethodExecutionExceptionHandler {
        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
            throw withLogs(context, failure);
        }

        @Override
        public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure)
                throws Throwable {
            throw withLogs(context, failure);
        }

        private static Throwable withLogs(ExtensionContext context, Throwable failure) {
            String name = context.getTestMethod().map(Method::getName).orElse("set-up");
            try {
                Node node = ((NodeTest) context.getRequiredTestInstance()).node;
                failure.addSuppressed(new AssertionError("The logs are in " + node.saveLogs(name)));
            } catch (RuntimeException | AssertionError e) {
                failure.addSuppressed(e);
            }
            return failure;
        }
    }
}
