package io.nvmeof.cli.output;

import io.nvmeof.cli.client.Node;
import io.nvmeof.events.LogText;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Where a command writes. Results go to {@code out}, and all else to {@code err}. Text from hosts and users cannot steer
 * the terminal.
 *
 * @param json whether results are for a program
 * @param interactive whether a person is watching
 */
public record Terminal(PrintWriter out, PrintWriter err, boolean json, boolean interactive) {
    /** Prints the value for a program, or else has it shown to a person. */
    public void result(Node value, Runnable forPeople) {
        if (json) {
            out.println(value.json());
        } else {
            forPeople.run();
        }
        out.flush();
    }

    public void result(Node value, String sentence) {
        result(value, () -> line(sentence));
    }

    /** For a person, the items as a {@link #table}. */
    public void result(Node value, String headings, List<Node> items, Function<Node, List<String>> cells) {
        result(value, () -> table(headings, items, cells));
    }

    public void line(String text) {
        out.println(LogText.escape(text));
    }

    public void note(String text) {
        err.println(LogText.escape(text));
        err.flush();
    }

    public void clear() {
        if (interactive && !json) {
            out.print("\033[H\033[2J");
        }
    }

    /** @param headings separated by spaces */
    public <T> void table(String headings, List<T> items, Function<T, List<String>> cells) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(headings.split(" ")));
        items.forEach(item -> rows.add(cells.apply(item).stream()
                .map(cell -> cell.isEmpty() ? "-" : LogText.escape(cell))
                .toList()));
        int[] widths = new int[rows.getFirst().size()];
        rows.forEach(row -> Arrays.setAll(
                widths, column -> Math.max(widths[column], row.get(column).length())));
        for (List<String> row : rows) {
            StringBuilder text = new StringBuilder();
            for (int column = 0; column < widths.length - 1; column++) {
                text.append(row.get(column))
                        .repeat(' ', widths[column] - row.get(column).length() + 2);
            }
            out.println(text.append(row.getLast()));
        }
    }

    public ProgressBar progress(String label) {
        return new ProgressBar(interactive ? err : new PrintWriter(Writer.nullWriter()), LogText.escape(label));
    }
}
