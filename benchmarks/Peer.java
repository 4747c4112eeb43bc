import com.yahoo.labs.samoa.instances.Instance;
import java.io.PrintWriter;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import moa.classifiers.Classifier;
import moa.classifiers.core.driftdetection.ADWIN;
import moa.classifiers.core.driftdetection.ChangeDetector;
import moa.core.Utils;
import moa.options.ClassOption;
import moa.options.OptionHandler;
import moa.streams.ArffFileStream;
import moa.streams.InstanceStream;
import weka.classifiers.trees.J48;

/** Calls the real MOA and Weka for the tests and benchmarks. peer.py starts it. */
public class Peer {
    public static void main(String[] arguments) throws Exception {
        try (PrintWriter out = new PrintWriter(arguments[2])) {
            if (arguments[0].equals("adwin")) {
                watch(Path.of(arguments[1]), out);
            } else if (arguments[0].equals("detect")) {
                detect(Path.of(arguments[1]), arguments[3], out);
            } else if (arguments[0].equals("j48")) {
                classify(arguments[1], arguments[3], out);
            } else if (arguments[0].equals("arff")) {
                writeAndLoad(Path.of(arguments[1]), Integer.parseInt(arguments[3]), out);
            } else if (arguments[0].equals("generate")) {
                generate(Path.of(arguments[1]), Integer.parseInt(arguments[3]), out);
            } else if (arguments[0].equals("votes")) {
                vote(arguments[1], arguments[3], out);
            } else {
                learn(arguments[1], arguments[3], Integer.parseInt(arguments[4]), out);
            }
        }
    }

    /** For each number in the file: whether ADWIN cut its window, and the width after it. */
    static void watch(Path numbers, PrintWriter out) throws Exception {
        ADWIN window = new ADWIN();
        for (String line : Files.readAllLines(numbers)) {
            out.println((window.setInput(Double.parseDouble(line)) ? 1 : 0) + " " + window.getWidth());
        }
    }

    /** For each number in the file: 2 for an alarm, 1 for a warning, and otherwise 0. */
    static void detect(Path numbers, String described, PrintWriter out) throws Exception {
        ChangeDetector detector = (ChangeDetector) ClassOption.cliStringToObject(described, ChangeDetector.class, null);
        detector.prepareForUse();
        for (String line : Files.readAllLines(numbers)) {
            detector.input(Double.parseDouble(line));
            out.println(detector.getChange() ? 2 : detector.getWarningZone() ? 1 : 0);
        }
    }

    /** Weka's J48, fitted on the rows between each pair of the given bounds, on all the rows. */
    static void classify(String arff, String bounds, PrintWriter out) throws Exception {
        weka.core.Instances rows = new weka.core.Instances(Files.newBufferedReader(Path.of(arff)));
        rows.setClassIndex(rows.numAttributes() - 1);
        String[] edges = bounds.split(",");
        for (int i = 1; i < edges.length; i++) {
            int start = Integer.parseInt(edges[i - 1]);
            J48 tree = new J48();
            tree.buildClassifier(new weka.core.Instances(rows, start, Integer.parseInt(edges[i]) - start));
            for (weka.core.Instance row : rows) {
                out.println((int) tree.classifyInstance(row));
            }
        }
    }

    /** Has Weka write seeded random files into the folder. Each line is what it loads from one. */
    static void writeAndLoad(Path folder, int files, PrintWriter out) throws Exception {
        for (int seed = 0; seed < files; seed++) {
            Path file = folder.resolve(seed + ".arff");
            Files.writeString(file, randomTable(new Random(seed)).toString());
            weka.core.Instances rows = new weka.core.Instances(Files.newBufferedReader(file));
            List<Object> columns = new ArrayList<>();
            for (int j = 0; j < rows.numAttributes(); j++) {
                List<Object> texts = new ArrayList<>(List.of(codes(rows.attribute(j).name())));
                for (int v = 0; v < rows.attribute(j).numValues(); v++) {
                    texts.add(codes(rows.attribute(j).value(v)));
                }
                columns.add(List.of(texts, Arrays.toString(rows.attributeToDoubleArray(j))));
            }
            out.println(columns);
        }
    }

