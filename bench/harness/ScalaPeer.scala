import java.io.File

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.graphx.Graph

/** The main function of Scala Spark's process, for a workload of one step. It mirrors contestant.ts. */
object ScalaPeer {
  /** The graph of bench/data/graph.ts. What an earlier round cached is freed first. */
  def randomGraph(sc: SparkContext, input: JsonNode): Graph[Int, Int] = {
    sc.getPersistentRDDs.values.foreach(_.unpersist())
    val vertices = input.get("vertices").asLong
    val scatter = (x: Long) => x * 48271 % 2147483647 * 48271 % 2147483647
    val ids = sc.range(0, input.get("edges").asLong, 1, 4)
    Graph.fromEdgeTuples(ids.map(i => (scatter(i) % vertices, (scatter(scatter(i)) % vertices) >> (i % 3).toInt)), 0)
  }

  def measure(args: Array[String], step: String)(run: (SparkContext, JsonNode) => Long): Unit = {
    val json = new ObjectMapper()
    val job = json.readTree(new File(args(0)))
    val sc = new SparkContext(new SparkConf().setMaster("local[2]").setAppName(step))
    sc.setLogLevel("ERROR")
    val outcome = json.createObjectNode().put("peakBytes", 0)
    val result = outcome.putArray("steps").addObject().put("name", step)
    val seconds = result.putArray("seconds")
    for (_ <- 1 to job.get("rounds").asInt) {
      val start = System.nanoTime()
      val value = run(sc, job.get("input"))
      seconds.add((System.nanoTime() - start) / 1e9)
      result.putObject("answer").putArray("rows").addArray().add(value)
    }
    sc.stop()
    json.writeValue(new File(job.get("output").asText), outcome)
  }
}
