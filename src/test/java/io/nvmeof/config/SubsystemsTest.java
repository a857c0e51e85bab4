package io.nvmeof.config;

import static io.nvmeof.config.Edits.edit;
import static io.nvmeof.config.Edits.spec;
import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.config.edit.Draft;
import io.nvmeof.config.field.BackendType;
import io.nvmeof.config.spec.NamespaceSpec;
import io.nvmeof.config.spec.SubsystemSpec;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SubsystemsTest {
    private static final List<String> BACKENDS = List.of(
            "{\"type\": \"null\", \"size\": 4096}",
            "{\"type\": \"memory\", \"size\": 4096}",
            "{\"type\": \"file\", \"path\": \"/a\"}");

    @Test
    void aChangeTouchesOneSubsystemAndKeepsTheTotalsAndTheHoldersTrue() {
        Random random = new Random(20260101);
        Configuration config = Configuration.EMPTY;
        Set<String> everHeld = new HashSet<>();
        for (int step = 0; step < 400; step++) {
            String nqn = "nqn.2026-01.com.example:" + random.nextInt(12);
            Subsystems before = config.subsystems();
            config = edit(config, draft -> changeSomethingOf(nqn, draft, random));
            Subsystems after = config.subsystems();

            assertThat(after.notIn(before).keySet()).isSubsetOf(nqn);
            assertThat(before.notIn(after).keySet()).isSubsetOf(nqn);
            assertThat(after.notIn(before).size() + before.notIn(after).size()).isPositive();
            assertThat(List.copyOf(after.keySet())).isSorted();
            assertThat(after.totals().namespaces())
                    .isEqualTo(config.namespaces().count());
            assertThat(after.totals().openBackends()).isEqualTo(count(config, BackendType.FILE));
            assertThat(after.totals().memoryBytes()).isEqualTo(4096 * count(config, BackendType.MEMORY));
            Map<String, List<NamespaceKey>> holders = new HashMap<>();
            config.forEachNamespace((key, namespace) ->
                    namespace.identifiers().namesAt(key).forEach(name -> holders.put(name, List.of(key))));
            everHeld.addAll(holders.keySet());
            assertThat(everHeld).allMatch(name -> after.holdersOf(name).equals(holders.getOrDefault(name, List.of())));
        }
    }

    private static long count(Configuration config, BackendType type) {
        return config.namespaces()
                .filter(namespace -> namespace.backend().type() == type)
                .count();
    }

    private static void changeSomethingOf(String nqn, Draft draft, Random random) {
        ObjectKey namespace = ObjectKey.ofNamespace(nqn, 1 + random.nextInt(4));
        if (!draft.subsystems().containsKey(nqn)) {
            draft.put(ObjectKey.ofSubsystem(nqn), spec("{}", SubsystemSpec.class));
        } else if (random.nextInt(10) == 0) {
            draft.delete(ObjectKey.ofSubsystem(nqn));
        } else if (namespace.findIn(draft.before()) != null) {
            draft.delete(namespace);
        } else {
            draft.put(
                    namespace,
                    spec("{\"backend\": " + BACKENDS.get(random.nextInt(BACKENDS.size())) + "}", NamespaceSpec.class));
        }
    }
}
