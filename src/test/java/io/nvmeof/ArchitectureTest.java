package io.nvmeof;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.nvmeof.core.Target;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Holds the table of packages in docs/architecture.md. */
class ArchitectureTest {
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("bindings", ""),
            Map.entry("events", ""),
            Map.entry("nvme", ""),
            Map.entry("sys", "bindings"),
            Map.entry("reactor", "sys"),
            Map.entry("storage", "reactor sys"),
            Map.entry("auth", "nvme"),
            Map.entry("reservation", "nvme"),
            Map.entry("core", "auth reservation nvme storage reactor sys"),
            Map.entry("rdma", "core nvme reactor sys"),
            Map.entry("fabric", "rdma reactor nvme sys"),
            Map.entry("config", "reservation nvme"),
            Map.entry("control", "config fabric rdma core auth reservation storage reactor nvme sys"),
            Map.entry("http", "sys"),
            Map.entry("api", "http control config"),
            Map.entry("monitoring", "http control config fabric rdma core storage reactor nvme sys"));

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Target.class.getProtectionDomain().getCodeSource().getLocation())
            .that(DescribedPredicate.describe("are not tests", ArchitectureTest::isProduct));

    private static boolean isProduct(JavaClass type) {
        return !Files.exists(
                Path.of("src/test/java", type.getName().replace('.', '/').replaceFirst("\\$.*", "") + ".java"));
    }

    private static String packageOf(String className) {
        return className.split("\\.", -1)[2];
    }

    @Test
    void packagesUseOnlyThoseBelowThem() {
        List<String> forbidden = PRODUCT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getName().startsWith("io.nvmeof."))
                .filter(use -> {
                    String from = packageOf(use.getOriginClass().getName());
                    String to = packageOf(use.getTargetClass().getName());
                    return !List.of((from + " events " + MAY_USE.get(from)).split(" "))
                            .contains(to);
                })
                .map(use -> use.getOriginClass().getName() + " uses "
                        + use.getTargetClass().getName())
                .distinct()
                .toList();

        assertThat(forbidden).isEmpty();
    }

    @Test
    void theDataPathKnowsNoFramework() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..nvme..",
                        "..auth..",
                        "..reservation..",
                        "..sys..",
                        "..reactor..",
                        "..storage..",
                        "..core..",
                        "..rdma..",
                        "..events..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("io.quarkus..", "jakarta..", "io.micrometer..", "org.eclipse.microprofile..")
                .check(PRODUCT);
    }

    @Test
    void onlySysMakesDowncalls() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.nvmeof.sys", "io.nvmeof.bindings")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class, SymbolLookup.class)
                .check(PRODUCT);
    }
}
