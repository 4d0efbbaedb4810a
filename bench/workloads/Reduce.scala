object Reduce {
  def main(args: Array[String]): Unit = ScalaPeer.measure(args, "count") { (sc, input) =>
    sc.range(0, input.get("records").asLong, 1, 4).map(i => (i * 7919 % 1000003, i * 0.5)).reduceByKey(_ + _).count()
  }
}
