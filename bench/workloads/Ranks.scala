object Ranks {
  def main(args: Array[String]): Unit = ScalaPeer.measure(args, "count") { (sc, input) =>
    ScalaPeer.randomGraph(sc, input).staticPageRank(10).vertices.filter(_._2 > 1).count()
  }
}
