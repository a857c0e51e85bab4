package io.nvmeof.config.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JsonParser;
import io.nvmeof.config.format.Documents;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A stored file that takes a small change without being written again. One thread at a time may use it.
 *
 * <p>A small file is a {@link SealedJson} document and no more. A large one has the next version: a header, the document,
 * a line for each amendment, and spaces for those to come. The header says how many bytes after it count, and has their
 * checksum. It is overwritten only once an amendment is durable, and lies in one sector. So what a crash cuts short does
 * not count, damage to what counts is always noticed, and a copy that is read from the start is whole.
 */
final class JournaledFile<D, A> {
    /** Below this, writing the whole file costs about the same. */
    static final int SMALL_BYTES = 32 << 10;

    private static final int BYTES_PER_BYTE_OF_ROOM = 4;
    private static final Pattern BYTES_IN_HEADER = Pattern.compile("\"bytes\":\"([0-7][0-9a-f]{7})\"");

    private final StateFolder folder;
    private final Path path;
    private final int version;
    private final Class<D> documentType;
    private final Class<A> amendmentType;

    /** Of the bytes that count. */
    private final CRC32C crc = new CRC32C();

    private int countingBytes;

    /** Zero unless the last write was this object's, and ended well. */
    private int roomBytes;

    /** @param documentVersion the newest of the document's */
    JournaledFile(StateFolder folder, String name, int documentVersion, Class<D> documentType, Class<A> amendmentType) {
        this.folder = folder;
        this.documentType = documentType;
        this.amendmentType = amendmentType;
        path = folder.file(name);
        version = documentVersion + 1;
    }

    /**
     * Returns nothing if there is no file. Refuses one that is damaged or newer.
     *
     * @param remedy what an operator can do about damage
     */
    Optional<Amended<D, A>> read(String remedy) {
        return SealedJson.read(
                path,
                version,
                remedy,
                (bytes, found) -> hasHeader(bytes, found)
                        ? parse(bytes, found)
                        : SealedJson.unseal(bytes, documentType).map(document -> new Amended<>(document, List.of())));
    }

    private static boolean hasHeader(byte[] bytes, int found) {
        return new String(bytes, 0, Math.min(bytes.length, header(found, 0, 0).length), US_ASCII)
                .contains("\"bytes\":");
    }

    private Optional<Amended<D, A>> parse(byte[] bytes, int foundVersion) throws IOException {
        int start = header(foundVersion, 0, 0).length;
        Matcher stated = BYTES_IN_HEADER.matcher(new String(bytes, 0, Math.min(start, bytes.length), US_ASCII));
        int length = stated.find() ? HexFormat.fromHexDigits(stated.group(1)) : Integer.MAX_VALUE;
        if (length > bytes.length - start) {
            return Optional.empty();
        }
        CRC32C found = new CRC32C();
        found.update(bytes, start, length);
        if (!Arrays.equals(bytes, 0, start, header(foundVersion, length, found.getValue()), 0, start)) {
            return Optional.empty();
        }
        try (JsonParser parser = SealedJson.MAPPER.createParser(bytes, start, length)) {
            D document = parser.readValueAs(documentType);
            List<A> amendments = new ArrayList<>();
            while (parser.nextToken() != null) {
                amendments.add(parser.readValueAs(amendmentType));
            }
            return Optional.of(new Amended<>(document, amendments));
        }
    }

    /** @param document is given the new file, which is still empty */
    void replace(Function<Path, SealedJson> document) throws IOException {
        try {
            folder.replace(path, staging -> framed(document.apply(staging).sealed()));
        } catch (IOException | RuntimeException | Error e) {
            roomBytes = 0;
            throw e;
        }
    }

    private List<byte[]> framed(List<byte[]> document) {
        countingBytes = document.stream().mapToInt(piece -> piece.length).sum();
        roomBytes = countingBytes < SMALL_BYTES ? 0 : countingBytes / BYTES_PER_BYTE_OF_ROOM;
        if (roomBytes == 0) {
            return document;
        }
        crc.reset();
        document.forEach(crc::update);
        List<byte[]> pieces = new ArrayList<>(document);
        pieces.addFirst(header(version, countingBytes, crc.getValue()));
        pieces.add(" ".repeat(roomBytes).getBytes(US_ASCII));
        return pieces;
    }

    /** Returns once the amendment is durable. Returns false, having written nothing, if the file must be replaced. */
    boolean amend(A amendment) throws IOException {
        int room = roomBytes;
        if (room == 0) {
            return false;
        }
        roomBytes = 0;
        byte[] json = Documents.bytes(amendment);
        byte[] line = Arrays.copyOf(json, json.length + 1);
        line[json.length] = '\n';
        if (line.length > room) {
            return false;
        }
        byte[] old = header(version, countingBytes, crc.getValue());
        long end = (long) old.length + countingBytes;
        crc.update(line);
        countingBytes += line.length;
        if (!folder.amend(path, old, end, line, header(version, countingBytes, crc.getValue()))) {
            return false;
        }
        roomBytes = room - line.length;
        return true;
    }

    private static byte[] header(int version, int bytes, long checksum) {
        return String.format(
                        Locale.ROOT,
                        "{\"version\":%d,\"bytes\":\"%08x\",\"crc32c\":\"%08x\"}\n",
                        version,
                        bytes,
                        checksum)
                .getBytes(US_ASCII);
    }
}
