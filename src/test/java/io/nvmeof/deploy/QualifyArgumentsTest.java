package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.Program;
import io.nvmeof.lab.Result;
import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QualifyArgumentsTest {
    @TempDir
    private Path folder;

    private Result qualify(String arguments) {
        return new Program(folder, Map.of(), Path.of("scripts/qualify").toAbsolutePath(), List.of(arguments.split(" ")))
                .await();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            127.0.0.1                           | ADDRESS HOST-SHELL
            localhost false                     | not the IP address of one adapter
            0.0.0.0 false                       | not the IP address of one adapter
            :: false                            | not the IP address of one adapter
            --port 65536 127.0.0.1 false        | --port must be a number from 1 to 65535
            --mib 7 127.0.0.1 false             | --mib must be a number from 8 to 16384
            --rounds 1e3 127.0.0.1 false        | --rounds must be a number
            --folder missing 127.0.0.1 false    | there is no folder missing
            --report no/report 127.0.0.1 false  | cannot make no/report
            --colour 127.0.0.1 false            | --colour
            """)
    void aWrongArgumentIsNamedAndNothingIsMade(String arguments, String message) {
        Result result = qualify(arguments);

        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains(message);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void anEarlierReportIsKept() {
        Path report = TextFiles.write(folder.resolve("report.md"), "earlier");

        assertThat(qualify("--report report.md 127.0.0.1 false").err()).contains("report.md exists");
        assertThat(report).hasContent("earlier");
    }
}
