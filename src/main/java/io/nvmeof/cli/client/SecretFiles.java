package io.nvmeof.cli.client;

import io.nvmeof.config.field.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Tokens and keys come from files, since arguments show in every process list. */
public final class SecretFiles {
    private static final int MOST_BYTES = 64 << 10;

    private SecretFiles() {}

    /** The first line that is neither blank nor a comment. The file {@code -} is the standard input. */
    public static String read(Path file) {
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            return Secrets.linesOf(in.readNBytes(MOST_BYTES)).stream()
                    .findFirst()
                    .orElseThrow(() -> Failure.usage(file + " is empty"));
        } catch (IOException e) {
            // A bare word may be the secret itself.
            throw file.getParent() == null && e instanceof NoSuchFileException
                    ? Failure.usage("there is no such file; the option takes the name of a file, and not the secret")
                    : Failure.ofFile("read", file, e);
        }
    }
}
