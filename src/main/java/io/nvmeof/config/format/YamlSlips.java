package io.nvmeof.config.format;

import static io.nvmeof.config.field.ConfigException.invalid;
import static io.nvmeof.config.field.ConfigException.quote;

import io.nvmeof.config.field.ConfigException;
import io.nvmeof.config.field.Secrets;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.events.ScalarEvent;
import org.yaml.snakeyaml.scanner.ScannerException;

/** Names the slips of people who type or paste YAML, which the parser takes for something else. */
final class YamlSlips {
    private static final String ODD_SPACE = "[\\p{Zs}&&[^ ]]";
    private static final String ODD_SPACE_ADVICE =
            "has a no-break space, as pasted text often does, where YAML needs a plain space";
    private static final String COLON_ADVICE =
            "; check the indentation and the dashes, and put a value that ends in a colon, such as a key or ::, in quotes";
    private static final Pattern ODD_SPACE_IN_SYNTAX =
            Pattern.compile("^ *+-? *+%1$s|: *+%1$s|%1$s:".formatted(ODD_SPACE));
    private static final Pattern ODD_SPACE_IN_NAME = Pattern.compile(ODD_SPACE);
    private static final Pattern ODD_SPACE_IN_VALUE = Pattern.compile("(?:^-|^\\w++:)" + ODD_SPACE);
    private static final Pattern SEPARATOR = Pattern.compile("[\\s,]");

    private YamlSlips() {}

    static ConfigException at(Mark mark, String problem) {
        return invalid(
                "",
                "not valid YAML at line %d, column %d: %s"
                        .formatted(mark.getLine() + 1, mark.getColumn() + 1, problem));
    }

    static ConfigException explain(MarkedYAMLException failure, byte[] yaml) {
        Mark mark = failure.getProblemMark();
        String problem = failure.getProblem();
        int oddLine = lineWithOddSpace(yaml, mark.getLine() + 1);
        if (oddLine > 0) {
            return at(mark, problem + "; line " + oddLine + " " + ODD_SPACE_ADVICE);
        }
        // Where the scanner began the token that it could not end.
        Mark start = failure instanceof ScannerException ? failure.getContextMark() : null;
        if (start != null && (charAt(start) == '"' || charAt(start) == '\'') && charAt(mark) == 0) {
            return at(start, problem + "; a quote is never closed without a straight one of the same kind");
        }
        if (start != null && start.getLine() < mark.getLine()) {
            return at(start, problem + "; a field needs ': ' after it, and an entry of a list a dash");
        }
        return at(mark, charAt(mark) == ':' ? problem + COLON_ADVICE : problem);
    }

    /** 0 at the end of the text. */
    private static int charAt(Mark mark) {
        return mark.getPointer() < mark.getBuffer().length ? mark.getBuffer()[mark.getPointer()] : 0;
    }

    /** The first such line, counted from 1, or 0 if there is none up to {@code lastLine}. */
    private static int lineWithOddSpace(byte[] yaml, int lastLine) {
        try (BufferedReader lines = new BufferedReader(YamlText.decode(yaml))) {
            String line;
            for (int number = 1; number <= lastLine && (line = lines.readLine()) != null; number++) {
                int comment = line.indexOf('#');
                if (ODD_SPACE_IN_SYNTAX
                        .matcher(line)
                        .region(0, comment < 0 ? line.length() : comment)
                        .find()) {
                    return number;
                }
            }
            return 0;
        } catch (IOException undecodable) {
            return 0;
        }
    }

    static void checkName(ScalarEvent name) {
        // A key ends in a colon, so without quotes it is read as the name of a field.
        if (Secrets.holdsKey(name.getValue())) {
            throw invalid("", "line " + (name.getStartMark().getLine() + 1) + " " + Secrets.MISPLACED);
        }
        if (name.isPlain() && ODD_SPACE_IN_NAME.matcher(name.getValue()).find()) {
            throw at(name.getStartMark(), quote(name.getValue()) + " " + ODD_SPACE_ADVICE);
        }
    }

    /** Without quotes, a line that lacks its dash joins the line above, and so does all that follows a comma. */
    static void checkValue(String field, ScalarEvent value) {
        if (!value.isPlain()) {
            return;
        }
        String text = value.getValue();
        if (ODD_SPACE_IN_VALUE.matcher(text).find()) {
            throw at(value.getStartMark(), quote(text) + " " + ODD_SPACE_ADVICE);
        }
        if ((field.equals("hosts") || field.equals("hostNqn"))
                && SEPARATOR.matcher(text).find()) {
            boolean joined =
                    value.getStartMark().getLine() != value.getEndMark().getLine();
            String slip = joined
                    ? "goes on in the next line, where a dash is missing or out of line"
                    : "has a comma or a space";
            throw invalid(
                    "",
                    "the host %s at line %d %s; give each host a line that starts with '- ', or quote a single name"
                            .formatted(quote(text), value.getStartMark().getLine() + 1, slip));
        }
    }
}
