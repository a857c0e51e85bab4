package io.nvmeof.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.nvmeof.rdma.connect.AcceptParameters;
import io.nvmeof.rdma.connect.RdmaRejectStatus;
import io.nvmeof.sys.NativeException;
import io.nvmeof.sys.rdma.ConnectionManager.Service;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PendingRequestTest {
    private final SimulatedKernel kernel = new SimulatedKernel();
    private final SimulatedCm cm = new SimulatedCm(kernel);
    private SimulatedKernel.CmId request;

    @BeforeEach
    void readARequest() throws NativeException {
        InetAddress address = InetAddress.ofLiteral("192.0.2.1");
        kernel.addDevice(kernel.nics.getFirst());
        kernel.placeAddress(address, kernel.nics.getFirst());
        cm.openChannel();
        cm.listen(cm.bind(Service.DATAGRAM, new InetSocketAddress(address, 7174)), null);
        request = kernel.request(Service.DATAGRAM, address, 7174);
        cm.nextEvent();
    }

    @Test
    void closingItUnansweredRejectsItAndFreesItsId() {
        new PendingRequest(cm, request.address).close();

        assertThat(request.rejected).isTrue();
        assertThat(kernel.ids).doesNotContain(request);
    }

    @Test
    void aSecondAnswerNeverReachesTheKernel() throws NativeException {
        try (var pending = new PendingRequest(cm, request.address)) {
            pending.accept(new AcceptParameters(ByteBuffer.allocate(0), 0, 0), null);

            assertThatThrownBy(() -> pending.reject(RdmaRejectStatus.NO_RESOURCES))
                    .isInstanceOf(IllegalStateException.class);
        }
        assertThat(request.rejected).isFalse();
    }
}
