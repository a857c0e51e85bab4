package io.nvmeof.events;

/** Text from users and hosts, on its way into the log. */
public final class LogText {
    private LogText() {}

    /** Spells out every character that could end a line, steer a terminal or reorder the text. */
    public static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    escaped.append("\\u%04x".formatted(c));
                default -> escaped.appendCodePoint(c);
            }
        });
        return escaped.toString();
    }
}
