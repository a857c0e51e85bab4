package io.nvmeof.deploy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What each method may call in the native image: a substituted method has its twin's body, and a virtual call reaches
 * every override and every lambda of its type. ArchUnit does not know a lambda's type, so this reads the classes itself.
 */
final class ImageCalls {
    record Method(String owner, String name, String descriptor) {
        /** Such as {@code Reactor.run}. A lambda has the name of the method that makes it. */
        @Override
        public String toString() {
            return owner.substring(owner.lastIndexOf('/') + 1) + "."
                    + name.replaceFirst("^lambda\\$(.*)\\$\\d+$", "$1");
        }
    }

    private record Lambda(String type, String name, Method body) {}

    private final Map<String, ClassModel> classes = new TreeMap<>();
    private final Map<Method, MethodModel> bodies = new HashMap<>();
    private final Map<String, List<String>> subtypes = new HashMap<>();
    private final List<Lambda> lambdas = new ArrayList<>();

    /** Reads the classes under a folder whose internal names are wanted. */
    ImageCalls(Path folder, Predicate<String> wanted) {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".class")).toList()) {
                ClassModel type = ClassFile.of().parse(file);
                if (wanted.test(type.thisClass().asInternalName())) {
                    classes.put(type.thisClass().asInternalName(), type);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        classes.forEach(this::index);
        classes.values().forEach(this::substitute);
    }

    private void index(String name, ClassModel type) {
        lineage(name)
                .distinct()
                .forEach(above ->
                        subtypes.computeIfAbsent(above, _ -> new ArrayList<>()).add(name));
        for (MethodModel method : type.methods()) {
            bodies.put(methodOf(name, method), method);
            code(method).flatMap(element -> lambda(element).stream()).forEach(lambdas::add);
        }
    }

    private void substitute(ClassModel twin) {
        annotation(twin, "TargetClass").ifPresent(annotation -> {
            var target =
                    (AnnotationValue.OfClass) annotation.elements().getFirst().value();
            for (MethodModel method : twin.methods()) {
                Method original = methodOf(internalName(target.classSymbol()), method);
                if (annotation(method, "Substitute").isPresent() && bodies.put(original, method) == null) {
                    throw new AssertionError("There is no " + original + original.descriptor() + " to substitute");
                }
            }
        });
    }

    Set<Method> methods() {
        return bodies.keySet();
    }

    /** A method of a class that was not read calls nothing. */
    List<Method> calledBy(Method caller) {
        return Stream.ofNullable(bodies.get(caller))
                .flatMap(ImageCalls::code)
                .flatMap(element -> element instanceof InvokeInstruction call
                        ? targets(call)
                        : lambda(element).stream().flatMap(made -> dispatch(made.body())))
                .distinct()
                .toList();
    }

    private Stream<Method> targets(InvokeInstruction call) {
        var named = new Method(
                call.owner().asInternalName(),
                call.name().stringValue(),
                call.type().stringValue());
        if (call.opcode() == Opcode.INVOKESTATIC || call.opcode() == Opcode.INVOKESPECIAL) {
            return Stream.of(inherited(named.owner(), named));
        }
        Stream<Method> lambdaBodies = lambdas.stream()
                .filter(lambda -> lambda.name().equals(named.name()))
                .filter(lambda -> lineage(lambda.type()).anyMatch(named.owner()::equals))
                .map(Lambda::body);
        return Stream.concat(Stream.of(named), lambdaBodies).flatMap(this::dispatch);
    }

    private Stream<Method> dispatch(Method named) {
        Stream<String> overriding = named.name().equals("<init>")
                ? Stream.empty()
                : subtypes.getOrDefault(named.owner(), List.of()).stream();
        return Stream.concat(Stream.of(named.owner()), overriding).map(type -> inherited(type, named));
    }

    private Method inherited(String type, Method named) {
        return lineage(type)
                .map(owner -> new Method(owner, named.name(), named.descriptor()))
                .filter(bodies::containsKey)
                .findFirst()
                .orElse(named);
    }

    /** The type, and then those above it. */
    private Stream<String> lineage(String name) {
        return Stream.concat(
                Stream.of(name),
                Stream.ofNullable(classes.get(name))
                        .flatMap(type -> Stream.concat(type.superclass().stream(), type.interfaces().stream()))
                        .map(ClassEntry::asInternalName)
                        .flatMap(this::lineage));
    }

    private static Optional<Lambda> lambda(CodeElement element) {
        if (element instanceof InvokeDynamicInstruction site
                && site.bootstrapMethod().owner().displayName().equals("LambdaMetafactory")
                && site.bootstrapArgs().get(1) instanceof DirectMethodHandleDesc body) {
            return Optional.of(new Lambda(
                    internalName(site.typeSymbol().returnType()),
                    site.name().stringValue(),
                    new Method(internalName(body.owner()), body.methodName(), body.lookupDescriptor())));
        }
        return Optional.empty();
    }

    private static Stream<CodeElement> code(MethodModel method) {
        return method.code().stream().flatMap(code -> code.elementStream());
    }

    private static Optional<Annotation> annotation(AttributedElement element, String name) {
        return element.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .filter(annotation -> annotation.classSymbol().displayName().equals(name))
                .findFirst();
    }

    private static Method methodOf(String owner, MethodModel method) {
        return new Method(
                owner, method.methodName().stringValue(), method.methodType().stringValue());
    }

    private static String internalName(ClassDesc type) {
        return type.descriptorString().replaceFirst("^L(.*);$", "$1");
    }
}
