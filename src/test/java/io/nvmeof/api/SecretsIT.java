package io.nvmeof.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.config.Edits;
import io.nvmeof.lab.LocalService;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The API's tokens and the hosts' keys. */
final class SecretsIT extends ApiTest {

    @Test
    void theTokenIsCheckedBeforeTheBodyIsRead() throws IOException {
        for (String path : List.of("/api/v1/config", "//api/v1/../v1/config", "/")) {
            try (Socket socket = request("PUT " + path, "Content-Length: 1000000000")) {
                assertThat(reader(socket).readLine()).startsWith("HTTP/1.1 401");
            }
        }
        Reply wrong = service.api("wrong").send("GET", "/events", "", Map.of("Accept", "text/event-stream"));
        assertProblem(wrong, 401, "not valid");
        assertThat(wrong.headers().firstValue("WWW-Authenticate")).contains("Bearer");
    }

    @Test
    void theTokenFileIsReadAgainWhenItChanges() throws IOException {
        assertThat(service.api("first").get("/version").get("version").asText()).matches("\\d+\\.\\d+\\.\\d+.*");
        Files.writeString(folder.resolve("tokens"), "\uFEFFsecond-token \r\n\r\n# note\r\nthird");
        assertThat(Stream.of("first", "second-token", "# note", "third", "")
                        .map(token ->
                                service.api(token).send("GET", "/version", "").status()))
                .containsExactly(401, 200, 401, 200, 401);
        assertThat(service.log()).doesNotContain("second-token", LocalService.TOKEN);
    }

    @Test
    void aTokenFileThatCannotBeReadRevokesNothing() throws IOException {
        Path tokens = folder.resolve("tokens");
        Path away = Files.move(tokens, folder.resolve("away"));
        try {
            assertProblem(service.api("any").send("GET", "/version", ""), 401, "not valid");
            Files.createDirectory(tokens);
            assertProblem(service.api("any").send("GET", "/version", ""), 503, "token file");
        } finally {
            Files.move(away, tokens, StandardCopyOption.REPLACE_EXISTING);
        }
    }

    @Test
    void aReplacedKeyIsErasedWhenItExpires() throws IOException {
        Path stored = service.stateFolder().resolve("config.json");
        api.put(S + "/hosts/h", Map.of("dhchapKey", Edits.key(4)));
        api.patch(S + "/hosts/h", Map.of("dhchapKey", Edits.key(5)));
        assertThat(Files.readString(stored)).contains(Edits.key(4));
        api.patch(S + "/hosts/h", Map.of("keyOverlapSeconds", 1));
        Wait.until("it is erased").until(() -> !Files.readString(stored).contains(Edits.key(4)));
        assertThat(Files.readString(stored)).contains(Edits.key(5));
    }

    @Test
    void aKeyGoesInAndNeverComesOut() {
        String host = S + "/hosts/h";
        Reply created =
                put(host, "{'dhchapKey': '%s', 'dhchapControllerKey': '%s'}".formatted(Edits.key(1), Edits.key(2)));
        assertThat(created.json().get("authRequired").asBoolean()).isTrue();
        assertThat(api.put(host, created.body())).isEqualTo(created.json());
        JsonNode rotated = api.patch(host, Map.of("dhchapKey", Edits.key(3), "keyOverlapSeconds", 600));
        assertThat(rotated.at("/status/hasControllerKey").asBoolean()).isTrue();
        assertThat(Instant.parse(rotated.at("/status/oldKeysExpireAt").asText()))
                .isAfter(Instant.now());
        Reply damaged = send("PATCH", host, "{'dhchapKey': '" + Edits.key(3).replaceFirst("AwMD", "AwME") + "'}");
        assertProblem(damaged, 400, "dhchapKey");
        assertThat(List.of(created, rotated, damaged, api.get("/config"), api.get(S), api.get("/events"), service.log())
                        .toString())
                .doesNotContain("AQEBAQEB", "AgICAgIC", "AwMDAwMD");
        JsonNode cleared = send("PATCH", host, "{'dhchapKey': null}").json();
        assertThat(cleared.get("authRequired").asBoolean()).isFalse();
        assertThat(cleared.at("/status/oldKeysExpireAt").isMissingNode()).isTrue();
    }
}
