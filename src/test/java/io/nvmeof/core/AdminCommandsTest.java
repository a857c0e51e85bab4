package io.nvmeof.core;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.host.Cmd;
import io.nvmeof.host.HostController;
import io.nvmeof.host.HostQueue;
import io.nvmeof.nvme.Notice;
import io.nvmeof.nvme.Opcodes;
import io.nvmeof.nvme.Registers;
import io.nvmeof.nvme.Status;
import io.nvmeof.nvme.Struct;
import io.nvmeof.rig.Rig;
import io.nvmeof.rig.RigTest;
import io.nvmeof.sys.Errno;
import io.nvmeof.sys.NativeException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdminCommandsTest extends RigTest {
    @Test
    void repeatedShutdownsDoNotPileFlushesOnAHungDisk() {
        HostController host = rig.connect();
        host.io().ok(Cmd.write(1, 0, new byte[512]));
        store.hang(true);
        for (int round = 0; round < 5; round++) {
            host.admin().ok(Cmd.configure(0));
            host.admin().ok(Cmd.configure(Registers.CC_ENABLE | 1 << 14));
        }
        assertThat(store.waiting()).isEqualTo(1);

        store.release();
        assertThat(host.admin().ok(Cmd.getProperty(Registers.CSTS)).result())
                .isEqualTo(Registers.CSTS_READY | Registers.CSTS_SHUTDOWN_COMPLETE);
        assertThat(store.history()).containsExactly("WRITE", "FLUSH", "FLUSH");
    }

    @Test
    void noReplyHoldsWhatTheBufferHeldBefore() {
        HostController controller = rig.connect();
        controller.io().ok(Cmd.write(1, 0, Rig.filled(4096, 0x5a)));

        assertThat(controller
                        .admin()
                        .ok(Cmd.identify(Opcodes.Identify.NAMESPACE, 2))
                        .bytes())
                .containsOnly(0);
        controller.io().ok(Cmd.write(1, 0, Rig.filled(4096, 0x5a)));
        assertThat(controller
                        .admin()
                        .ok(Cmd.log(Opcodes.Log.FIRMWARE_SLOT, 16, 4096))
                        .bytes())
                .containsOnly(0);
        store.failWith(Errno.EIO);
        assertThat(controller.io().call(Cmd.read(1, 0, 4096)).bytes()).containsOnly(0xee);
    }

    @Test
    void smartAndTheErrorLogCountWhatHappened() {
        HostController controller = rig.connect();
        controller.io().ok(Cmd.write(1, 0, new byte[1 << 20]));
        controller.io().ok(Cmd.read(1, 0, 512));
        store.failWith(Errno.EIO);
        int failed = controller.io().submit(Cmd.read(1, 77, 512));
        controller.io().await(failed);

        Struct smart = controller.admin().ok(Cmd.log(Opcodes.Log.SMART, 0, 512)).data();
        assertThat(IntStream.of(32, 48, 64, 80, 160, 176).mapToObj(smart::u64)).containsExactly(1L, 3L, 2L, 1L, 1L, 1L);
        Struct error = controller.admin().ok(Cmd.log(Opcodes.Log.ERROR, 0, 64)).data();
        assertThat(List.of(error.u16(8), error.u16(10), error.u16(12) >> 1, error.u32(16), error.u32(24)))
                .containsExactly(1, failed, Status.UNRECOVERED_READ_ERROR, 77, 1);
    }

    @Test
    void theEffectsLogNamesExactlyTheCommandsThatAreAnswered() {
        HostController controller = rig.connect();
        Struct effects = controller
                .admin()
                .ok(Cmd.log(Opcodes.Log.COMMAND_EFFECTS, 0, 4096))
                .data();
        for (int opcode = 0; opcode < 256; opcode++) {
            if (opcode != Opcodes.FABRICS && opcode != Opcodes.Admin.ASYNC_EVENT_REQUEST) {
                assertThat(controller.admin().status(new Cmd(opcode, 1)) == Status.INVALID_OPCODE)
                        .isEqualTo(effects.u32(opcode * 4) == 0);
                assertThat(controller.io().status(new Cmd(opcode, 1)) == Status.INVALID_OPCODE)
                        .isEqualTo(effects.u32(1024 + opcode * 4) == 0);
            }
        }
    }

    @Test
    void whatIsNotOfferedGetsItsStatus() {
        HostQueue admin = rig.connect().admin();

        assertThat(admin.status(Cmd.identify(0x55, 1))).isEqualTo(Status.INVALID_FIELD);
        assertThat(admin.status(Cmd.identify(Opcodes.Identify.NAMESPACE, 0))).isEqualTo(Status.INVALID_NAMESPACE);
        assertThat(admin.status(Cmd.log(Opcodes.Log.DISCOVERY, 0, 1024))).isEqualTo(Status.INVALID_LOG_PAGE);
        assertThat(admin.status(Cmd.log(Opcodes.Log.SMART, 516, 4))).isEqualTo(Status.INVALID_FIELD);
        assertThat(admin.status(Cmd.log(Opcodes.Log.SMART, 0, 2 << 20))).isEqualTo(Status.INVALID_FIELD);
        assertThat(admin.status(Cmd.setFeature(Opcodes.Feature.POWER_MANAGEMENT, 1)))
                .isEqualTo(Status.FEATURE_NOT_CHANGEABLE);
        assertThat(admin.status(
                        Cmd.setFeature(Opcodes.Feature.KEEP_ALIVE_TIMER, 1).bit(10, 31)))
                .isEqualTo(Status.FEATURE_NOT_SAVEABLE);
    }

    @Test
    void anEventStaysMaskedUntilItsLogIsRead() throws NativeException {
        HostQueue admin = rig.connect().admin();
        admin.ok(Cmd.setFeature(Opcodes.Feature.ASYNC_EVENTS, Notice.NAMESPACES_CHANGED.mask()));
        int first = admin.submit(Cmd.asyncEvent());
        int second = admin.submit(Cmd.asyncEvent());

        rig.serve(namespace, rig.namespace(5, rig.newStore()));
        assertThat(admin.await(first).result()).isEqualTo(0x04_0002);
        store.grow(2 * Rig.DISK_BYTES);
        namespace.refreshSize();
        assertThat(admin.tryAwait(second)).isEmpty();

        Struct changed =
                admin.ok(Cmd.log(Opcodes.Log.CHANGED_NAMESPACES, 0, 4096)).data();
        assertThat(List.of(changed.u32(0), changed.u32(4), changed.u32(8))).containsExactly(1, 5, 0);
        rig.serve(namespace);
        assertThat(admin.await(second).status()).isZero();
    }

    @Test
    void eventRequestsAreLimitedAndCanBeAborted() {
        HostQueue admin = rig.connect().admin();
        List<Integer> ids =
                Stream.generate(() -> admin.submit(Cmd.asyncEvent())).limit(4).toList();

        assertThat(admin.status(Cmd.asyncEvent())).isEqualTo(Status.ASYNC_EVENT_LIMIT_EXCEEDED);
        assertThat(admin.ok(new Cmd(Opcodes.Admin.ABORT, 0).dword(10, ids.get(2) << 16))
                        .result())
                .isZero();
        assertThat(admin.await(ids.get(2)).status()).isEqualTo(Status.ABORT_REQUESTED);
        assertThat(admin.ok(new Cmd(Opcodes.Admin.ABORT, 0).dword(10, ids.get(2) << 16))
                        .result())
                .isOne();
    }
}
