package io.nvmeof.pool;

import static io.nvmeof.pool.VolumeNode.MIB;
import static io.nvmeof.pool.VolumeNode.assertProblem;
import static io.nvmeof.pool.VolumeNode.content;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.host.HostController;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Metrics;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Volumes in folders, and what the API does for volumes of any pool. */
class FolderPoolIT extends PoolCases {
    private Path root;

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        root = Files.createDirectory(folder.resolve("root"));
        // The default pool works although it is no storage root.
        node = new VolumeNode(new LocalService(folder).with("NVMEOF_STORAGE_ROOTS", root.toString()));
        node.put("/volumes/first", "{'size': 512}");
        node.clear();
    }

    @AfterAll
    void stop() {
        node.close();
    }

    @Override
    String pool() {
        return "default";
    }

    @Override
    List<String> images() {
        return node.files().stream()
                .map(name -> name.replaceFirst("\\.img$", ""))
                .toList();
    }

    @Test
    void aVolumeAndItsSnapshotArePlainSparseFiles() throws IOException {
        node.create("a", "default", OLD);
        node.copy("PUT", "/volumes/a/snapshots/s", "{}");
        for (String image : List.of("a", "a/snapshots/s")) {
            JsonNode status = node.get("/volumes/" + image).get("status");
            assertThat(Arrays.mismatch(
                            Files.readAllBytes(Path.of(status.get("path").asText())), OLD))
                    .isEqualTo(-1);
            assertThat(status.get("allocatedBytes").asLong()).isLessThan(6L * MIB);
        }
        assertThat(node.put("/volumes/full", "{'size': '4MiB', 'preallocate': true}")
                        .at("/status/allocatedBytes")
                        .asLong())
                .isGreaterThanOrEqualTo(4L * MIB);
        assertThat(node.send("PATCH", "/volumes/full", "{'size': '8MiB'}")
                        .json()
                        .at("/status/allocatedBytes")
                        .asLong())
                .isGreaterThanOrEqualTo(8L * MIB);
    }

    @Test
    void aNamespaceIsAdoptedUnderItsHostAndItsFileIsNoLongerPurged() throws IOException {
        Path folder = Files.createDirectory(root.resolve("adopted"));
        node.service
                .api()
                .export("s", new Backend("file", folder.resolve("disk").toString(), "4MiB"));
        String adoption = "{'namespace': {'subsystem': 's', 'nsid': 1}}";
        assertProblem(node.send("PUT", "/volumes/a", adoption), 400, "make a pool of its folder");
        node.put("/pools/adopted", "{'path': '" + folder + "'}");
        try (HostController host = node.connect("s");
                History history = new History(host.io(), List.of(new byte[4 * MIB]))) {
            JsonNode volume = node.put("/volumes/a", adoption);

            assertThat(volume.get("size").asInt()).isEqualTo(4 * MIB);
            assertThat(node.put("/volumes/a", adoption).get("pool").asText()).isEqualTo("adopted");
            assertThat(node.namespace("s").at("/backend/volume").asText()).isEqualTo("a");
            history.awaitMore();
        }
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder);
        assertProblem(
                node.send("PUT", "/volumes/b", "{'path': '" + link.resolve("disk") + "'}"), 409, "cannot be both");
        Files.delete(link);
        assertThat(node.send("DELETE", "/subsystems/s?purge=true", "").body()).contains("belongs to a volume");
        assertThat(node.get("/storage").at("/0/unusedFiles")).isEmpty();
        assertProblem(node.send("DELETE", "/pools/adopted", ""), 409, "still holds");
        assertThat(node.send("DELETE", "/volumes/a?purge=true", "").status()).isEqualTo(204);
        assertThat(folder).isEmptyDirectory();
        node.delete("/pools/adopted");
    }

    @Test
    void aDocumentMakesVolumesWithTheirNamespacesAndRemovesNone() {
        node.create("golden", "default", OLD);
        String document = """
                {'volumes': [{'name': 'a', 'source': {'volume': 'golden'}}, {'name': 'b', 'size': '1MiB', 'blockSize': 4096}],
                 'subsystems': [{'nqn': 's', 'namespaces': [{'nsid': 1, 'backend': {'type': 'volume', 'volume': 'b'}}, %s]}]}""";
        String second = "{'nsid': 2, 'backend': {'type': 'volume', 'volume': 'a'}}";
        assertThat(node.put("/config?merge=true&dryRun=true", document.formatted(second))
                        .get("changes"))
                .hasSize(5);
        assertProblem(
                node.send(
                        "PUT",
                        "/config?merge=true",
                        document.formatted("{'nsid': 2, 'backend': {'type': 'file', 'path': '/etc/passwd'}}")),
                400,
                "outside");
        assertThat(images()).containsExactly("golden");

        node.put("/config?merge=true", document.formatted(second));

        node.assertHolds("a", OLD);
        assertThat(node.namespace("s").get("blockSize").asInt()).isEqualTo(4096);
        ObjectNode saved = (ObjectNode) node.get("/config");
        assertThat(node.service.api().put("/config", saved).get("changes")).isEmpty();
        assertThat(node.service
                        .api()
                        .put("/config", saved.without("volumes"))
                        .get("warnings")
                        .toString())
                .contains("stay (3)");
        assertThat(images()).containsExactly("a", "b", "golden");
    }

    @Test
    void theTargetPicksNamespaceIdsAlsoForClientsSideBySide() {
        node.export("s");
        try (ExecutorService clients = Executors.newFixedThreadPool(16)) {
            List<CompletableFuture<Integer>> ids = IntStream.range(0, 32)
                    .mapToObj(i -> CompletableFuture.supplyAsync(
                            () -> {
                                node.put("/volumes/v" + i / 2, "{'size': '1MiB'}");
                                return node.send(
                                                "POST",
                                                "/subsystems/s/namespaces",
                                                "{'backend': {'type': 'volume', 'volume': 'v" + i / 2 + "'}}")
                                        .orThrow()
                                        .json()
                                        .get("nsid")
                                        .asInt();
                            },
                            clients))
                    .toList();
            assertThat(ids.stream().map(CompletableFuture::join).distinct()).hasSize(16);
        }
        assertThat(node.get("/subsystems/s/namespaces")).hasSize(16);
    }

    @Test
    void aPoolPromisesNoMoreThanItsOvercommitAndHasMeters() {
        long capacity = node.put("/pools/default", "{'overcommit': ' 1.5 '}")
                .at("/status/capacityBytes")
                .asLong();
        node.put("/volumes/a", "{'size': " + capacity + "}");

        assertProblem(node.send("PUT", "/volumes/b", "{'size': " + capacity + "}"), 409, "allows 1.5 times");

        Wait.until("the meters have it").untilAsserted(() -> {
            Metrics metrics = node.service.metrics();
            assertThat(metrics.sum("nvmeof_pool_provisioned_bytes", "\"default\""))
                    .isEqualTo((double) capacity);
            assertThat(metrics.sum("nvmeof_pool_capacity_bytes", "\"default\"")).isEqualTo((double) capacity);
            assertThat(metrics.sum("nvmeof_pool_free_bytes", "\"default\"")).isPositive();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /volumes/b             | {}                                                   | 400 | size: is required
            /volumes/.b            | {'size': '1MiB'}                                     | 400 | must be 1 to 63
            /volumes/b             | {'size': '1MiB', 'pool': 'other'}                    | 400 | no pool 'other'
            /volumes/b             | {'source': {'volume': 'a', 'snapshot': 's'}}         | 400 | no snapshot 's'
            /volumes/b             | {'source': {'volume': 'a'}, 'size': 512}             | 409 | at least its source's
            /volumes/a             | {'blockSize': 4096}                                  | 409 | cannot change
            /volumes/b             | {'path': '/etc/passwd'}                              | 400 | in no pool
            /volumes/b/snapshots/s | {}                                                   | 404 | no volume 'b'
            /snapshots/s           | {'volumes': ['a', 'b']}                              | 404 | no volume 'b'
            /pools/p               | {'path': '/etc'}                                     | 400 | outside the storage roots
            /pools/p               | {}                                                   | 400 | either a path or a ceph
            /pools/default         | {'path': '/srv'}                                     | 400 | state folder
            /pools/p               | {'ceph': {'monitors': ['a,b'], 'pool': 'p', 'user': 'u'}} | 400 | one host
            /subsystems/s          | {'namespaces': [{'nsid': 1, 'backend': {'type': 'volume', 'volume': 'a', 'size': 512}}]} | 400 | does not apply
            /subsystems/s          | {'namespaces': [{'nsid': 1, 'shared': true, 'backend': {'type': 'volume', 'volume': 'a'}}]} | 409 | cannot be shared
            """)
    void aSlipIsRefusedWithItsCause(String path, String body, int status, String cause) {
        node.put("/volumes/a", "{'size': '1MiB'}");
        assertProblem(node.send("PUT", path, body), status, cause);
        assertThat(images()).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"raw", "tar"})
    void aDownloadOfASnapshotCanBeResumedAnywhere(String format) throws Exception {
        node.create("a", "default", content(7 * MIB + 1000, 5));
        node.copy("PUT", "/volumes/a/snapshots/s", "{}");
        String path = "/volumes/a/snapshots/s/data?format=" + format;
        HttpResponse<byte[]> whole = node.fetch(path, "Want-Repr-Digest", "sha-256=1");
        byte[] all = whole.body();
        String tag = whole.headers().firstValue("ETag").orElseThrow();

        assertThat(whole.headers().firstValue("Repr-Digest"))
                .hasValue("sha-256=:"
                        + Base64.getEncoder()
                                .encodeToString(
                                        MessageDigest.getInstance("SHA-256").digest(all)) + ":");
        for (int from : List.of(1, 2048, MIB + 4097, all.length - 2050, all.length - 1)) {
            HttpResponse<byte[]> rest = node.fetch(path, "Range", "bytes=" + from + "-", "If-Range", tag);
            assertThat(rest.statusCode()).isEqualTo(206);
            assertThat(Arrays.mismatch(rest.body(), Arrays.copyOfRange(all, from, all.length)))
                    .isEqualTo(-1);
        }
        assertThat(node.fetch(path, "Range", "bytes=5000-5009").body()).isEqualTo(Arrays.copyOfRange(all, 5000, 5010));
        assertThat(node.fetch(path, "Range", "bytes=" + all.length + "-").statusCode())
                .isEqualTo(416);
        assertThat(node.fetch(path, "Range", "bytes=1-", "If-Range", "\"other\"")
                        .statusCode())
                .isEqualTo(200);
        assertThat(node.transfer("HEAD", path, new byte[0]).headers().firstValueAsLong("Content-Length"))
                .hasValue(all.length);
        assertThat(node.get("/events").findValuesAsText("type")).contains("volume_read");
    }

    @Test
    void anArchiveSkipsHolesAndTarExtractsIt(@TempDir Path scratch) throws IOException {
        node.put("/volumes/a", "{'size': '20GiB'}");
        node.upload("/volumes/a/data", OLD).orThrow();

        Path archive = Files.write(scratch.resolve("a.tar"), node.download("/volumes/a/data?format=tar"));

        assertThat(Files.size(archive)).isLessThan(6L * MIB);
        Program.run("tar", "-xf", archive, "-C", scratch).orThrow();
        assertThat(Files.size(scratch.resolve("disk.img"))).isEqualTo(20L << 30);
        try (InputStream image = Files.newInputStream(scratch.resolve("disk.img"))) {
            assertThat(Arrays.mismatch(image.readNBytes(OLD.length), OLD)).isEqualTo(-1);
        }
    }

    @Test
    void dataThatIsDamagedOrMistakenLeavesTheVolumeAsItWas() throws Exception {
        node.create("a", "default", NEW);
        byte[] archive = node.download("/volumes/a/data?format=tar");
        byte[] damaged = archive.clone();
        damaged[MIB] ^= 1;
        String sum =
                HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(OLD));
        node.upload("/volumes/a/data?sha256=" + sum.toUpperCase(Locale.ROOT), OLD)
                .orThrow();

        assertProblem(node.upload("/volumes/a/data?sha256=" + sum, NEW), 400, "sha256");
        assertProblem(node.upload("/volumes/a/data?format=tar", damaged), 400, "checksum");
        assertProblem(node.upload("/volumes/a/data?format=tar", Arrays.copyOf(archive, 2 * MIB)), 400, "cut short");
        assertProblem(node.upload("/volumes/a/data?format=tar", NEW), 400, "not an archive");
        assertProblem(node.upload("/volumes/a/data", archive), 400, "add format=tar");
        assertProblem(node.upload("/volumes/a/data", new byte[] {'Q', 'F', 'I', (byte) 0xfb}), 400, "qcow2");
        assertProblem(node.send("PUT", "/volumes/a/data", "{'size': '1GiB'}"), 415, "curl -T");
        assertProblem(node.upload("/volumes/a/data", new byte[0]), 400, "empty");
        assertProblem(node.upload("/volumes/a/data", new byte[OLD.length + 1]), 413, "grow the volume");

        node.assertHolds("a", OLD);
        assertThat(images()).containsExactly("a");
        assertThat(node.service.api("wrong").send("GET", "/volumes/a/data", "").status())
                .isEqualTo(401);
    }

    @Test
    void aSnapshotIsNotWrittenToAndAStrangersFileIsNotDeleted() throws IOException {
        node.create("a", "default", OLD);
        node.create("b", "default", NEW);
        node.copy("PUT", "/volumes/b/snapshots/s", "{}");
        Path pool = node.service.volumes();
        assertProblem(
                node.send(
                        "PUT",
                        "/subsystems/s",
                        "{'namespaces': [{'nsid': 1, 'backend': {'type': 'file', 'path': '" + pool.resolve("b@s.img")
                                + "'}}]}"),
                409,
                "would write to snapshot");
        Files.move(pool.resolve("b@s.img"), pool.resolve("a.img"), StandardCopyOption.REPLACE_EXISTING);

        assertThat(node.send("DELETE", "/volumes/a", "").body()).contains("did not make");

        Files.move(pool.resolve("a.img"), pool.resolve("b@s.img"));
    }
}
