package io.nvmeof.api;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.nvmeof.lab.Reply;
import io.nvmeof.lab.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A disk's identity stays with its data, whatever happens to its path while the target runs. */
final class IdentityIT extends ApiTest {
    private static final int MIB = 1 << 20;
    private static final String TAG = "user:nvmeof.disk";

    private Path disk;
    private Path away;
    private String uuid;

    @BeforeEach
    void makeADiskWithData() throws IOException {
        disk = volumes.resolve("disk");
        away = volumes.resolve("away");
        uuid = put(NS + 1, file(disk, "4MiB")).orThrow().json().get("uuid").asText();
        Files.writeString(disk, "data".repeat(1024), StandardOpenOption.WRITE);
    }

    @Test
    void aSavedDocumentMakesNoBlankDiskUnderAUsedIdentity() throws IOException {
        JsonNode saved = api.get("/config");
        api.put("/config?force=true", "{}");
        Files.move(disk, away);

        assertProblem(api.send("PUT", "/config", saved), 409, "no blank disk");
        api.put(S, "{}");
        assertProblem(put(NS + 7, identified(uuid, "elsewhere", "4MiB")), 409, "no blank disk");
        assertProblem(
                put(NS + 7, "{'uuid': '" + uuid + "', 'backend': {'type': 'memory', 'size': '4MiB'}}"), 409, "blank");
        assertThat(volumes).isDirectoryNotContaining(path -> !path.equals(away));

        Files.move(away, disk);
        api.put("/config", saved);
        assertThat(state(1)).isEqualTo("available");
    }

    @Test
    void aDocumentThatAnotherTargetSavedMakesNoBlankDiskEither() {
        String saved = api.get("/config").toString();
        String unknown = UUID.randomUUID().toString();
        String foreign = saved.replace(uuid, unknown)
                .replace(api.get(NS + 1).get("nguid").asText(), unknown.replace("-", ""))
                .replace(disk.toString(), away.toString());
        api.put("/config?force=true", "{}");

        assertProblem(api.send("PUT", "/config", foreign), 409, "no blank disk");
        assertThat(away).doesNotExist();
    }

    @Test
    void aFirstPutWithASizeAndAUuidMakesItsFile() {
        put(NS + 2, identified(UUID.randomUUID().toString(), "new", "1MiB")).orThrow();
        assertThat(volumes.resolve("new")).hasSize(MIB);
    }

    @Test
    void aFileThatHasLostItsEndIsNotPadded() throws IOException {
        JsonNode saved = api.get("/config");
        api.put("/config?force=true", "{}");
        Files.move(disk, away);
        Files.write(disk, Arrays.copyOf(Files.readAllBytes(away), MIB));
        assertProblem(api.send("PUT", "/config", saved), 409, "replaced");
        assertThat(disk).hasSize(MIB);

        Files.write(away, Files.readAllBytes(disk));
        Files.move(away, disk, REPLACE_EXISTING);
        assertProblem(api.send("PUT", "/config", saved), 409, "shrunk");
        assertThat(disk).hasSize(MIB);
    }

    @Test
    void aFileThatIsReplacedWhileServedIsUnavailableUntilItIsBack() throws IOException {
        Files.move(disk, away);
        Files.copy(away, disk, COPY_ATTRIBUTES);

        assertProblem(send("PATCH", NS + 1, "{'readOnly': true}"), 409, "another disk");
        assertProblem(send("PATCH", NS + 1, "{'backend': {'size': '8MiB'}}"), 409, "cannot grow");
        Wait.until("it is unavailable", () -> state(1).equals("unavailable"));
        assertThat(reasonsOf("namespace_unavailable")).anyMatch(reason -> reason.contains("another disk"));
        assertThat(api.get("/storage").at("/0/unusedFiles")).isEmpty();
        assertProblem(send("POST", NS + "1/reopen", ""), 409, "another disk");

        Files.move(away, disk, REPLACE_EXISTING);
        Wait.until("it is available", () -> state(1).equals("available"));
    }

