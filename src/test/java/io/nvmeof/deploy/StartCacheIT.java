package io.nvmeof.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.Edits;
import io.nvmeof.lab.Backend;
import io.nvmeof.lab.Jvm;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cache that the package's first start records, and what later starts make of it. */
@Tag("long")
class StartCacheIT {
    private static final String NQN = "nqn.2026-01.com.example:cached";
    private static final String RECORDS = "-Dnvmeof.cache.recorder=";
    private static final String USES = "-XX:AOTCache=";

    @TempDir
    static Path folder;

    private static Path home;
    private static Path cacheFolder;
    private static Path cache;
    private static Path java;

    @BeforeAll
    static void startOnce() throws IOException {
        home = Files.createDirectory(folder.resolve("my target"));
        Program.run("tar", "-xzf", Release.TARBALL, "-C", home, "--strip-components=1")
                .orThrow();
        // The real java, unless it is told only to show its arguments.
        java = TextFiles.write(folder.resolve("jdk/bin/java"), """
                #!/bin/sh
                [ "$1" = -fullversion ] || [ -z "$SHOW" ] || exec echo "$@"
                exec '%s' "$@"
                """.formatted(Jvm.tool("java")));
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        TextFiles.write(folder.resolve("jdk/lib/modules"), "");
        cacheFolder = folder.resolve("my cache");
        // The recording gives way to everything, so it is not waited for in the background.
        try (LocalService service = service().with("NVMEOF_CACHE_DIR", "off").start()) {
            service.api().put("/subsystems/" + NQN, Map.of());
            service.api().put("/subsystems/" + NQN + "/hosts/" + NQN, Map.of("dhchapKey", Edits.key(1)));
            Map<String, String> settings = new HashMap<>(launcherSettings());
            settings.put("NVMEOF_STATE_DIR", service.stateFolder().toString());
            settings.put("NVMEOF_API_TOKEN", LocalService.TOKEN);
            settings.put("JAVA_OPTS", "-Dquarkus.http.port=" + service.address().getPort());
            assertThat(launch(settings)).contains(RECORDS).doesNotContain(USES);
            assertThat(Program.start(settings, launcher(), "--record-cache")
                            .await()
                            .orThrow()
                            .text())
                    .isBlank();
        }
        try (Stream<Path> files = Files.list(cacheFolder)) {
            List<Path> all = files.toList();
            assertThat(all).hasSize(1);
            cache = all.getFirst();
        }
    }

    private static Path launcher() {
        return home.resolve("bin/nvmeof-target");
    }

    private static Map<String, String> launcherSettings() {
        return Map.of("JAVA_HOME", folder.resolve("jdk").toString(), "NVMEOF_CACHE_DIR", cacheFolder.toString());
    }

    private static LocalService service() {
        LocalService service = new LocalService(folder.resolve("service")).through(launcher());
        launcherSettings().forEach(service::with);
        return service;
    }

    /** Returns the arguments that the JVM would get. */
    private static String launch(Map<String, String> more) {
        Map<String, String> settings = new HashMap<>(launcherSettings());
        settings.put("SHOW", "yes");
        settings.putAll(more);
        return Program.start(settings, launcher()).await().orThrow().text();
    }

    @Test
    void theNextStartLoadsItsClassesFromItAndSaysNothingOfIt() {
        Path loaded = folder.resolve("loaded");
        String options = "-XX:MaxRAM=512g -XX:-UseSerialGC -XX:+UseG1GC -Xlog:class+load:file=" + loaded;
        try (LocalService service = service().with("JAVA_OPTS", options).start()) {
            assertThat(service.api().get("/subsystems/" + NQN).path("nqn").asText())
                    .isEqualTo(NQN);
            assertThat(service.log()).doesNotContain("WARNING", "[aot", "[cds", "cache that");
            assertThat(TextFiles.read(loaded).lines())
                    .filteredOn(line -> line.contains(" io.nvmeof.control.ControlPlane source"))
                    .singleElement()
                    .asString()
                    .endsWith("shared objects file");
        }
    }

    @Test
    void aTargetRunsTheRecorderAndEndsItWhenItStops() throws IOException {
        Path heard = folder.resolve("heard");
        Path recorder = TextFiles.write(folder.resolve("recorder"), """
         #!/bin/sh
         echo "$$ $(nice) $*" >'%1$s.new' && mv '%1$s.new' '%1$s'
         exec sleep 600
         """.formatted(heard));
        Files.setPosixFilePermissions(recorder, PosixFilePermissions.fromString("rwx------"));
        try (LocalService service =
                service().with("JAVA_OPTS", RECORDS + recorder).start()) {
            Wait.until("the recorder runs", () -> Files.exists(heard));
            List<String> words = List.of(TextFiles.read(heard).strip().split(" "));
            assertThat(words).endsWith("19", "--record-cache");
            service.stop();
            Path command = Path.of("/proc", words.getFirst(), "exe");
            Wait.until("the recorder has ended", () -> !Files.exists(command));
        }
    }