    static weka.core.Instances randomTable(Random random) {
        ArrayList<weka.core.Attribute> columns = new ArrayList<>();
        for (int j = 0, width = 2 + random.nextInt(5); j < width; j++) {
            Set<String> values = new LinkedHashSet<>();
            for (int v = j == width - 1 || random.nextBoolean() ? 6 : 0; v > 0; v--) {
                values.add(awkwardText(random));
            }
            String name = awkwardText(random) + j;
            columns.add(values.isEmpty() ? new weka.core.Attribute(name) : new weka.core.Attribute(name, new ArrayList<>(values)));
        }
        weka.core.Instances rows = new weka.core.Instances(awkwardText(random), columns, 0);
        for (int i = 0; i < 30; i++) {
            double[] cells = new double[columns.size()];
            for (int j = 0; j < cells.length; j++) {
                int values = columns.get(j).numValues();
                double cell = values > 0 ? random.nextInt(values) : random.nextInt(3) * random.nextGaussian() * 1e3;
                cells[j] = i > 0 && random.nextInt(10) == 0 ? Double.NaN : cell;
            }
            double weight = random.nextInt(5) == 0 ? 0.5 : 1;
            rows.add(random.nextBoolean() ? new weka.core.DenseInstance(weight, cells) : new weka.core.SparseInstance(weight, cells));
        }
        return rows;
    }

    static String awkwardText(Random random) {
        String letters = "abtn0 ,'\"\\%{}?@\t\n\r\u00e9\u9ad8";
        StringBuilder text = new StringBuilder();
        for (int length = random.nextInt(4); length > 0; length--) {
            text.append(letters.charAt(random.nextInt(letters.length())));
        }
        return text.toString();
    }

    static String codes(String text) {
        return Arrays.toString(text.codePoints().toArray());
    }

    /** So many rows of each generator that a line of the file describes. */
    static void generate(Path generators, int rows, PrintWriter out) throws Exception {
        for (String line : Files.readAllLines(generators)) {
            InstanceStream stream = (InstanceStream) ClassOption.cliStringToObject(line, InstanceStream.class, null);
            ((OptionHandler) stream).prepareForUse();
            for (int i = 0; i < rows; i++) {
                out.println(Arrays.toString(stream.nextInstance().getData().toDoubleArray()));
            }
        }
    }

    /** A line of votes for each row. MOA leaves out the last classes if it has not seen them. */
    static void vote(String arff, String learner, PrintWriter out) throws Exception {
        ArffFileStream stream = new ArffFileStream(arff, -1);
        Classifier model = untrained(learner, stream);
        while (stream.hasMoreInstances()) {
            Instance row = stream.nextInstance().getData();
            out.println(Arrays.toString(Arrays.copyOf(model.getVotesForInstance(row), row.numClasses())));
            model.trainOnInstance(row);
        }
    }

    static Classifier untrained(String learner, ArffFileStream stream) throws Exception {
        Classifier model = (Classifier) ClassOption.cliStringToObject(learner, Classifier.class, null);
        model.setModelContext(stream.getHeader());
        ((OptionHandler) model).prepareForUse();
        if (learner.startsWith("lazy.SAMkNN")) {
            // It takes its memories from the header, and seeds its k-means from the clock.
            model.setModelContext(stream.getHeader());
            for (Field field : model.getClass().getDeclaredFields()) {
                if (field.getType() == Random.class) {
                    field.setAccessible(true);
                    field.set(model, new Random(1));
                }
            }
        }
        return model;
    }

    /** For each learner, its loop's CPU seconds and then its predictions. Loading and warming up are not timed. */
    static void learn(String arff, String learners, int warmingRows, PrintWriter out) throws Exception {
        ArffFileStream stream = new ArffFileStream(arff, -1);
        List<Instance> rows = new ArrayList<>();
        while (stream.hasMoreInstances()) {
            rows.add(stream.nextInstance().getData());
        }
        int[] predictions = new int[rows.size()];
        for (String learner : learners.split(";")) {
            long began = 0;
            for (int count : new int[] {Math.min(warmingRows, rows.size()), rows.size()}) {
                Classifier model = untrained(learner, stream);
                began = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
                for (int i = 0; i < count; i++) {
                    predictions[i] = Utils.maxIndex(model.getVotesForInstance(rows.get(i)));
                    model.trainOnInstance(rows.get(i));
                }
            }
            out.println((ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - began) / 1e9);
            for (int prediction : predictions) {
                out.println(prediction);
            }
        }
    }
}
