package io.nvmeof;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.nvmeof.core.Target;
import java.io.File;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the table of packages in docs/architecture.md. A name that ends in {@code .*} stands for its sub-packages too. */
class ArchitectureTest {
    private static final Map<String, String> MAY_USE = Map.ofEntries(
            Map.entry("bindings", ""),
            Map.entry("events", ""),
            Map.entry("nvme", ""),
            Map.entry("sys", "bindings"),
            Map.entry("sys.net", "sys bindings"),
            Map.entry("sys.rdma", "sys.net sys bindings"),
            Map.entry("sys.rbd", "sys bindings"),
            Map.entry("reactor", "sys"),
            Map.entry("storage", "reactor sys sys.rbd"),
            Map.entry("auth", "nvme"),
            Map.entry("reservation", "nvme"),
            Map.entry("core.counters", "nvme"),
            Map.entry("core.namespace", "core.counters reservation nvme storage reactor sys"),
            Map.entry("core.limit", "reactor"),
            Map.entry("core.catalog", "core.namespace core.limit auth nvme"),
            Map.entry("core", "core.catalog core.namespace core.limit core.counters auth reservation nvme reactor sys"),
            Map.entry(
                    "core.nvm", "core core.catalog core.namespace core.counters reservation nvme storage reactor sys"),
            Map.entry("core.admin", "core.* reservation nvme storage reactor sys"),
            Map.entry("transport", "nvme reactor sys sys.net"),
            Map.entry("rdma.connect", "nvme"),
            Map.entry("rdma", "rdma.connect transport core core.catalog nvme reactor sys.*"),
            Map.entry("tcp", "transport core core.catalog nvme reactor sys sys.net"),
            Map.entry("fabric", "rdma.* transport reactor nvme sys.*"),
            Map.entry("config.spec", ""),
            Map.entry("config.field", "config.spec nvme"),
            Map.entry("config", "config.field config.spec nvme"),
            Map.entry("config.format", "config config.field config.spec"),
            Map.entry("config.store", "config.format config config.field reservation"),
            Map.entry("config.edit", "config.store config.format config config.field config.spec"),
            Map.entry("config.nvmet", "config.edit config config.field config.spec nvme"),
            Map.entry("drive.identity", "config.* storage sys"),
            Map.entry("drive", "drive.identity ceph config.* storage reactor sys sys.rbd"),
            Map.entry("ceph", "config config.field reactor sys sys.rbd"),
            Map.entry("pool.image", "drive ceph config.* storage sys sys.rbd"),
            Map.entry("pool", "pool.image drive.* ceph config.* storage reactor sys sys.rbd"),
            Map.entry("pool.backup", "pool pool.image config config.field sys"),
            Map.entry(
                    "control",
                    "audit pool pool.image drive.* config.* transport core.* auth reservation storage reactor nvme sys sys.net"),
            Map.entry("audit", "config.*"),
            Map.entry("machine", ""),
            Map.entry("cli.client", "config.field"),
            Map.entry("cli.output", "cli.client"),
            Map.entry("cli.command", "cli.output cli.client config.field"),
            Map.entry("cli.volume", "cli.command cli.output cli.client config.field config.format"),
            Map.entry("cli.view", "cli.* machine config.field"),
            Map.entry("cli", "cli.* config.field"),
            Map.entry("control.watch", "control audit config.* reactor sys"),
            Map.entry("http", "sys"),
            Map.entry("api.gate", "http audit config.*"),
            Map.entry("api.data", "api.gate http control audit pool.* drive config.*"),
            Map.entry("api", "api.gate http control audit machine pool.* drive config.*"),
            Map.entry(
                    "monitoring", "http control.* pool config config.field transport core.* storage reactor nvme sys"),
            Map.entry(
                    "app",
                    "api.gate cli.* audit machine control.* pool.* drive.* config.* fabric rdma tcp transport core.* storage reactor nvme sys.*"));

    private static final int MOST_FILES_IN_A_FOLDER = 24;

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Target.class.getProtectionDomain().getCodeSource().getLocation())
            .that(DescribedPredicate.describe("are not tests", ArchitectureTest::isProduct));

    private static boolean isProduct(JavaClass type) {
        return !Files.exists(
                Path.of("src/test/java", type.getName().replace('.', '/').replaceFirst("\\$.*", "") + ".java"));
    }

    private static String packageOf(JavaClass type) {
        return type.getPackageName().substring("io.nvmeof.".length());
    }

    private static boolean mayUse(String from, String to) {
        return Stream.of((from + " events " + MAY_USE.get(from)).split(" "))
                .anyMatch(name -> name.endsWith(".*") ? (to + ".").startsWith(name.replace("*", "")) : to.equals(name));
    }

    @Test
    void theTableHasEveryPackage() {
        assertThat(PRODUCT.stream().map(ArchitectureTest::packageOf)).hasSameElementsAs(MAY_USE.keySet());
    }

    @Test
    void noPackagesUseEachOther() {
        slices().matching("io.nvmeof.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void aFolderShowsItsJobAtAGlance() {
        assertThat(MAY_USE.keySet())
                .filteredOn(name -> !name.equals("bindings"))
                .allSatisfy(name -> assertThat(new File("src/main/java/io/nvmeof", name.replace('.', '/'))
                                .list((_, file) -> file.endsWith(".java") && !file.equals("package-info.java")))
                        .as(name)
                        .hasSizeLessThanOrEqualTo(MOST_FILES_IN_A_FOLDER));
    }

    @Test
    void packagesUseOnlyThoseBelowThem() {
        List<String> forbidden = PRODUCT.stream()
                .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                .filter(use -> use.getTargetClass().getName().startsWith("io.nvmeof."))
                .filter(use -> !mayUse(packageOf(use.getOriginClass()), packageOf(use.getTargetClass())))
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
                        "..transport..",
                        "..rdma..",
                        "..tcp..",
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
                .resideOutsideOfPackages("io.nvmeof.sys..", "io.nvmeof.bindings")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Linker.class, SymbolLookup.class)
                .check(PRODUCT);
    }
}
