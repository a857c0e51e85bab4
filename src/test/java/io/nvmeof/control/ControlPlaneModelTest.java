package io.nvmeof.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.nvmeof.config.NamespaceConfig;
import io.nvmeof.config.NamespaceKey;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.drive.ChangeOption;
import io.nvmeof.rig.Rig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * Random calls, file edits, renames, replacements, missing roots and restarts against the real control plane. After each,
 * hosts connect, read and write, and {@link ControlPlaneModel} judges what they find. {@code -Dseeds=N} runs more.
 */
class ControlPlaneModelTest {
    private static final String BY_API = "nqn.2026-01.example:api";
    private static final String BY_FILE = "nqn.2026-01.example:file";
    private static final int STEPS = 150;

    private final List<String> history = new ArrayList<>();
    private final List<ObjectNode> savedDocuments = new ArrayList<>();

    @TempDir
    Path temporary;

    private Random random;
    private ShuffledFiles files;
    private RandomDocuments documents;
    private ControlPlaneModel model;
    private RigNode node;

    /** What the configuration file says, whether or not the node has accepted it. */
    private ObjectNode written = RandomDocuments.subsystem(BY_FILE);

    static LongStream seeds() {
        return LongStream.range(Long.getLong("firstSeed", 0), Long.getLong("seeds", 8));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noSlipChangesDataDeletesAStrangersFileOrWidensAccess(long seed) throws IOException {
        random = new Random(seed);
        try (ShuffledFiles opened = new ShuffledFiles(path("root"), random)) {
            files = opened;
            documents = new RandomDocuments(random, files);
            model = new ControlPlaneModel(random, documents.identities);
            Files.writeString(path("config.yaml"), yaml(written));
            start();
            putDocument(RandomDocuments.subsystem(BY_API));
            for (int step = 0; step < STEPS; step++) {
                step();
                check(false);
            }
            assertThat(model.verifiedReads).isPositive();
            node.crash();
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError("Seed " + seed + " fails after:\n" + String.join("\n", history), e);
        }
    }

    private void step() throws IOException {
        NamespaceKey key = new NamespaceKey(BY_API, documents.anyNsid());
        switch (random.nextInt(20)) {
            case 0, 1, 2 -> putNamespace(key);
            case 3, 4 -> delete(key, random.nextBoolean());
            case 5, 6 -> putDocument(documents.edit(model.document(BY_API)));
            case 7 -> save();
            case 8 -> {
                if (!savedDocuments.isEmpty()) {
                    putDocument(savedDocuments.get(random.nextInt(savedDocuments.size())));
                }
            }
            case 9 -> renew(new NamespaceKey(random.nextBoolean() ? BY_API : BY_FILE, key.nsid()));
            case 10, 11, 12, 13 -> editFile();
            case 14, 15, 16 -> history.add(files.shuffle());
            case 17 -> {
                history.add("let time pass");
                node.letTimePass();
            }
            default -> restart();
        }
    }

    private void check(boolean justOpened) throws IOException {
        node.awaitDisks();
        files.audit(false);
        model.check(node, justOpened);
    }

    private void putNamespace(NamespaceKey key) {
        ObjectNode next = documents.editNamespace(model.document(BY_API), key.nsid());
        var stated = RandomDocuments.namespaceOf(next, key.nsid());
        NamespaceSpec spec = Documents.bind(stated, NamespaceSpec.class);
        record("put " + stated, node.change(Set.of(), draft -> draft.put(key.asObject(), spec)), next);
    }

    private void delete(NamespaceKey key, boolean purge) throws IOException {
        NamespaceConfig old = node.configuration().namespace(key);
        Optional<String> refusal =
                node.change(purge ? Set.of(ChangeOption.PURGE) : Set.of(), draft -> draft.delete(key.asObject()));
        record(
                (purge ? "purge " : "delete ") + key,
                refusal,
                RandomDocuments.without(model.document(BY_API), key.nsid()));
        if (refusal.isEmpty()
                && purge
                && old != null
                && !Files.exists(Path.of(old.backend().path()))) {
            model.release(UUID.fromString(old.identifiers().uuid()));
        }
        files.audit(purge);
    }

    private void putDocument(ObjectNode subsystem) {
        ObjectNode document = whole(subsystem);
        document.putArray("listeners")
                .addObject()
                .put("name", Rig.LISTENER)
                .put("address", Rig.ADDRESS.getHostString());
        record(
                "put " + subsystem,
                node.change(Set.of(), draft -> draft.putConfig(Documents.bindWhole(document), false)),
                subsystem);
    }

    private void save() {
        var subsystems = Documents.tree(node.configuration().spec()).path("subsystems");
        savedDocuments.add((ObjectNode) RandomDocuments.find(subsystems, "nqn", BY_API));
    }

    private void renew(NamespaceKey key) {
        ChangeOption renewal = random.nextBoolean() ? ChangeOption.ADOPT : ChangeOption.REOPEN;
        Optional<String> refusal =
                node.change(Set.of(renewal), draft -> draft.mentions().name(key));
        history.add(renewal + " " + key + ": " + refusal.orElse("done"));
        if (refusal.isEmpty() && renewal == ChangeOption.ADOPT) {
            model.release(UUID.fromString(
                    node.configuration().namespace(key).identifiers().uuid()));
        }
    }

    /** In place, with a pause after any line, in which the node may look at the file or start. */
    private void editFile() throws IOException {
        ObjectNode next = documents.edit(model.document(BY_FILE));
        String text = yaml(next);
        int pause = text.lastIndexOf('\n', random.nextInt(text.length())) + 1;
        try (OutputStream out = Files.newOutputStream(path("config.yaml"))) {
            out.write(text.substring(0, pause).getBytes(UTF_8));
            history.add("write " + pause + " characters of " + next);
            if (random.nextInt(8) == 0) {
                restart();
            }
            node.readFile();
            check(false);
            out.write(text.substring(pause).getBytes(UTF_8));
        }
        written = next;
        node.readFile();
        record("close the file", node.fileProblem(), written);
    }

    private void restart() throws IOException {
        boolean orderly = random.nextBoolean();
        history.add(orderly ? "stop" : "crash");
        if (orderly) {
            node.stop();
        } else {
            node.crash();
        }
        start();
        check(true);
    }

    private void start() throws IOException {
        node = new RigNode(path("state"), List.of(path("root")), path("config.yaml"));
        record("start, and read the file", node.fileProblem(), written);
    }

    private void record(String what, Optional<String> refusal, ObjectNode subsystem) {
        history.add(what + ": " + refusal.orElse("done"));
        if (refusal.isEmpty()) {
            model.accept(subsystem);
        }
    }

    private Path path(String name) throws IOException {
        return temporary.toRealPath().resolve(name);
    }

    private static ObjectNode whole(ObjectNode subsystem) {
        ObjectNode document = JsonNodeFactory.instance.objectNode();
        document.putArray("subsystems").add(subsystem.deepCopy());
        return document;
    }

    private static String yaml(ObjectNode subsystem) {
        Yaml yaml = new Yaml();
        return yaml.dumpAs(yaml.load(whole(subsystem).toString()), null, DumperOptions.FlowStyle.BLOCK);
    }
}
