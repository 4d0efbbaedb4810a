object Sort {
  def countInOrder(pairs: Iterator[(String, Long)]): Iterator[Long] = {
    var previous = ""
    var inOrder = 0L
    for ((key, _) <- pairs) {
      if (previous.compareTo(key) <= 0) inOrder += 1
      previous = key
    }
    Iterator(inOrder)
  }

  def main(args: Array[String]): Unit = ScalaPeer.measure(args, "walk") { (sc, input) =>
    sc.range(0, input.get("records").asLong, 1, 4)
      .map(i => ((1000000000L + i * 7919 % 999999937).toString, i))
      .sortByKey()
      .mapPartitions(countInOrder)
      .reduce(_ + _)
  }
}
