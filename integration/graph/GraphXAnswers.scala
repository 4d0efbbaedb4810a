import java.io.PrintWriter

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.graphx.{Graph, GraphLoader}
import org.apache.spark.graphx.lib.ShortestPaths

/** Writes what GraphX finds for an edge list to answers.txt, as lines of algorithm, vertex and value. */
object GraphXAnswers {
  def main(args: Array[String]): Unit = {
    val sc = new SparkContext(new SparkConf().setMaster("local[2]").setAppName("answers"))
    sc.setLogLevel("ERROR")
    val graph = GraphLoader.edgeListFile(sc, args(0), numEdgePartitions = 2).cache()
    val out = new PrintWriter("answers.txt")
    def write[V](name: String, result: Graph[V, _]): Unit =
      for ((id, value) <- result.vertices.collect()) out.println(s"$name $id $value")
    write("staticPageRank", graph.staticPageRank(5))
    write("pageRank", graph.pageRank(0.02))
    write("staticPersonalizedPageRank", graph.staticPersonalizedPageRank(1, 5))
    write("personalizedPageRank", graph.personalizedPageRank(1, 0.02))
    write("connectedComponents", graph.connectedComponents())
    write("twoRoundsOfComponents", graph.connectedComponents(2))
    write("stronglyConnectedComponents", graph.stronglyConnectedComponents(2))
    write("triangleCount", graph.triangleCount())
    write("shortestPaths", ShortestPaths.run(graph, Seq(1L)).mapVertices((_, paths) => paths.getOrElse(1L, -1)))
    out.close()
    sc.stop()
  }
}
