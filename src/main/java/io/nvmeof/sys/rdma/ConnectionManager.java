package io.nvmeof.sys.rdma;

import io.nvmeof.sys.NativeException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The passive side of librdmacm, on one event channel. Ids are addresses of {@code rdma_cm_id}. One thread uses it. */
public interface ConnectionManager {
    enum Service {
        /** {@code RDMA_PS_TCP}: reliable connections. */
        CONNECTED,
        /** {@code RDMA_PS_UDP}: service id resolution (SIDR) requests. */
        DATAGRAM
    }

    /** Opens the channel, which fails while there is no device, and returns its non-blocking descriptor. */
    int openChannel() throws NativeException;

    /** Call it once every id is destroyed. */
    void closeChannel();

    /** Returns null if no event waits. */
    @Nullable
    CmEvent nextEvent() throws NativeException;

    /** Makes an id that is bound for the address's family alone. After a failure nothing is held. */
    long bind(Service service, InetSocketAddress address) throws NativeException;

    /** The {@code ibv_context} that the id is bound to, or zero if it has no device. */
    long context(long id);

    /** The number of the device's port that the id is bound to. */
    int port(long id);

    /** @param trafficClass for the connections of iWARP devices, which take it from their listener; null for none */
    void listen(long id, @Nullable Integer trafficClass) throws NativeException;

    /** @param trafficClass on RoCE alone, what to send with in place of the class that the host chose; or null */
    void accept(long id, ByteBuffer privateData, int initiatorDepth, int rnrRetryCount, @Nullable Integer trafficClass)
            throws NativeException;

    void reject(long id, byte[] privateData) throws NativeException;

    /** Tells the kernel that data came before the handshake's last message. Does nothing if it is too late. */
    void notifyEstablished(long id);

    /** Flushes the queue pair and tells the peer. Does nothing if the connection or the device is already gone. */
    void disconnect(long id);

    /** Also drops the id's unread events, and rejects a listener's unread requests. */
    void destroyId(long id);
}
