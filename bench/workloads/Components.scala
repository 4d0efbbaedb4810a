object Components {
  def main(args: Array[String]): Unit = ScalaPeer.measure(args, "count") { (sc, input) =>
    ScalaPeer.randomGraph(sc, input).connectedComponents().vertices.filter(_._2 == 0).count()
  }
}
