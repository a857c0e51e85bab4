package io.nvmeof.config.format;

import io.nvmeof.config.field.Limits;
import java.io.ByteArrayInputStream;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.parser.Parser;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.reader.UnicodeReader;
import org.yaml.snakeyaml.scanner.Constant;
import org.yaml.snakeyaml.scanner.ScannerImpl;

/** Feeds SnakeYAML's parser, and bounds the two things that it gathers before it gives an event. */
final class YamlText {
    private static final int MAX_DIRECTIVES = 16;

    private final StreamReader stream;

    private YamlText(byte[] yaml) {
        stream = new StreamReader(new BoundedLookAhead(decode(yaml)));
    }

    static Reader decode(byte[] yaml) {
        return new UnicodeReader(new ByteArrayInputStream(yaml));
    }

    static Parser parser(byte[] yaml) {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(Limits.DOCUMENT_BYTES);
        return new ParserImpl(new ScannerImpl(new YamlText(yaml).stream, options));
    }

    /** The scanner copies all of an unfinished comment or word for each KiB that it reads, which takes quadratic time. */
    private final class BoundedLookAhead extends FilterReader {
        private long codePoints;
        private int directives;
        private char last = '\n';

        BoundedLookAhead(Reader text) {
            super(text);
        }

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            DocumentSize.check(
                    codePoints - stream.getIndex(),
                    Limits.VALUE_CHARS,
                    "characters in one comment or value, at line " + (stream.getLine() + 1));
            // The caller needs room for the second half of a surrogate pair, and leaves none itself.
            int count = super.read(buffer, offset, Math.max(1, length - 1));
            for (int i = 0; i < count; i++) {
                char next = buffer[offset + i];
                codePoints += Character.isLowSurrogate(next) ? 0 : 1;
                if (next == '%' && Constant.NULL_OR_LINEBR.has(last)) {
                    DocumentSize.check(++directives, MAX_DIRECTIVES, "directives");
                }
                last = next;
            }
            return count;
        }
    }
}
