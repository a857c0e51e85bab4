package io.nvmeof.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import io.nvmeof.lab.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** The examples of the pages on Kubernetes, so that tests type what an operator would. */
final class Manual {
    static final String TEXT =
            TextFiles.read(Path.of("docs/kubernetes.md")) + TextFiles.read(Path.of("docs/claims.md"));

    private static final Pattern BLOCK = Pattern.compile("(?ms)^```\\w+\n(.*?)^```$");

    private Manual() {}

    /** The code blocks between this heading and the next. */
    static List<String> blocks(String heading) {
        String[] parts = TEXT.split("(?m)^#+ " + Pattern.quote(heading) + "$", 2);
        assertThat(parts).as("the manual has the heading " + heading).hasSize(2);
        return BLOCK.matcher(parts[1].split("(?m)^##+ ", 2)[0])
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    static String block(String heading) {
        return blocks(heading).getFirst();
    }
}
