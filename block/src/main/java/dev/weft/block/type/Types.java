package dev.weft.block.type;

/** Constants for the common types. */
public final class Types {
  public static final Type BOOL = new Type.Bool();
  public static final Type INT8 = new Type.Int(8, true);
  public static final Type INT16 = new Type.Int(16, true);
  public static final Type INT32 = new Type.Int(32, true);
  public static final Type INT64 = new Type.Int(64, true);
  public static final Type UINT8 = new Type.Int(8, false);
  public static final Type UINT16 = new Type.Int(16, false);
  public static final Type UINT32 = new Type.Int(32, false);
  public static final Type UINT64 = new Type.Int(64, false);
  public static final Type FLOAT32 = new Type.Floating(32);
  public static final Type FLOAT64 = new Type.Floating(64);
  public static final Type STRING = new Type.Text();
  public static final Type DATE = new Type.Date();
  public static final Type DATE32 = new Type.Date32();
  public static final Type NOTHING = new Type.Nothing();

  private Types() {}
}
