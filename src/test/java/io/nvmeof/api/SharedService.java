package io.nvmeof.api;

import io.nvmeof.config.Folders;
import io.nvmeof.lab.LocalService;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** The one process that serves every {@link ApiTest} of a run. JUnit closes it at the end. */
record SharedService(LocalService service, Path folder, Path volumes) implements AutoCloseable {
    static final class Resolver implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == SharedService.class;
        }

        @Override
        public SharedService resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(SharedService.class, _ -> start(), SharedService.class);
        }
    }

    private static SharedService start() {
        try {
            Path folder = Files.createTempDirectory("api");
            Path volumes = Files.createDirectory(folder.resolve("disks"));
            Path tokens = Files.writeString(folder.resolve("tokens"), "first\n");
            LocalService service = new LocalService(folder);
            service.with("NVMEOF_STORAGE_ROOTS", volumes + " , " + service.stateFolder())
                    .with("NVMEOF_API_TOKEN_FILE", tokens.toString())
                    .with("NVMEOF_MEMORY_BACKEND_LIMIT", "1GiB")
                    .with("LC_ALL", "C.UTF-8");
            try {
                return new SharedService(service.start(), folder, volumes);
            } catch (RuntimeException e) {
                service.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        service.close();
        Folders.delete(folder);
    }
}
