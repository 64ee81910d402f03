package io.dovetail.shuffle;

import io.dovetail.compat.Scala;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * Writes the blocks of a shuffle as they are, each after its length, and leaves their keys out.
 * Kryo would copy them through a buffer, and be set up again in every task.
 */
final class BlockSerializer extends Serializer implements Serializable {
  private static final long serialVersionUID = 1;

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  @Override
  public SerializerInstance newInstance() {
    return new SerializerInstance() {
      @Override
      public SerializationStream serializeStream(OutputStream out) {
        return new Output(new DataOutputStream(out));
      }

      @Override
      public DeserializationStream deserializeStream(InputStream in) {
        return new Input(new DataInputStream(in));
      }

      @Override
      public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
        throw createUnsupportedError();
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
        throw createUnsupportedError();
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
        throw createUnsupportedError();
      }
    };
  }

  private static RuntimeException createUnsupportedError() {
    return new UnsupportedOperationException("A shuffle streams only keys and values");
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  /** Spark catches these undeclared: the end of a stream, and a failed fetch. */
  private static <T> T callUnchecked(Call<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw Scala.raise(e);
    }
  }

  private static final class Output extends SerializationStream {
    private final DataOutputStream out;

    Output(DataOutputStream out) {
      this.out = out;
    }

    @Override
    public <T> SerializationStream writeKey(T partition, ClassTag<T> type) {
      return this;
    }

    @Override
    public <T> SerializationStream writeObject(T block, ClassTag<T> type) {
      return callUnchecked(() -> {
        out.writeInt(((byte[]) block).length);
        out.write((byte[]) block);
        return this;
      });
    }

    @Override
    public void flush() {
      callUnchecked(() -> {
        out.flush();
        return this;
      });
    }

    @Override
    public void close() {
      callUnchecked(() -> {
        out.close();
        return this;
      });
    }
  }

  @SuppressWarnings("unchecked")
  private static final class Input extends DeserializationStream {
    private final DataInputStream in;

    Input(DataInputStream in) {
      this.in = in;
    }

    @Override
    public <T> T readKey(ClassTag<T> type) {
      return (T) Integer.valueOf(0);
    }

    @Override
    public <T> T readObject(ClassTag<T> type) {
      return (T)
          callUnchecked(() -> {
            int length = in.readInt();
            byte[] block = new byte[length];
            // Spark would take an EOFException for the end of the stream.
            if (in.readNBytes(block, 0, length) < length) {
              throw new IOException("A shuffled block ends early");
            }
            return block;
          });
    }

    @Override
    public void close() {
      callUnchecked(() -> {
        in.close();
        return this;
      });
    }
  }
}
