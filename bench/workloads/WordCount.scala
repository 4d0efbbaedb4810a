object WordCount {
  def main(args: Array[String]): Unit = ScalaPeer.measure(args, "count") { (sc, input) =>
    sc.textFile(input.get("path").asText).flatMap(_.split(" ")).map((_, 1)).reduceByKey(_ + _).count()
  }
}