    @Test
    void itCannotBeMadeADisk() {
        try (LocalService service =
                service().with("NVMEOF_STORAGE_ROOTS", folder.toString()).start()) {
            Map<String, Object> disk = Map.of("backend", new Backend("file", cache.toString(), null));
            assertThat(service.api()
                            .send("PUT", "/subsystems/" + NQN + "/namespaces/1", disk)
                            .body())
                    .contains("one of the target's own files");
        }
    }

    @Test
    void aFolderThatTheLocaleCannotSpellDoesNotStopTheStart() {
        // Through a shell, since this JVM's own locale may not spell it either. Nothing can be made below a file.
        String script = "NVMEOF_CACHE_DIR=$(printf '/dev/null/j\\303\\274rgen') LC_ALL=C exec \"$@\"";
        try (LocalService service = service().under("sh", "-c", script, "sh").start()) {
            assertThat(service.api().get("/subsystems/" + NQN).path("nqn").asText())
                    .isEqualTo(NQN);
        }
    }

    @Test
    void itHasNoSecret() throws IOException {
        String content = Files.readString(cache, ISO_8859_1);
        assertThat(List.of(LocalService.TOKEN, Edits.key(1), NQN)).noneMatch(content::contains);
    }

    @Test
    void anotherJdkOrLibraryOrReleaseGetsANewOne() throws IOException {
        for (Path file : List.of(folder.resolve("jdk/lib/modules"), home.resolve("lib/quarkus-run.jar"))) {
            FileTime time = Files.getLastModifiedTime(file);
            Files.setLastModifiedTime(file, FileTime.fromMillis(time.toMillis() + 5000));
            assertThat(launch(Map.of())).contains(RECORDS).doesNotContain(USES);
            Files.setLastModifiedTime(file, time);
        }
        assertUnusedWhileABitIsChanged(home.resolve("lib/app/nvmeof-target-" + Release.VERSION + ".jar"));
    }

    @Test
    void aDamagedOneOrOneThatOthersMayWriteIsNotUsed() throws IOException {
        assertUnusedWhileABitIsChanged(cache);
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThat(launch(Map.of())).contains(RECORDS).doesNotContain(USES);
        Files.setPosixFilePermissions(cache, PosixFilePermissions.fromString("rw-r--r--"));
    }

    @Test
    void aFolderThatOthersMayWriteIsNeitherReadNorWritten() throws IOException {
        Files.setPosixFilePermissions(cacheFolder, PosixFilePermissions.fromString("rwxrwxrwx"));
        String arguments = launch(Map.of());
        Files.setPosixFilePermissions(cacheFolder, PosixFilePermissions.fromString("rwxr-xr-x"));
        assertThat(arguments).doesNotContain(USES, RECORDS);
        assertThat(launch(Map.of())).contains(USES);
    }

    private static void assertUnusedWhileABitIsChanged(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        FileTime time = Files.getLastModifiedTime(file);
        for (String expected : List.of(RECORDS, USES)) {
            bytes[bytes.length / 2] ^= 1;
            Files.setLastModifiedTime(Files.write(file, bytes), time);
            assertThat(launch(Map.of())).contains(expected);
        }
    }

    @Test
    void optionsThatCannotHaveItAndFoldersThatCannotHoldItGoWithout() {
        for (String options :
                List.of("-XX:+UseZGC", "-Xshare:off", "-Xmx64g", "--add-opens a/b=c", "-javaagent:a.jar")) {
            assertThat(launch(Map.of("JAVA_OPTS", options))).doesNotContain(USES, RECORDS);
        }
        assertThat(launch(Map.of("JAVA_OPTS", "-Xmx4096m -XX:ArchiveRelocationMode=0")))
                .contains(USES);
        assertThat(launch(Map.of("NVMEOF_CACHE_DIR", java + "/below")).lines())
                .singleElement()
                .asString()
                .doesNotContain(USES, RECORDS);
        String state = folder.resolve("home").toString();
        assertThat(launch(Map.of(
                        "NVMEOF_CACHE_DIR",
                        "",
                        "CACHE_DIRECTORY",
                        "",
                        "XDG_CACHE_HOME",
                        "",
                        "HOME",
                        state,
                        "NVMEOF_STATE_DIR",
                        state)))
                .doesNotContain(USES, RECORDS);
    }
}
