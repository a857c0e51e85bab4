package io.nvmeof.cli.volume;

import io.nvmeof.cli.client.Client;
import io.nvmeof.cli.client.Failure;
import io.nvmeof.cli.client.Node;
import io.nvmeof.cli.client.WholeFile;
import io.nvmeof.cli.command.Task;
import io.nvmeof.cli.output.ProgressBar;
import io.nvmeof.cli.output.Units;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "backup", description = "Save a volume or a snapshot as it is now, also while hosts write.")
public final class BackupCommand extends Task {
    private static final int PIECE_BYTES = 256 << 10;

    @Parameters(index = "0", paramLabel = "NAME[@SNAPSHOT]")
    String name = "";

    @Parameters(
            index = "1",
            paramLabel = "FILE",
            description = "NAME.tar gets an archive with a checksum and no holes, and any other a raw image.")
    Path file = Path.of("");

    @Option(names = "--force", description = "Replace the file.")
    boolean force;

    @Override
    protected void run() {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)
                && !(force && Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))) {
            throw Failure.refused(file + " exists; --force replaces a plain file");
        }
        ImageName image = ImageName.parse(name);
        Images.requireFinished(api().get(Client.path("volumes", image.volume())));
        try (WholeFile out = new WholeFile(file)) {
            Client.Download data =
                    api().download(image.path() + "/data" + (ImageFile.isArchive(file) ? "?format=tar" : ""));
            save(data, out.channel());
            out.commit();
            terminal()
                    .result(
                            Node.object()
                                    .with("source", name)
                                    .with("file", file.toString())
                                    .with("bytes", data.length()),
                            name + " is saved in " + file + ", " + Units.bytes(data.length()) + ".");
        } catch (IOException e) {
            throw Failure.ofFile("back up to", file, e);
        }
    }

    /** Zeros become holes. */
    private void save(Client.Download data, FileChannel out) throws IOException {
        byte[] piece = new byte[PIECE_BYTES];
        byte[] zeros = new byte[PIECE_BYTES];
        try (InputStream in = data.bytes();
                ProgressBar bar = terminal().progress("Saving " + name)) {
            for (long done = 0; done < data.length(); ) {
                bar.show(done, data.length());
                int bytes = in.readNBytes(piece, 0, PIECE_BYTES);
                if (bytes == 0) {
                    throw new EOFException("the target has broken off; its events have the cause");
                }
                if (done + bytes == data.length() || !Arrays.equals(piece, 0, bytes, zeros, 0, bytes)) {
                    Channels.newOutputStream(out.position(done)).write(piece, 0, bytes);
                }
                done += bytes;
            }
        }
    }
}
