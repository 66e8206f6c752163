import java.util.ArrayList;
import java.util.List;

/** Three ways to be slow, each on a thread of its own. The argument is how long each goes on, in ms. */
public class Shapes {
  interface Shape { int sides(); }
  record Triangle() implements Shape { public int sides() { return 3; } }
  record Square() implements Shape { public int sides() { return 4; } }
  record Pentagon() implements Shape { public int sides() { return 5; } }
  record Hexagon() implements Shape { public int sides() { return 6; } }

  static volatile long sink;

  static void countSides(Shape[] shapes) {
    long sides = 0;
    for (Shape shape : shapes) {
      sides += shape.sides(); // megamorphic
    }
    sink = sides;
  }

  static long scramble(long seed) {
    return (seed * 6364136223846793005L + 1) % (seed >>> 40 | 3) ^ seed * 31 + 7; // inlined
  }

  static void scrambleAll() {
    long seed = sink;
    for (int i = 0; i < 10_000; i++) seed = scramble(seed);
    sink = seed;
  }

  static void hoard(List<int[]> kept) {
    for (int i = 0; i < 10_000; i++) {
      if (kept.size() < 200_000) kept.add(new int[32]);
      else kept.set(Math.floorMod(++sink * 7919, kept.size()), new int[32]);
    }
  }

  static void repeat(String name, long millis, Runnable work) throws InterruptedException {
    long end = System.currentTimeMillis() + millis;
    Thread thread = new Thread(() -> { while (System.currentTimeMillis() < end) work.run(); }, name);
    thread.start();
    thread.join();
  }

  public static void main(String[] arguments) throws InterruptedException {
    long millis = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1000;
    Shape[] kinds = {new Triangle(), new Square(), new Pentagon(), new Hexagon()};
    Shape[] shapes = new Shape[10_000];
    for (int i = 0; i < shapes.length; i++) shapes[i] = kinds[i % kinds.length];
    List<int[]> kept = new ArrayList<>();
    repeat("counter", millis, () -> countSides(shapes));
    repeat("scrambler", millis, Shapes::scrambleAll);
    repeat("hoarder", millis, () -> hoard(kept));
  }
}
