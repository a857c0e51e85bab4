package io.nvmeof.storage;

import static io.nvmeof.lab.Passthru.status;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Connect;
import io.nvmeof.lab.Controller;
import io.nvmeof.lab.Disks;
import io.nvmeof.lab.GuestTest;
import io.nvmeof.lab.Link;
import io.nvmeof.lab.Mapping;
import io.nvmeof.lab.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A backend that fails gives the host the right status, and the operator an event and a meter. */
class StorageFaultsIT extends GuestTest {
    private static final String NQN = "nqn.2026-01.io.nvmeof:faults";
    private static final int WRITE_PROTECTED = 0x020;
    private static final int CAPACITY_EXCEEDED = 0x081;
    private static final int NAMESPACE_NOT_READY = 0x082;
    private static final int WRITE_FAULT = 0x280;
    private static final int UNRECOVERED_READ_ERROR = 0x281;

    private Controller controller;
    private int nsid;
    private String disk;

    @BeforeAll
    void connect() {
        Link link = fabrics.softRoce();
        api.listen("bound", link.address(), Connect.PORT);
        api.export(NQN);
        controller = host.connect(link.address(), NQN);
    }

    @Test
    void anIoErrorFailsItsCommandAndNoLaterOne() {
        String linear = "linear " + disks.memoryDevice(4, 512) + " 0";
        Mapping device = disks.map(4, linear);
        export(Backend.device(device.path()));

        device.reload(4, "error");
        assertThat(read(0)).isEqualTo(UNRECOVERED_READ_ERROR);
        assertThat(write(0)).isEqualTo(WRITE_FAULT);
        device.reload(4, linear);

        assertThat(List.of(write(0), read(0), flush())).containsOnly(0);
        awaitEvent("storage_error", "read failed: Input/output error");
        assertThat(List.of(storageErrors("read"), storageErrors("write"))).containsOnly(1.0);
    }

    /** The file system takes the first part of the write, so the target sees a short transfer before the error. */
    @Test
    void aFullFileSystemIsCapacityExceededUntilThereIsRoom() {
        String folder = Disks.VOLUMES + "/small";
        guest.run("mkdir %1$s; mount -t tmpfs -o size=16k small %1$s", folder);
        export(Backend.newFile("small/disk", "4MiB"));
        String data = disks.randomFile("data", 1);
        String write = "nvme write %s --block-count=127 --data-size=65536 --data=%s";

        assertThat(status(guest.attempt(write, disk, data))).isEqualTo(CAPACITY_EXCEEDED);
        guest.run("cmp --bytes=16k %s %s/disk", data, folder);
        awaitEvent("storage_error", "write failed: No space left on device");
        assertThat(storageErrors("write")).isOne();

        guest.run("mount -o remount,size=1m %s", folder);
        guest.run(write, disk, data);
        guest.run("cmp --bytes=64k %s %s/disk", data, folder);
        assertThat(flush()).isZero();
    }

    @Test
    void aDeviceThatBecomesReadOnlyIsWriteProtectedUntilItIsMended() {
        String device = disks.memoryDevice(4, 512);
        export(Backend.device(device));

        guest.run("blockdev --setro %s", device);
        assertThat(List.of(write(0), read(0))).containsExactly(WRITE_PROTECTED, 0);
        awaitEvent("storage_error", "write failed: Operation not permitted");
        assertThat(storageErrors("write")).isOne();

        guest.run("blockdev --setrw %s", device);
        assertThat(List.of(write(0), flush())).containsOnly(0);
    }

    /** With sectors of 4 KiB the file goes through the page cache, which drops the pages that it could not write. */
    @Test
    void afterAFailedSyncOfAFileNoFlushSucceedsUntilAnOperatorActs() {
        String sectors = disks.memoryDevice(10, 4096);
        Mapping device = disks.map(10, "linear " + sectors + " 0");
        // A journal that fails would make the file system read-only, and then no sync could wrongly succeed.
        export(new Backend("file", disks.ext4Volume(device.path(), "-O", "^has_journal") + "/disk", "1MiB"));
        assertThat(List.of(write(0), flush())).containsOnly(0);

        device.reload(10, "flakey " + sectors + " 0 0 1 1 error_writes");
        assertThat(write(0)).isZero();
        assertThat(flush()).isEqualTo(WRITE_FAULT);
        device.reload(10, "linear " + sectors + " 0");

        assertThat(write(0, "--force-unit-access")).isEqualTo(WRITE_FAULT);
        awaitEvent("storage_error", "flush failed: Input/output error");
        flushesFailUntilItIsEnabledAgain();
    }

    @Test
    void aSyncThatFailsAsTheBackendIsReopenedIsNotForgotten() {
        String sectors = disks.memoryDevice(10, 4096);
        Mapping device = disks.map(10, "linear " + sectors + " 0");
        export(new Backend("file", disks.ext4Volume(device.path(), "-O", "^has_journal") + "/disk", "1MiB"));
        device.reload(10, "flakey " + sectors + " 0 0 1 1 error_writes");
        assertThat(write(0)).isZero();

        api.patch(namespace(), Map.of("shared", true));
        device.reload(10, "linear " + sectors + " 0");

        awaitEvent("storage_error", "the last sync failed");
        Wait.until("the host reads again", () -> read(0) == 0);
        assertThat(flush()).isEqualTo(WRITE_FAULT);
        assertThat(namespaceStatus().path("reason").asText()).contains("a sync failed");
    }