    @Test
    void adoptingMakesARestoredFileTheDisk() throws IOException {
        Files.move(disk, away);
        Files.copy(away, disk);

        JsonNode adopted = send("POST", NS + "1/adopt", "").orThrow().json();

        assertThat(adopted.get("uuid").asText()).isEqualTo(uuid);
        assertThat(adopted.at("/status/state").asText()).isEqualTo("available");
        setEnabled(false).orThrow();
        Files.move(away, disk, REPLACE_EXISTING);
        assertProblem(setEnabled(true), 409, "another disk");
    }

    @Test
    void aFileThatIsOverwrittenInPlaceWhileDisabledIsAnotherDisk() throws IOException {
        setEnabled(false).orThrow();
        Files.writeString(disk, "else".repeat(MIB));
        assertProblem(setEnabled(true), 409, "content has been replaced");
    }

    @Test
    void aDiskFollowsItsFileToANewPathButNotToAnotherFile() throws IOException {
        setEnabled(false).orThrow();
        Files.move(disk, away);
        Files.write(volumes.resolve("other"), new byte[4 * MIB]);

        assertProblem(put(NS + 1, file("other")), 409, "another disk");
        assertThat(put(NS + 1, file(away)).orThrow().json().get("uuid").asText())
                .isEqualTo(uuid);
        assertThat(state(1)).isEqualTo("available");
    }

    @Test
    void aPurgeKeepsAnotherFileAtThePathAndSaysSo() throws IOException {
        setEnabled(false).orThrow();
        Files.move(disk, away);
        Files.writeString(disk, "precious");

        assertThat(keptBy(NS + 1)).containsExactly(disk + ": it is not the file that the target made");
        assertThat(disk).hasContent("precious");
        assertThat(away).exists();
    }

    @Test
    void aPurgeKeepsTheTargetsFileOnceSomeoneHasPutTheirOwnDataInIt() throws IOException {
        put(NS + 2, "{'enabled': false, " + backend("blank", ", 'size': '4096'") + "}")
                .orThrow();
        Files.writeString(volumes.resolve("blank"), "mine".repeat(1024));
        api.delete(NS + 1);
        Files.writeString(disk, "mine".repeat(MIB));
        put(NS + 1, file(disk)).orThrow();

        assertThat(keptBy(S)).hasSize(2);
        assertThat(List.of(disk, volumes.resolve("blank"))).allMatch(Files::exists);
    }

    @Test
    void aFileThatGrewWhileDisabledIsStillPurged() {
        setEnabled(false).orThrow();
        send("PATCH", NS + 1, "{'backend': {'size': '8MiB'}}").orThrow();
        assertThat(send("DELETE", NS + "1?purge=true", "").status()).isEqualTo(204);
        assertThat(disk).doesNotExist();
    }

    @Test
    void anOlderCopyThatIsWrittenOverTheFileWithItsAttributesIsAnotherDisk() throws IOException {
        setEnabled(false).orThrow();
        Object olderTag = Files.getAttribute(disk, TAG);
        setEnabled(true).orThrow();
        setEnabled(false).orThrow();

        Files.setAttribute(disk, TAG, olderTag);

        assertProblem(setEnabled(true), 409, "an older copy");
    }

    @Test
    void aFewChangedBlocksLeaveItTheSameDiskAndMostDoNot() throws IOException {
        overwrite("same", 4 * MIB);
        setEnabled(false).orThrow();
        overwrite("fsck", 4096);
        setEnabled(true).orThrow();

        setEnabled(false).orThrow();
        overwrite("else", 3 * MIB);
        assertProblem(setEnabled(true), 409, "content has been replaced");
    }

