// Times one fit in Weka: java -cp weka.jar Peers.java FILE CLASS SECONDS.
// Prints the least time, so that of a warm JVM, and the number of leaves.
import java.io.BufferedReader;
import java.io.FileReader;
import weka.classifiers.Classifier;
import weka.core.Instances;

public class Peers {
    public static void main(String[] args) throws Exception {
        Instances data = new Instances(new BufferedReader(new FileReader(args[0])));
        data.setClassIndex(data.numAttributes() - 1);
        double least = Double.MAX_VALUE, spent = 0;
        Classifier model = null;
        for (int run = 0; run < 25 && spent < Double.parseDouble(args[2]); run++) {
            model = (Classifier) Class.forName("weka.classifiers.trees." + args[1]).getConstructor().newInstance();
            long began = System.nanoTime();
            model.buildClassifier(data);
            double seconds = (System.nanoTime() - began) / 1e9;
            least = Math.min(least, seconds);
            spent += seconds;
        }
        long leaves = model.toString().lines().filter(line -> line.contains(": ") && !line.contains("\t")).count();
        System.out.println(least + " " + leaves);
    }
}
