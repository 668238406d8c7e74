package dev.weft.storage.move;

import com.google.common.base.Stopwatch;
import com.google.common.io.MoreFiles;
import dev.weft.block.error.ErrorCode;
import dev.weft.block.error.WeftException;
import dev.weft.catalog.BucketTables;
import dev.weft.plan.message.MoveReply;
import dev.weft.plan.message.MoveRequest;
import dev.weft.plan.message.NodeAddress;
import dev.weft.plan.message.Reply;
import dev.weft.shuffle.Messenger;
import dev.weft.storage.parts.Part;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Downloads parts from other nodes' disks. They are cached by their digests, so a move that is
 * retried, or that began while inserts went on, copies only what is new.
 */
final class PartDownloads {
  private static final Logger LOG = LoggerFactory.getLogger(PartDownloads.class);
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  /** How long a downloaded part is kept after a move last asked for it. */
  private static final Duration KEPT = Duration.ofMinutes(30);

  /** A part that has been copied. */
  private record Fetched(String name, Path source, Set<String> files) implements Part.Writer {
    @Override
    public void writeTo(Path folder) throws IOException {
      for (String file : files) {
        MoreFiles.createParentDirectories(folder.resolve(file));
        Files.createLink(folder.resolve(file), source.resolve(file));
      }
    }
  }

  private final Messenger messenger;
  private final Path folder;
  private final AtomicLong copied = new AtomicLong();
  private final Stopwatch idle = Stopwatch.createStarted();

  PartDownloads(Messenger messenger, Path folder) {
    this.messenger = messenger;
    this.folder = folder;
  }

  /** Downloads the sources' parts, and returns the number of bytes that were not yet cached. */
  synchronized long fetchAll(List<MoveRequest.Source> sources) {
    long before = copied.get();
    sources.forEach(this::fetch);
    return copied.get() - before;
  }

  synchronized List<? extends Part.Writer> fetch(MoveRequest.Source source) {
    NodeAddress node = source.address();
    if (node == null) {
      throw new WeftException(ErrorCode.NETWORK_ERROR, source.node() + " is down");
    }
    MoveReply.Offered offered = ask(node, new MoveRequest.Offer(source.tableId(), source.bucket()));
    List<Fetched> parts = new ArrayList<>();
    try {
      for (MoveReply.OfferedPart part : offered.parts()) {
        Path whole =
            folder.resolve(
                BucketTables.name(source.tableId(), source.bucket())
                    + "-"
                    + part.name()
                    + "-"
                    + part.digest());
        if (!Files.exists(whole)) {
          Path partial = folder.resolve("partial");
          remove(partial);
          for (Map.Entry<String, Long> file : part.files().entrySet()) {
            copy(
                node,
                new MoveRequest.Read(offered.offer(), part.name(), file.getKey(), 0),
                file.getValue(),
                partial.resolve(file.getKey()));
          }
          Files.move(partial, whole);
        }
        parts.add(new Fetched(part.name(), whole, part.files().keySet()));
      }
    } catch (IOException failure) {
      throw Part.failed(failure);
    }
    idle.reset().start();
    return parts;
  }

  private void copy(NodeAddress node, MoveRequest.Read file, long size, Path target)
      throws IOException {
    MoreFiles.createParentDirectories(target);
    try (FileOutputStream output = new FileOutputStream(target.toFile())) {
      for (long offset = 0; offset < size; ) {
        byte[] bytes =
            ask(node, new MoveRequest.Read(file.offer(), file.part(), file.file(), offset)).bytes();
        if (bytes.length == 0) {
          throw new EOFException(file.file());
        }
        output.write(bytes);
        offset += bytes.length;
      }
      output.getFD().sync();
    }
    copied.addAndGet(size);
  }

  <R extends Reply> R ask(NodeAddress node, MoveRequest<R> request) {
    try {
      return messenger.send(node, request).orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    } catch (CompletionException failure) {
      throw failure.getCause() instanceof TimeoutException
          ? new WeftException(ErrorCode.NETWORK_ERROR, node.name() + " does not answer")
          : WeftException.from(failure);
    }
  }

  synchronized void clear() {
    remove(folder);
  }

  synchronized void sweep() {
    if (idle.elapsed().compareTo(KEPT) > 0) {
      clear();
    }
  }

  static void remove(Path folder) {
    try {
      if (Files.exists(folder)) {
        MoreFiles.deleteRecursively(folder);
      }
    } catch (IOException failure) {
      LOG.warn("Cannot remove {}: {}", folder, failure.toString());
    }
  }
}
