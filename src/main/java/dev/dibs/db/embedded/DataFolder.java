package dev.dibs.db.embedded;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The embedded server's folder, held by one process at a time. The lock dies with its holder. */
final class DataFolder implements AutoCloseable {
  /** Closing any channel on a file drops the process's lock on it, so never open a second. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path root;
  private final FileChannel lock;

  private DataFolder(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  static DataFolder acquire(Path path) throws IOException {
    // PostgreSQL's programs start each other through a shell, by their path in double quotes.
    if (path.toAbsolutePath().toString().chars().anyMatch(c -> "$`\"\n".indexOf(c) >= 0)) {
      throw new IOException("its path holds one of $ ` \" or a line break");
    }
    Path root = Files.createDirectories(path).toRealPath();
    if (!HELD_HERE.add(root)) {
      throw inUse(root);
    }
    try {
      return new DataFolder(root, lock(root));
    } catch (IOException | RuntimeException e) {
      HELD_HERE.remove(root);
      throw e;
    }
  }

  private static FileChannel lock(Path root) throws IOException {
    var channel =
        FileChannel.open(root.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    try {
      if (channel.tryLock() != null) {
        return channel;
      }
    } catch (OverlappingFileLockException heldByAnotherClassLoader) {
      // Reported below, like a lock that another process holds.
    }
    channel.close();
    throw inUse(root);
  }

  private static IllegalStateException inUse(Path root) {
    return new IllegalStateException(
        "The data folder "
            + root
            + " is in use by another Dibs. Stop that one, set DIBS_DATA to another folder, or"
            + " share its database by setting DATABASE_URL to the URL in "
            + root.resolve("database-url"));
  }

  boolean isHeld() {
    return lock.isOpen();
  }

  Path root() {
    return root;
  }

  Path programs() {
    return root.resolve("postgres");
  }

  Path bin() {
    return programs().resolve("bin");
  }

  Path cluster() {
    return root.resolve("data");
  }

  /** Durably writes a file that only its owner can read. */
  void writeSecret(String name, String text) throws IOException {
    Path file = root.resolve(name);
    Files.deleteIfExists(file);
    FileAttribute<?>[] ownerOnly =
        root.getFileSystem().supportedFileAttributeViews().contains("posix")
            ? new FileAttribute<?>[] {
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"))
            }
            : new FileAttribute<?>[0];
    var options = Set.of(StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try (var channel = FileChannel.open(file, options, ownerOnly)) {
      channel.write(ByteBuffer.wrap((text + "\n").getBytes(StandardCharsets.UTF_8)));
      channel.force(true);
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
    HELD_HERE.remove(root);
  }
}
