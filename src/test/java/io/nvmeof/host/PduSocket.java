package io.nvmeof.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Wait;
import io.nvmeof.nvme.Struct;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/** A test host's NVMe/TCP connection, PDU by PDU. It shares no code with the target, and checks all that it receives. */
public final class PduSocket implements AutoCloseable {
    public static final int TERMINATION = 3;
    public static final int RESPONSE = 5;
    public static final int TARGET_DATA = 7;
    public static final int READY_TO_TRANSFER = 9;

    /** @param alignment of the data that the target sends, in bytes */
    public record Terms(boolean headerDigest, boolean dataDigest, int alignment) {
        public static final Terms PLAIN = new Terms(false, false, 4);
        public static final Terms DIGESTS = new Terms(true, true, 4);
    }

    /** A PDU from the target, without its digests and padding. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    public record Received(Struct header, byte[] data) {
        public int type() {
            return header.u8(0);
        }
    }

    private final Socket socket = new Socket();
    private final InputStream in;
    private final Terms terms;

    /** Sends nothing yet. */
    public PduSocket(InetSocketAddress target, String fromAddress, Terms terms) {
        this.terms = terms;
        try {
            socket.setTcpNoDelay(true);
            // Small, so that a host which stops reading soon fills it.
            socket.setReceiveBufferSize(64 << 10);
            socket.setSoTimeout(Math.toIntExact(Wait.DEADLINE.toMillis()));
            socket.bind(new InetSocketAddress(InetAddress.ofLiteral(fromAddress), 0));
            socket.connect(target);
            in = new BufferedInputStream(socket.getInputStream());
        } catch (IOException failure) {
            close();
            throw new UncheckedIOException(failure);
        }
    }

    public byte[] initRequest() {
        return Struct.allocate(128)
                .u8(2, 128)
                .u32(4, 128)
                .u8(10, terms.alignment() / 4 - 1)
                .u8(11, flags(true))
                .toArray();
    }

    /** Agrees the terms. */
    public PduSocket greet() {
        send(initRequest());
        awaitGreeting();
        return this;
    }

    public void awaitGreeting() {
        Struct reply = receive().orElseThrow().header();
        assertThat(List.of(reply.u8(0), reply.u8(2), reply.u32(4), reply.u16(8), reply.u8(10), reply.u8(11)))
                .containsExactly(1, 128, 128, 0, 0, flags(true));
        assertThat(reply.u32(12)).isEqualTo(1 << 20);
    }

    public byte[] command(byte[] entry, byte[] data) {
        return pdu(Struct.allocate(72).u8(0, 4).bytes(8, entry), data);
    }

    public byte[] hostData(int commandId, int tag, int offset, byte[] data, boolean last) {
        return pdu(
                Struct.allocate(24)
                        .u8(0, 6)
                        .u8(1, last ? 4 : 0)
                        .u16(8, commandId)
                        .u16(10, tag)
                        .u32(12, offset)
                        .u32(16, data.length),
                data);
    }

    private byte[] pdu(Struct header, byte[] data) {
        boolean hasData = data.length > 0;
        int dataOffset = header.size() + (terms.headerDigest() ? 4 : 0);
        int end = dataOffset + data.length;
        Struct whole = Struct.allocate(end + (hasData && terms.dataDigest() ? 4 : 0));
        header.u8(1, header.u8(1) | flags(hasData))
                .u8(2, header.size())
                .u8(3, hasData ? dataOffset : 0)
                .u32(4, whole.size());
        whole.bytes(0, header.toArray()).bytes(dataOffset, data);
        if (terms.headerDigest()) {
            whole.u32(header.size(), digest(header.toArray()));
        }
        return (whole.size() > end ? whole.u32(end, digest(data)) : whole).toArray();
    }

    private int flags(boolean hasData) {
        return (terms.headerDigest() ? 1 : 0) | (hasData && terms.dataDigest() ? 2 : 0);
    }

    private static int digest(byte[] bytes) {
        var crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    /** A connection that the target has closed takes anything, as {@link #receive} tells of its end. */
    public void send(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException closed) {
            assertThat(closed).isInstanceOf(SocketException.class);
        }
    }

    /** Empty at the end of the connection. */
    public Optional<Received> receive() {
        try {
            Struct common = new Struct(ByteBuffer.wrap(in.readNBytes(8)));
            byte[] rest = common.size() < 8 ? new byte[0] : in.readNBytes(common.u32(4) - 8);
            if (common.size() < 8 || rest.length < common.u32(4) - 8) {
                return Optional.empty();
            }
            return Optional.of(takeApart(
                    Struct.allocate(8 + rest.length).bytes(0, common.toArray()).bytes(8, rest)));
        } catch (SocketException reset) {
            return Optional.empty();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private Received takeApart(Struct pdu) {
        byte[] header = pdu.bytes(0, pdu.u8(2));
        int start = header.length;
        int end = pdu.size();
        if (pdu.u8(0) > TERMINATION) {
            boolean hasData = pdu.u8(0) == TARGET_DATA;
            assertThat(pdu.u8(1) & 3).as("digest flags").isEqualTo(flags(hasData));
            if (terms.headerDigest()) {
                assertThat(pdu.u32(start)).as("header digest").isEqualTo(digest(header));
                start += 4;
            }
            if (hasData) {
                assertThat(pdu.u8(3))
                        .as("data offset")
                        .isEqualTo(Math.ceilDiv(start, terms.alignment()) * terms.alignment());
                start = pdu.u8(3);
                end -= terms.dataDigest() ? 4 : 0;
            }
            if (hasData && terms.dataDigest()) {
                assertThat(pdu.u32(end)).as("data digest").isEqualTo(digest(pdu.bytes(start, end - start)));
            }
            assertThat(end - start).as("data length").isEqualTo(hasData ? pdu.u32(16) : 0);
        }
        return new Received(new Struct(ByteBuffer.wrap(header)), pdu.bytes(start, end - start));
    }

    /** Whether {@link #receive} would find the start of a PDU, or the end, within this time. */
    public boolean hasNews(Duration patience) {
        try {
            if (in.available() > 0 || patience.isZero()) {
                return in.available() > 0;
            }
            socket.setSoTimeout(Math.toIntExact(patience.toMillis()));
            try {
                in.mark(1);
                int _ = in.read();
                in.reset();
                return true;
            } finally {
                socket.setSoTimeout(Math.toIntExact(Wait.DEADLINE.toMillis()));
            }
        } catch (SocketTimeoutException nothing) {
            return false;
        } catch (IOException reset) {
            return true;
        }
    }

    public void endSending() {
        try {
            socket.shutdownOutput();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
