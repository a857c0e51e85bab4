package io.nvmeof.cli.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the command line finds a target and its token. */
class TargetsTest {
    @TempDir
    Path folder;

    private Endpoint find(Map<String, String> environment) {
        return new DefaultTarget(environment, folder.resolve("default")).find();
    }

    @Test
    void theOwnTargetIsFoundByItsSettingsAndItsTokenGoesToNoOther() throws IOException {
        Files.writeString(folder.resolve("api-token"), "own\n");
        Files.writeString(
                folder.resolve("default"),
                "# settings\r\nQUARKUS_HTTP_HOST=0.0.0.0\r\nQUARKUS_HTTP_PORT=\"81\"\r\nNVMEOF_STATE_DIR=" + folder);

        assertThat(find(Map.of())).isEqualTo(new Endpoint("http://127.0.0.1:81", "own", null));
        assertThat(find(Map.of("NVMEOF_API_URL", "https://node-2:8443/api/v1/")))
                .isEqualTo(new Endpoint("https://node-2:8443", "", null));
        assertThat(find(Map.of("NVMEOF_API_URL", "http://node-2", "NVMEOF_API_TOKEN", "theirs"))
                        .token())
                .isEqualTo("theirs");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "node-2:8080",
                "ftp://node-2",
                "http://me:secret@node-2",
                "http://node-2?token=secret",
                "http://secret node"
            })
    void aWrongUrlIsRefusedAndNotRepeated(String url) {
        assertThatThrownBy(() -> new Endpoint(url, "", null))
                .isInstanceOf(Failure.class)
                .hasMessageNotContaining("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void aSecretsFileMayBeSavedByAnyEditor(String encoding) throws IOException {
        assertThat(SecretFiles.read(Files.writeString(
                        folder.resolve("token"), "\ufeff# ours\r\n\r\n  abc \r\n", Charset.forName(encoding))))
                .isEqualTo("abc");
    }

    @Test
    void version1OfTheNamedTargetsOpensAndStaysPrivate() throws IOException {
        NamedTargets targets = new NamedTargets(Files.copy(
                Path.of("src/test/resources/io/nvmeof/cli/targets-v1.json"), folder.resolve("targets.json")));

        targets.set("b", new Endpoint("http://b", "two", null));

        assertThat(targets.names()).containsExactly("b", "node-2");
        assertThat(targets.get("node-2"))
                .isEqualTo(new Endpoint("https://node-2:8443", "one", Path.of("/etc/ssl/ca.pem")));
        assertThat(Files.getPosixFilePermissions(targets.file()))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
}
