package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.FreePorts;
import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked outside the checkout in a folder with a space in its name, and started through a link. */
class PackageIT {
    private static final String JAVA_HOME = System.getProperty("java.home");

    @TempDir
    static Path folder;

    private static Path launcher;

    @BeforeAll
    static void unpack() throws IOException {
        Path home = Files.createDirectory(folder.resolve("my target"));
        Program.run("tar", "-xzf", Release.TARBALL, "-C", home, "--strip-components=1")
                .orThrow();
        launcher = Files.createSymbolicLink(folder.resolve("link"), home.resolve("bin/nvmeof-target"));
    }

    @Test
    void startsTellsItsVersionAndStopsOnSigterm() throws IOException {
        List<Integer> ports = FreePorts.find(2);
        Map<String, String> settings = Map.of(
                "NVMEOF_CACHE_DIR",
                "off",
                "JAVA_HOME",
                JAVA_HOME,
                "JAVA_OPTS",
                "-XX:TieredStopAtLevel=1  -Xmx100m -XX:+PrintCommandLineFlags",
                "NVMEOF_STATE_DIR",
                folder.resolve("state").toString(),
                "QUARKUS_HTTP_HOST",
                "127.0.0.1",
                "QUARKUS_HTTP_PORT",
                ports.get(0).toString(),
                "QUARKUS_MANAGEMENT_HOST",
                "127.0.0.1",
                "QUARKUS_MANAGEMENT_PORT",
                ports.get(1).toString());

        try (Program target = new Program(folder, settings, launcher)) {
            Wait.until("the target has started")
                    .failFast(target::requireRunning)
                    .until(() -> get(ports.get(1), "/q/health/started").succeeded());

            // With the token that the first start made.
            Result version = Program.start(settings, "deploy/image/bin/nvmeof-api", "/version")
                    .await();
            assertThat(version.orThrow().json().path("version").asText()).isEqualTo(Release.VERSION);
            assertThat(get(ports.get(1), "/q/metrics").out())
                    .contains("nvmeof_build_info{version=\"" + Release.VERSION + "\"");

            Result end = target.stop();
            assertThat(end.status()).isEqualTo(143);
            assertThat(end.text())
                    .contains("-XX:+ExitOnOutOfMemoryError", "-XX:MaxHeapSize=" + (100 << 20), "stopped in")
                    .doesNotContain("WARNING:", "ERROR", "Stopping, although");
        }
    }

    @Test
    void tellsSystemdOnceTheApiAnswers() throws IOException {
        List<Integer> ports = FreePorts.find(2);
        Path heard = folder.resolve("heard");
        Path notify = TextFiles.write(folder.resolve("tools/systemd-notify"), """
                #!/bin/sh
                echo "$* $(curl --silent --noproxy '*' "http://127.0.0.1:$QUARKUS_HTTP_PORT/")" >"$NOTIFY_SOCKET.new"
                mv "$NOTIFY_SOCKET.new" "$NOTIFY_SOCKET"
                """);
        Files.setPosixFilePermissions(notify, PosixFilePermissions.fromString("rwx------"));
        Map<String, String> settings = Map.of(
                "NVMEOF_CACHE_DIR",
                "off",
                "JAVA_HOME",
                JAVA_HOME,
                "JAVA_OPTS",
                "-XX:TieredStopAtLevel=1",
                "PATH",
                notify.getParent() + ":" + System.getenv("PATH"),
                "NOTIFY_SOCKET",
                heard.toString(),
                "NVMEOF_STATE_DIR",
                folder.resolve("notified").toString(),
                "QUARKUS_HTTP_PORT",
                ports.get(0).toString(),
                "QUARKUS_MANAGEMENT_PORT",
                ports.get(1).toString());

        try (Program target = new Program(folder, settings, launcher)) {
            Wait.until("systemd is told").failFast(target::requireRunning).until(() -> Files.exists(heard));
        }
        assertThat(TextFiles.read(heard)).startsWith("--ready ").contains("send the API token");
        assertThat(TextFiles.read(launcher.toRealPath().resolveSibling("../systemd/nvmeof-target.service")))
                .contains("\nType=notify\nNotifyAccess=all\n");
    }

    @Test
    void answersVersionAndHelpAndRefusesOtherArguments() {
        assertThat(launch(JAVA_HOME, "--version").orThrow().out()).isEqualTo("nvmeof-target " + Release.VERSION + "\n");
        assertThat(launch(JAVA_HOME, "--help").orThrow().out()).startsWith("Usage: nvmeof-target");

        Result refused = launch(JAVA_HOME, "--port=1");
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("--port=1", "environment variables");
    }

    @Test
    void namesAJavaThatIsMissingOrTooOld() throws IOException {
        Path old = folder.resolve("old-java");
        assertThat(launch(old.toString()).err()).contains("there is no java in " + old);

        Path java =
                TextFiles.write(old.resolve("bin/java"), "#!/bin/sh\necho 'openjdk full version \"17.0.15+6\"' >&2\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));
        Result refused = launch(old.toString());
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.err()).contains("is Java 17", "Java 25");
    }

    @Test
    void everyFileIsRootsAndReadableButNotWritableByOthers() {
        String listing = Program.run("tar", "--numeric-owner", "-tvzf", Release.TARBALL)
                .orThrow()
                .out();

        assertThat(listing)
                .contains(
                        "/systemd/nvmeof-target.service",
                        "/bin/nvmeof\n",
                        "/LICENSE",
                        "/README.md",
                        "/docs/runbook.md",
                        "/scripts/qualify",
                        "/scripts/qualify-host.sh",
                        "/deploy/monitoring/alerts.yaml",
                        "/deploy/monitoring/dashboard.json");
        assertThat(listing.lines()).allMatch(line -> line.matches("(-rw-r--r--|[-d]rwxr-xr-x) 0/0 .*"));
    }

    private static Result launch(String javaHome, String... arguments) {
        return new Program(folder, Map.of("JAVA_HOME", javaHome), launcher, List.of(arguments)).await();
    }

    private static Result get(int port, String path) {
        return Program.run("curl", "--silent", "--fail", "--noproxy", "*", "http://127.0.0.1:" + port + path);
    }
}
