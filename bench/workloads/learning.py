from pyspark.ml.classification import LogisticRegression, RandomForestClassifier
from pyspark.ml.clustering import KMeans
from pyspark.ml.evaluation import MulticlassClassificationEvaluator, RegressionEvaluator
from pyspark.ml.feature import VectorAssembler
from pyspark.ml.recommendation import ALS
from spark_peer import Step, measure


def steps(spark, given):
    tables, goals = given["tables"], given["goals"]
    assembler = VectorAssembler(inputCols=given["features"], outputCol="features")
    accuracy = MulticlassClassificationEvaluator(metricName="accuracy")
    rmse = RegressionEvaluator(labelCol="rating")

    def points():
        return assembler.transform(spark.read.parquet(tables["points"]))

    def ratings():
        return spark.read.parquet(tables["ratings"])

    def fitting(name, estimator, data, check):
        return Step(name, lambda: estimator.fit(data()), lambda model: {"rows": [check(model)]})

    return [
        fitting(
            "logistic",
            LogisticRegression(maxIter=20, regParam=0.01),
            points,
            lambda model: [f"{value:.4f}" for value in [*model.coefficients, model.intercept]],
        ),
        fitting(
            "kmeans",
            KMeans(k=20, maxIter=20, seed=1),
            points,
            lambda model: [model.summary.trainingCost / points().count() < goals["costPerRow"]],
        ),
        fitting(
            "forest",
            RandomForestClassifier(numTrees=20, maxDepth=5, seed=1),
            points,
            lambda model: [accuracy.evaluate(model.transform(points())) > goals["accuracy"]],
        ),
        fitting(
            "als",
            ALS(rank=10, maxIter=10, seed=1, numUserBlocks=4, numItemBlocks=4),
            ratings,
            lambda model: [rmse.evaluate(model.transform(ratings())) < goals["rmse"]],
        ),
    ]


measure(steps)
