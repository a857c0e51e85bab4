package io.nvmeof.deploy;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.foreign.AddressLayout;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Finds the downcalls that classes link, by initialising copies of them whose calls to the linker come here. */
public final class Downcalls {
    private static final Set<Downcall> SEEN = ConcurrentHashMap.newKeySet();

    /** An entry of {@code foreign.downcalls} in the reachability metadata. */
    record Downcall(
            String returnType,
            List<String> parameterTypes,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, Object> options) {}

    private Downcalls() {}

    static List<Downcall> linkedBy(Collection<String> classNames) throws ClassNotFoundException {
        SEEN.clear();
        ClassLoader loader = new RedirectingLoader();
        for (String name : classNames) {
            Class.forName(name, true, loader);
        }
        return SEEN.stream().sorted(Comparator.comparing(Downcall::toString)).toList();
    }

    public static MethodHandle downcallHandle(
            Linker linker, MemorySegment address, FunctionDescriptor descriptor, Linker.Option... options) {
        return downcallHandle(linker, descriptor, options).bindTo(address);
    }

    public static MethodHandle downcallHandle(Linker linker, FunctionDescriptor descriptor, Linker.Option... options) {
        Map<String, Object> named = new TreeMap<>();
        for (Linker.Option option : options) {
            var entry = describe(option, descriptor);
            named.put(entry.getKey(), entry.getValue());
        }
        SEEN.add(new Downcall(
                descriptor.returnLayout().map(Downcalls::typeOf).orElse("void"),
                descriptor.argumentLayouts().stream().map(Downcalls::typeOf).toList(),
                named));
        return linker.downcallHandle(descriptor, options);
    }

    private static Map.Entry<String, Object> describe(Linker.Option option, FunctionDescriptor descriptor) {
        if (option.equals(Linker.Option.captureCallState("errno"))) {
            return Map.entry("captureCallState", true);
        }
        for (int index = 0; index <= descriptor.argumentLayouts().size(); index++) {
            if (option.equals(Linker.Option.firstVariadicArg(index))) {
                return Map.entry("firstVariadicArg", index);
            }
        }
        throw new AssertionError("Teach Downcalls the metadata for " + option);
    }

    private static String typeOf(MemoryLayout layout) {
        return switch (layout) {
            case AddressLayout _ -> "void*";
            case ValueLayout value -> "j" + value.carrier().getName();
            default -> throw new AssertionError("Teach Downcalls the metadata for " + layout);
        };
    }

    private static final class RedirectingLoader extends ClassLoader {
        private static final ClassDesc LINKER = ClassDesc.of(Linker.class.getName());
        private static final ClassTransform REDIRECT = ClassTransform.transformingMethodBodies((code, element) -> {
            if (element instanceof InvokeInstruction call
                    && call.owner().asSymbol().equals(LINKER)
                    && call.name().equalsString("downcallHandle")) {
                code.invokestatic(
                        ClassDesc.of(Downcalls.class.getName()),
                        "downcallHandle",
                        call.typeSymbol().insertParameterTypes(0, LINKER));
            } else {
                code.with(element);
            }
        });

        RedirectingLoader() {
            super(Downcalls.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("io.nvmeof.") || name.equals(Downcalls.class.getName())) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                ClassFile files = ClassFile.of(
                        ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofClassLoading(getParent())));
                byte[] bytes = files.transformClass(files.parse(in.readAllBytes()), REDIRECT);
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
