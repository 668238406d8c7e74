package dev.weft.protocols.http;

import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/**
 * HTTP's own compression, in the order in which it is preferred. Unlike Netty's decoders, these
 * streams fail on truncated data.
 */
enum ContentCoding {
  ZSTD,
  LZ4,
  GZIP,
  DEFLATE;

  private static final int BUFFER_BYTES = 64 << 10;

  String token() {
    return name().toLowerCase(Locale.ROOT);
  }

  InputStream decode(InputStream body) throws IOException {
    return switch (this) {
      case ZSTD -> new ZstdInputStream(body);
      // Python's frames have blocks that depend on each other, which lz4-java refuses.
      case LZ4 ->
          new FramedLZ4CompressorInputStream(new BufferedInputStream(body, BUFFER_BYTES), true);
      case GZIP -> new GZIPInputStream(body, BUFFER_BYTES);
      case DEFLATE -> new InflaterInputStream(body);
    };
  }

  OutputStream encode(OutputStream body) throws IOException {
    return switch (this) {
      case ZSTD -> new ZstdOutputStream(body);
      case LZ4 -> new LZ4FrameOutputStream(body, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB);
      case GZIP -> new GZIPOutputStream(body, BUFFER_BYTES);
      case DEFLATE -> new DeflaterOutputStream(body);
    };
  }
}
