package io.nvmeof.deploy;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the classes that a native image must initialise at run time. Quarkus initialises all others as it builds. */
final class Initialisers {
    /** These go whole, with the packages below them, so that a new binding needs no new entry. */
    static final List<String> RUN_TIME_PACKAGES = List.of("io.nvmeof.bindings", "io.nvmeof.sys");

    /** What belongs to one process: native memory and functions, threads, secrets, the time, the environment. */
    private static final Pattern OF_THE_PROCESS = Pattern.compile(String.join(
            "|",
            "io\\.nvmeof\\.(bindings|sys)\\..*",
            "java\\.lang\\.foreign\\..*",
            "io\\.vertx\\.core\\.buffer\\..*",
            "java\\.lang\\.(Thread|Runtime)[.$].*",
            "java\\.lang\\.System\\.(getenv|getProperty|nanoTime|currentTimeMillis)\\(.*",
            "java\\.lang\\.ref\\.Cleaner\\..*",
            "java\\.util\\.concurrent\\.\\w*Executors?\\..*",
            "java\\.time\\.\\w+\\.now\\(.*",
            "java\\.[\\w.]*Random\\w*\\..*"));

    private Initialisers() {}

    static boolean isInRunTimePackage(JavaClass type) {
        return RUN_TIME_PACKAGES.stream().anyMatch(name -> type.getName().startsWith(name + "."));
    }

    /** Those outside {@link #RUN_TIME_PACKAGES}, by name. */
    static List<String> neededAtRunTime(JavaClasses product) {
        return product.stream()
                .filter(type -> !isInRunTimePackage(type))
                .filter(type -> reachesTheProcess(product, type))
                .map(JavaClass::getName)
                .sorted()
                .toList();
    }

    private static boolean reachesTheProcess(JavaClasses product, JavaClass type) {
        Set<JavaCodeUnit> seen = new HashSet<>();
        Deque<JavaCodeUnit> pending = new ArrayDeque<>();
        type.getStaticInitializer().ifPresent(pending::add);
        while (!pending.isEmpty()) {
            JavaCodeUnit code = pending.remove();
            if (!seen.add(code)) {
                continue;
            }
            for (JavaAccess<?> access : code.getAccessesFromSelf()) {
                if (OF_THE_PROCESS.matcher(access.getTarget().getFullName()).matches()) {
                    return true;
                }
                if (product.contain(access.getTargetOwner().getName())) {
                    access.getTargetOwner().getStaticInitializer().ifPresent(pending::add);
                    if (access.getTarget().resolveMember().orElse(null) instanceof JavaCodeUnit called) {
                        pending.add(called);
                    }
                }
            }
        }
        return false;
    }
}
