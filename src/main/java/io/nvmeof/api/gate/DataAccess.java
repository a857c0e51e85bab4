package io.nvmeof.api.gate;

import static io.nvmeof.config.field.ConfigException.conflict;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What a token may do beyond configuring the target.
 *
 * @param volumeData whether it may read and replace the data of volumes
 * @param backupKeyFile has the passphrase for backups of the configuration
 */
public record DataAccess(boolean volumeData, Optional<Path> backupKeyFile) {
    private static final int LEAST_PASSPHRASE_CHARS = 16;

    /** It is read at each use, in the form of a token file. */
    public String backupPassphrase() {
        Path file = backupKeyFile.orElseThrow(() -> conflict(
                "a backup holds keys, and so is encrypted; set NVMEOF_BACKUP_KEY_FILE to a file with a passphrase"));
        try {
            List<String> lines = Tokens.read(file);
            if (lines.size() > 1 || lines.getFirst().length() < LEAST_PASSPHRASE_CHARS) {
                throw conflict("it must have one line, of at least " + LEAST_PASSPHRASE_CHARS + " characters");
            }
            return lines.getFirst();
        } catch (IOException | ConfigException e) {
            throw conflict("cannot use the passphrase in " + file + ": " + IoErrors.reason(e));
        }
    }
}
