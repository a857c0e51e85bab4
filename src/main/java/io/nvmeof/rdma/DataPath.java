package io.nvmeof.rdma;

import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.QueueRefusedException;
import io.nvmeof.rdma.connect.QueueRequest;
import io.nvmeof.sys.NativeException;
import java.util.concurrent.Executor;

/**
 * What the connection manager's thread needs of the data path. Every method of this interface and of the objects it
 * returns is called on that thread, and none waits for a reactor or a disk. Callbacks come on a reactor's thread.
 */
public interface DataPath {
    /**
     * Takes what queues on a device will share: its protection domain, memory registrations and completion queues.
     * After a failure nothing is held.
     *
     * @param context the {@code ibv_context} that librdmacm holds for the device
     * @param cmThread runs a task on the connection manager's thread
     */
    Device attach(long context, String deviceName, Executor cmThread, Faults faults) throws NativeException;

    /** The data path's share of one RDMA device. */
    interface Device {
        /**
         * Checks the request's private data, creates the queue pair on its id and posts the receives, so that the
         * caller can accept. After a failure nothing is held, and the id has no queue pair.
         *
         * @throws QueueRefusedException if the request is malformed or a limit is reached
         * @throws NativeException if a call failed; EINVAL from {@code rdma_create_qp} means that the host has left
         */
        QueuePair createQueue(QueueRequest request, CloseRequests closeRequests)
                throws QueueRefusedException, NativeException;

        /**
         * Has the reactors stop polling the device, after which a drain waits for nothing, as a dead device flushes
         * nothing. Call it once, and create no queue after it.
         */
        void stop(Runnable onStopped);

        /**
         * Frees all that {@link #attach} took, even if the device answers with errors. Call it once stopped, after every
         * queue pair is destroyed.
         */
        void destroy();
    }

    /** One NVMe queue. It must be stopped, drained and destroyed, whether or not the accept succeeded. */
    interface QueuePair {
        /** What to pass to {@code rdma_accept}. */
        AcceptParameters acceptParameters();

        /** The {@code ibv_qp}, by which asynchronous events name this queue. */
        long handle();

        /**
         * Has the reactor stop giving work to the queue pair. Call it once.
         *
         * @param reason plain words, for the event that tells of the controller's end
         */
        void stop(String reason, Runnable onStopped);

        /**
         * Flushes the queue pair, and calls back once it is safe to destroy. Call it once, when stopped and before the
         * disconnect. If the adapter keeps the work, that takes some seconds, or a {@linkplain Faults fault} is reported
         * and it takes until the device is stopped.
         *
         * @param accepted whether the accept succeeded
         */
        void drain(boolean accepted, Runnable onDrained);

        /** Destroys the queue pair, even if the device answers with errors. Call it once drained, before its id goes. */
        void destroy();
    }

    /** How the data path says that it can no longer trust a device, which must be freed and attached anew. */
    @FunctionalInterface
    interface Faults {
        /** @param what a clause about the device, such as "a poll of its completions failed" */
        void report(String what);
    }

    /**
     * How the data path asks for a queue to be disconnected: after a failed completion, a keep-alive time-out, a
     * missing Connect command or a change of configuration. It asks at most once, perhaps while the queue is already
     * being stopped.
     */
    @FunctionalInterface
    interface CloseRequests {
        void close(String reason);
    }
}