    @Test
    void aFileGetsItsIdentityBackThoughAnotherWasInItsPlaceMeanwhile() throws IOException {
        api.delete(NS + 1);
        Files.move(disk, away);
        put(NS + 1, file(disk, "4MiB")).orThrow();
        api.delete(NS + 1);
        Files.move(away, disk, REPLACE_EXISTING);

        assertThat(put(NS + 1, file(disk)).orThrow().json().get("uuid").asText())
                .isEqualTo(uuid);
    }

    @Test
    void aPurgeOfASubsystemListsEachFileThatItKeeps() throws IOException {
        Path own = Files.write(volumes.resolve("own"), new byte[MIB]);
        put(NS + 2, file(own)).orThrow();

        assertThat(keptBy(S)).containsExactly(own + ": the target did not make it");
        assertThat(own).exists();
        assertThat(disk).doesNotExist();
    }

    @Test
    void aFileThatReturnsToItsPlaceHasItsIdentityAndAnotherHasNot() throws IOException {
        api.delete(NS + 1);
        assertThat(put(NS + 1, file(disk)).orThrow().json().get("uuid").asText())
                .isEqualTo(uuid);

        api.delete(NS + 1);
        Files.move(disk, away);
        assertThat(put(NS + 1, file(disk, "4MiB")).orThrow().json().get("uuid").asText())
                .isNotEqualTo(uuid);
    }

    @Test
    void aFileThatWasWrittenUnderAnotherIdentityIsNoLongerTheFirstDisk() throws IOException {
        JsonNode saved = api.get("/config");
        api.delete(NS + 1);
        put(NS + 2, file(disk)).orThrow();
        api.put("/config", saved);
        assertThat(state(1)).isEqualTo("available");

        api.delete(NS + 1);
        String other = put(NS + 3, file(disk)).orThrow().json().get("uuid").asText();
        Files.writeString(disk, "else", StandardOpenOption.WRITE);
        api.delete(NS + 3);

        assertProblem(api.send("PUT", "/config", saved), 409, "it holds the disk " + other);
    }

    @Test
    void aSizeThatIsNotServedIsRefusedOrSaid() throws IOException {
        setEnabled(false).orThrow();
        assertProblem(send("PATCH", NS + 1, "{'backend': {'size': '1MiB'}}"), 409, "can only grow");

        Files.write(away, new byte[4 * MIB]);
        assertThat(put(NS + 2, file(away, "1MiB")).json().at("/status/warning").asText())
                .contains("4194304 bytes, and all of it is served");
    }

    @Test
    void eachDeletionOfADocumentIsNamed() {
        put(NS + 2, "{'backend': {'type': 'null', 'size': '1MiB'}}").orThrow();
        long before =
                api.get("/events").valueStream().toList().getLast().get("id").asLong();

        put("/config", "{'subsystems': [{'nqn': 'testnqn', 'namespaces': []}]}").orThrow();

        assertThat(api.get("/events?after=" + before).findValuesAsText("subject"))
                .contains("testnqn/1", "testnqn/2");
    }

    private void overwrite(String word, int bytes) throws IOException {
        Files.writeString(disk, word.repeat(bytes / word.length()), StandardOpenOption.WRITE);
    }

    private String identified(String identity, String name, String size) {
        return "{'uuid': '" + identity + "', " + backend(name, ", 'size': '" + size + "'") + "}";
    }

    private Reply setEnabled(boolean enabled) {
        return api.send("PATCH", NS + 1, Map.of("enabled", enabled));
    }

    private String state(int nsid) {
        return api.get(NS + nsid).at("/status/state").asText();
    }

    private List<String> keptBy(String path) {
        Reply reply = send("DELETE", path + "?purge=true", "");
        assertThat(reply.status()).isEqualTo(200);
        return reply.json()
                .get("kept")
                .valueStream()
                .map(file ->
                        file.get("path").asText() + ": " + file.get("reason").asText())
                .toList();
    }

    private List<String> reasonsOf(String type) {
        return api.get("/events")
                .valueStream()
                .filter(event -> event.get("type").asText().equals(type))
                .map(event -> event.get("reason").asText())
                .toList();
    }
}
