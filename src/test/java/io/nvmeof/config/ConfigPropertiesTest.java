package io.nvmeof.config;

import static io.nvmeof.config.Edits.NO_VARIABLES;
import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.key;
import static io.nvmeof.config.Edits.put;
import static io.nvmeof.config.Edits.spec;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.edit.Changes;
import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.Addresses;
import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.format.ConfigFiles;
import io.nvmeof.config.format.Documents;
import io.nvmeof.config.spec.ConfigSpec;
import io.nvmeof.config.spec.HostSpec;
import io.nvmeof.config.spec.ListenerSpec;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.ReferralSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import io.nvmeof.config.store.ConfigStore;
import io.nvmeof.config.store.StateFolder;
import io.nvmeof.transport.ListenAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** What holds after any series of edits. */
class ConfigPropertiesTest {
    private static final List<String> NQNS = List.of("a", "диск \"b\" \\", "nqn.2026-01.com.example:c/d");

    private static <T> T any(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Few names and values, so that edits meet and conflict. */
    private static Consumer<Draft> anyEdit(Random random) {
        String nqn = any(random, NQNS);
        String hostNqn = any(random, NQNS);
        String name = "n" + random.nextInt(3);
        NamespaceKey namespace = new NamespaceKey(nqn, 1 + random.nextInt(3));
        String address = "'address': '%s', 'port': %d"
                .formatted(any(random, List.of("::", "192.0.2.1", "fe80::1")), 4420 + random.nextInt(2));
        var listener = spec(
                "{%s, 'anaStates': {'%d': 'inaccessible'}}".formatted(address, 1 + random.nextInt(12)),
                ListenerSpec.class);
        var referral = spec("{" + address + "}", ReferralSpec.class);
        var subsystem = spec(
                any(
                        random,
                        List.of(
                                "{}",
                                "{'allowAnyHost': true}",
                                "{'listeners': []}",
                                "{'listeners': ['n0']}",
                                "{'hosts': []}")),
                SubsystemSpec.class);
        var host = spec(
                any(
                        random,
                        List.of(
                                "{}",
                                "{'dhchapKey': null}",
                                "{'authRequired': true}",
                                "{'dhchapKey': '" + key(random.nextInt(5)) + "'}")),
                HostSpec.class);
        var disk = spec(
                "{'backend': {'type': %s, 'size': '%dM'}, %s}"
                        .formatted(
                                any(random, List.of("'null'", "'file', 'path': '/a'")),
                                1 + random.nextInt(3),
                                any(
                                        random,
                                        List.of(
                                                "'enabled': false",
                                                "'eui64': '0011223344556677'",
                                                "'blockSize': 4096",
                                                "'hosts': ['b', 'a']",
                                                "'shared': true"))),
                NamespaceSpec.class);
        return switch (random.nextInt(16)) {
            case 0 -> draft -> draft.delete(ObjectKey.ofListener(name));
            case 1 -> draft -> draft.delete(ObjectKey.ofSubsystem(nqn));
            case 2 -> draft -> draft.delete(namespace.asObject());
            case 3 -> draft -> draft.delete(ObjectKey.ofHost(nqn, hostNqn));
            case 4 -> draft -> draft.put(ObjectKey.ofListener(name), listener);
            case 5 -> draft -> draft.put(ObjectKey.ofReferral(name), referral);
            case 6, 7, 8 -> draft -> draft.put(ObjectKey.ofSubsystem(nqn), subsystem);
            case 9, 10, 11 -> draft -> draft.put(ObjectKey.ofHost(nqn, hostNqn), host);
            default -> draft -> draft.put(namespace.asObject(), disk);
        };
    }

    private static Configuration attempt(Configuration before, Consumer<Draft> change) {
        try {
            return edit(before, change);
        } catch (ConfigException refused) {
            return before;
        }
    }

    private static Configuration anyConfiguration(long seed) {
        Random random = new Random(seed);
        Configuration config = Configuration.EMPTY;
        for (int i = 0; i < 40; i++) {
            config = attempt(config, anyEdit(random));
        }
        return config;
    }

    @Property(tries = 300, seed = "1")
    void anEditCanBeRepeatedAndTouchesOneSubsystemAtMost(@ForAll long seed) {
        Configuration before = anyConfiguration(seed);
        Consumer<Draft> change = anyEdit(new Random(~seed));
        Configuration after = attempt(before, change);
        assertThat(after.equals(before) ? after : edit(after, change)).isEqualTo(after);
        assertThat(Changes.between(before, after).isEmpty())
                .isEqualTo(before.spec().equals(after.spec())
                        && before.subsystems().equals(after.subsystems()));
        Set<SubsystemConfig> fresh = Collections.newSetFromMap(new IdentityHashMap<>());
        fresh.addAll(after.subsystems().values());
        before.subsystems().values().forEach(fresh::remove);
        assertThat(fresh).hasSizeLessThanOrEqualTo(1);
    }

    @Property(tries = 100, seed = "2")
    void whatIsReadCanBePutBackHereOrOnANewTarget(@ForAll long seed) {
        Configuration config = anyConfiguration(seed);
        byte[] shown = Documents.bytes(config.spec());
        for (boolean asJson : List.of(true, false)) {
            ConfigSpec read = ConfigFiles.parse(shown, asJson, NO_VARIABLES);
            assertThat(put(config, read)).isEqualTo(config);
            assertThat(put(Configuration.EMPTY, read).spec()).isEqualTo(config.spec());
        }
    }

    @Property(tries = 25, seed = "3")
    void whatIsSavedIsLoaded(@ForAll long seed) throws IOException {
        Path path = Files.createTempDirectory("state");
        try (StateFolder folder = StateFolder.open(path)) {
            ConfigStore store = new ConfigStore(folder);
            Configuration first = anyConfiguration(seed);
            for (Configuration config : List.of(first, attempt(first, anyEdit(new Random(~seed))))) {
                store.save(config);
                assertThat(new ConfigStore(folder).load()).contains(config);
            }
        } finally {
            Folders.delete(path);
        }
    }

    @Property(tries = 256, seed = "4")
    void anAddressSurvivesShortening(@ForAll @IntRange(max = 255) int zeroGroups) {
        String full = IntStream.range(0, 8)
                .mapToObj(group -> (zeroGroups >> group & 1) == 1 ? "0" : "a" + group)
                .collect(Collectors.joining(":"));
        String canonical = Addresses.canonical("address", full);
        assertThat(ListenAddress.parse(canonical).ip()).isEqualTo(InetAddress.ofLiteral(full));
        assertThat(Addresses.canonical("address", canonical)).isEqualTo(canonical);
    }
}