    @Test
    void aFailedFuaWriteCountsAsAFailedSync() {
        String linear = "linear " + disks.memoryDevice(4, 512) + " 0";
        Mapping device = disks.map(4, linear);
        export(Backend.device(device.path()));

        device.reload(4, "error");
        assertThat(write(0, "--force-unit-access")).isEqualTo(WRITE_FAULT);
        device.reload(4, linear);

        flushesFailUntilItIsEnabledAgain();
    }

    private void flushesFailUntilItIsEnabledAgain() {
        assertThat(List.of(flush(), flush())).containsOnly(WRITE_FAULT);
        assertThat(storageErrors("flush")).isGreaterThanOrEqualTo(2);
        assertThat(namespaceStatus().path("reason").asText()).contains("a sync failed");
        assertThat(read(0)).isZero();

        disableAndEnable();

        Wait.until("a flush succeeds", () -> flush() == 0);
    }

    @Test
    void aDeviceThatVanishesIsNotReady() {
        String device = disks.memoryDevice(4, 512);
        export(Backend.device(device));

        guest.run("echo 0 >/sys/kernel/config/nullb/%s/power", device.replace("/dev/", ""));

        assertThat(List.of(write(0), read(0), flush())).containsOnly(NAMESPACE_NOT_READY);
        assertThat(storageErrors("write")).isOne();
        awaitUnavailable("the device has vanished");
    }

    @Test
    void aDeviceThatShrinksStaysUnavailableUntilAnOperatorActs() {
        String linear = "linear " + disks.memoryDevice(4, 512) + " 0";
        Mapping device = disks.map(4, linear);
        export(Backend.device(device.path()));

        device.reload(2, linear);
        assertThat(write(6000)).isEqualTo(NAMESPACE_NOT_READY);
        awaitUnavailable("the device has shrunk from 4194304 to 2097152 bytes");
        device.reload(4, linear);
        assertThat(read(0)).isEqualTo(NAMESPACE_NOT_READY);

        disableAndEnable();

        Wait.until("a write succeeds", () -> write(6000) == 0);
    }

    /** A write past the new end would succeed, and leave zeros where the data was. */
    @Test
    void aFileThatShrinksIsNoticedWithNoCommand() {
        Backend file = Backend.newFile("shrinks", "4MiB");
        export(file);

        guest.run("truncate --size=1M %s", file.path());

        awaitUnavailable("the file has shrunk from 4194304 to 1048576 bytes");
        assertThat(List.of(write(6000), read(0))).containsOnly(NAMESPACE_NOT_READY);
        assertThat(guest.run("stat --format=%%s %s", file.path())).isEqualTo("1048576");
    }

    @Test
    void aFileThatIsDeletedTakesNoMoreWrites() {
        Backend file = Backend.newFile("deleted", "4MiB");
        export(file);

        guest.run("rm %s", file.path());

        awaitUnavailable("the file was deleted or replaced");
        assertThat(List.of(write(0), flush())).containsOnly(NAMESPACE_NOT_READY);
    }

    private void export(Backend backend) {
        nsid++;
        api.put(namespace(), Map.of("backend", backend, "blockSize", 512));
        disk = controller.disk(nsid);
    }

    private String namespace() {
        return "/subsystems/" + NQN + "/namespaces/" + nsid;
    }

    private JsonNode namespaceStatus() {
        return api.get(namespace()).path("status");
    }

    private void disableAndEnable() {
        api.patch(namespace(), Map.of("enabled", false));
        Wait.until("the host has dropped the disk", () -> !controller.disks().containsKey(nsid));
        api.patch(namespace(), Map.of("enabled", true));
        disk = controller.disk(nsid);
    }

    private int read(int block) {
        return status(guest.attempt("nvme read %s --start-block=%s --data-size=512 --data=/dev/null", disk, block));
    }

    private int write(int block, String... options) {
        return status(guest.attempt(
                "nvme write %s --start-block=%s --data-size=512 --data=/dev/urandom %s",
                disk, block, List.of(options)));
    }

    private int flush() {
        return status(guest.attempt("nvme flush %s", disk));
    }

    private double storageErrors(String operation) {
        return meter("nvmeof_namespace_storage_errors_total", "operation=\"" + operation + "\"");
    }

    private double meter(String name, String label) {
        return service.metrics().sum(name, "nsid=\"" + nsid + "\"", label);
    }

    private void awaitUnavailable(String reason) {
        awaitEvent("namespace_unavailable", reason);
        assertThat(namespaceStatus().path("state").asText()).isEqualTo("unavailable");
        assertThat(namespaceStatus().path("reason").asText()).contains(reason);
        assertThat(meter("nvmeof_namespace_available", NQN)).isZero();
    }

    private void awaitEvent(String type, String reason) {
        Wait.until(type)
                .untilAsserted(() -> assertThat(api.get("/events")
                                .valueStream()
                                .filter(event -> event.path("subject").asText().equals(NQN + "/" + nsid))
                                .filter(event -> event.path("type").asText().equals(type))
                                .map(event -> event.path("reason").asText()))
                        .anyMatch(text -> text.contains(reason)));
    }
}
